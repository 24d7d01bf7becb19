package claude

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
)

// history is what tells how much of a conversation an imported log holds.
type history struct {
	// answered holds the calls that have had a result, which a resumed session may repeat.
	answered map[string]bool
	// hasMainAgent is false for the log of a sub-agent.
	hasMainAgent bool
}

func (h *history) noteResult(callID string) (isRepeat bool) {
	if h.answered == nil {
		h.answered = map[string]bool{}
	}
	isRepeat = h.answered[callID]
	h.answered[callID] = true
	return isRepeat
}

// noteSummary leaves a gap if a log opens with the summary of work that it does not show.
// Whoever names the session is reading only a part of it, and knows that.
func (r *reader) noteSummary() {
	if !r.Answered && r.Turn.Session == "" {
		r.Gap("the log opens with a summary of earlier work, whose steps are missing")
	}
}

// settleHistory keeps the log of a sub-agent from being taken for a session that was cut short.
func (r *reader) settleHistory() {
	if r.isLog && !r.history.hasMainAgent && r.fault == nil && r.pendingFault == nil {
		r.fault = &adapter.Fault{
			NoResult: true,
			Message:  "the log is that of a sub-agent; import the log of the session that started it",
		}
	}
}

// progressEvent is a row in which some versions copy a sub-agent's message into the session's log.
type progressEvent struct {
	Data struct {
		Type string `json:"type"`
		// Message is a messageEvent only if it is a sub-agent's.
		Message jsontext.Value `json:"message"`
	} `json:"data"`
	CallID string `json:"parentToolUseID"`
}

// onProgress takes a sub-agent's calls. Not all of them need be copied, so the gap for its own log stays.
// Whoever names the session reads that log too.
func (r *reader) onProgress(event *progressEvent) error {
	if event.Data.Type != "agent_progress" || !r.Imported() || r.Turn.Session != "" {
		return nil
	}
	return handle(event.Data.Message, func(message *messageEvent) error {
		message.Parent = cmp.Or(event.CallID, event.Data.Type)
		isCallOrResult := func(b block) bool { return b.Type == "tool_use" || b.Type == "tool_result" }
		if !slices.ContainsFunc(message.Message.Content, isCallOrResult) {
			return nil
		}
		return r.takeOnce(message)
	})
}

// emitQueuedPrompt takes a prompt that reached the agent while it worked, and so has no row of the user's.
func (r *reader) emitQueuedPrompt(event *messageEvent) {
	queued := event.Attachment
	if queued.Type == "queued_command" && queued.Mode == "prompt" && r.isLog {
		event.Message.Content = queued.Prompt
		r.emitLoggedPrompt(event)
	}
}

// saysDenied is for the logs of older versions, in which only these words show that a call did not run.
func saysDenied(result string) bool {
	return stream.StartsWith(result,
		"The user doesn't want to ", "Claude requested permissions to ", "Permission to use ", "PreToolUse:")
}
