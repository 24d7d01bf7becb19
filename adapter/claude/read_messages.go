package claude

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// noteLogRow takes what a row of the session log says about the session.
func (r *reader) noteLogRow(event *messageEvent) {
	if !r.Imported() || event.LogSession == "" {
		return
	}
	r.isLog = true
	r.Session = event.LogSession
	if event.LogSidechain {
		r.sawSubagent = true
	} else {
		r.history.hasMainAgent = true
	}
}

// onAssistant takes a model's reply, or what the CLI wrote in its place.
func (r *reader) onAssistant(event *messageEvent) error {
	r.noteLogRow(event)
	if event.Message.Model == synthetic {
		r.Emit(schemas.Step{Kind: schemas.LogStep, Output: event.Message.Content.text(), Start: event.Time})
		r.noteFailedSlashCommand(event.Message.Content.text())
		if event.Error != "" || event.LogFailed {
			r.noteFailedRequest(event)
		}
		return nil
	}
	if event.Message.Content == nil {
		return errors.New("a message has no content")
	}
	r.noteUsage(event)
	lastText := r.takeBlocks(event)
	if !event.fromSubagent() {
		r.noteAgentReply(event, lastText)
		return nil
	}
	// A sub-agent's reply shows that the server is back, but not that the agent went on after an early end.
	if r.pendingFault != nil && r.pendingFault.EndedBy == "" {
		r.pendingFault = nil
	}
	return nil
}

func (r *reader) noteUsage(event *messageEvent) {
	r.logCost = nil // The total so far leaves this reply out.
	switch {
	case event.besideStream: // The result counts it, or else [unbilled] finds it.
	case !r.isLog:
		r.unbilled.add(event)
	case event.Message.Usage != nil:
		r.logUsage[event.Message.ID] = event.Message.Usage.asModelUsage()
	}
}

// takeBlocks emits a reply's text and starts its calls. It returns the last block of text.
func (r *reader) takeBlocks(event *messageEvent) (lastText string) {
	for _, block := range event.Message.Content {
		switch block.Type {
		case "text":
			lastText = block.Text
			r.emitText(event, block.Text)
		case "tool_use":
			step := Describe(block.Name, block.Input)
			step.Turn = r.Number()
			step.Dir = r.shellDir
			step.Start = event.Time
			if step.Kind == schemas.CommandStep {
				step.Shell = r.shell
			}
			r.Calls.Start(block.ID, step)
			r.hooks.noteCall(step)
			r.noteSkillCall(event, block)
			r.sandbox.noteCall(block.Input)
		case "thinking", "redacted_thinking":
		default:
			r.UnknownEvents++
		}
	}
	return lastText
}

func (r *reader) emitText(event *messageEvent, text string) {
	step := schemas.Step{Kind: schemas.MessageStep, Output: text, Start: event.Time}
	switch {
	case event.fromSubagent() && !r.Imported(): // It speaks to the agent, and not to the vault's owner.
		step.Kind = schemas.LogStep
		r.Answered = true
	case r.Turn.Closing:
		r.said = append(r.said, text)
	}
	r.Emit(step)
}

// noteAgentReply takes what only a reply of the main agent shows.
func (r *reader) noteAgentReply(event *messageEvent, lastText string) {
	r.Message = cmp.Or(lastText, r.Message)
	r.Served(event.Message.Model)
	r.Effort = cmp.Or(r.Effort, string(event.LogEffort))
	r.pendingFault = earlyEndFault(event.Message.StopReason)

	// A log has no result: it is complete when the agent has answered, and has not gone back to work.
	blocks := event.Message.Content
	endsInText := lastText != "" && blocks[len(blocks)-1].Type == "text"
	goesOn := event.Message.StopReason == "tool_use" // The call is in a later row.
	r.Finished = r.isLog && endsInText && !goesOn && r.pendingFault == nil
}

func (r *reader) noteFailedRequest(event *messageEvent) {
	fault := requestFault(event)
	switch {
	case !event.fromSubagent():
		r.pendingFault = fault
		r.Finished = false
	case fault.EndedBy != "": // The agent is told, and answers for what it does next.
	case event.status() == http.StatusBadRequest && !r.Imported():
		r.fail(fault.Kind, "a sub-agent broke off: %s", fault.Message)
	default:
		r.SubagentFailed(event.Message.Content.text())
	}
}

// onUser takes the results of tools and, in a session log, the prompts.
func (r *reader) onUser(event *messageEvent) error {
	r.noteLogRow(event)
	var firstErr error // A bad result must not hide the others.
	for _, block := range event.Message.Content {
		if block.Type != "tool_result" {
			continue
		}
		if err := r.onToolResult(event, block); err != nil && firstErr == nil {
			firstErr = err
		}
	}
	if !event.besideStream {
		r.shellDir = cmp.Or(event.LogDir, r.shellDir)
	}
	for _, block := range event.Message.Content {
		r.noteSkillText(event, block.Text)
	}
	if r.isLog {
		r.emitLoggedPrompt(event)
	}
	return firstErr
}

func (r *reader) emitLoggedPrompt(event *messageEvent) {
	text := event.Message.Content.text()
	if text == "" {
		return
	}
	switch {
	case event.LogSummary: // A model wrote it, so it may quote what the person never typed.
		r.noteSummary()
		r.Emit(schemas.Step{Kind: schemas.LogStep, Output: text, Start: event.Time})
	case event.LogMeta || event.LogSidechain:
	case strings.HasPrefix(text, interruption): // The user stopped what they had asked for after a finished task.
		r.Finished = r.Finished || r.finishedOnce && r.pendingFault == nil
	case !stream.StartsWith(text, noticePrefixes...):
		r.finishedOnce = r.finishedOnce || r.Finished
		r.Emit(schemas.Step{Kind: schemas.PromptStep, Output: text, Dir: event.LogDir, Start: event.Time})
	}
}
