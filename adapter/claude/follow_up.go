package claude

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
)

// followUp asks the closing question without a second start of the CLI. It first has the CLI take the settings of a
// closing turn, and asks only once that is confirmed. In any doubt it hangs up, and the question waits for a resume.
type followUp struct {
	// stopActing and question are lines of input.
	stopActing, question string

	workEnded bool
	// refusals counts the closing turn's calls, all of which are refused.
	refusals int
}

// followUpFor is nil with no question, or where the CLI would still have something to do after the agent's last word.
func followUpFor(turn adapter.Turn, vault vaultSettings) adapter.FollowUp {
	_, hasLastHook := vault.Hooks["SessionEnd"]
	isOutward := func(tool string) bool { return slices.Contains(outwardTools, tool) }
	if turn.Question == "" || hasLastHook || slices.ContainsFunc(turn.Tools, isOutward) {
		return nil
	}
	turn.Closing = true
	closing := closingSettings{NoHooks: true, Sandbox: sandboxFor(turn, vault), Permissions: permissionsFor(turn, vault)}
	stopActing := controlLine(control{Kind: "apply_flag_settings", Settings: &closing})
	return &followUp{stopActing: stopActing, question: promptLine(turn.Question)}
}

func (f *followUp) Hear(line []byte) adapter.Cue {
	var event heardEvent
	_ = stream.Decode(line, &event) // What cannot be understood is for Read to report.
	if !f.workEnded {
		return f.hearWork(event)
	}
	return f.hearClosing(event)
}

func (f *followUp) hearWork(event heardEvent) adapter.Cue {
	switch {
	case event.Subtype == "task_started": // A sub-agent or a command may go on after the result, and wake the agent.
		return adapter.Cue{HangUp: true}
	case event.Type != "result":
		return adapter.Cue{}
	case event.IsError || earlyEnd(event.StopReason) != "":
		return adapter.Cue{HangUp: true}
	}
	f.workEnded = true
	return adapter.Cue{EndsWork: true, Say: f.stopActing}
}

func (f *followUp) hearClosing(event heardEvent) adapter.Cue {
	switch event.Type {
	case "control_response":
		if event.Response.Subtype == "success" {
			return adapter.Cue{Say: f.question}
		}
		return adapter.Cue{HangUp: true}
	case "user":
		f.refusals++
		if f.refusals == closingRequests {
			return adapter.Cue{Say: controlLine(control{Kind: "interrupt"}), HangUp: true}
		}
	case "result":
		return adapter.Cue{HangUp: true}
	}
	return adapter.Cue{}
}

// heardEvent is as much of an event as a follow-up goes by.
type heardEvent struct {
	Type       string `json:"type"`
	Subtype    string `json:"subtype"`
	IsError    bool   `json:"is_error"`
	StopReason string `json:"stop_reason"`
	Response   struct {
		Subtype string `json:"subtype"`
	} `json:"response"`
}

// input is a line of what the CLI is sent: a prompt, or a request to the CLI itself.
type input struct {
	Type      string   `json:"type"`
	Prompt    *prompt  `json:"message,omitzero"`
	RequestID string   `json:"request_id,omitempty"`
	Request   *control `json:"request,omitzero"`
}

type prompt struct {
	Role string `json:"role"`
	Text string `json:"content"`
}

type control struct {
	Kind     string           `json:"subtype"`
	Settings *closingSettings `json:"settings,omitzero"`
}

// closingSettings are those of [settings] in which a closing turn differs.
type closingSettings struct {
	NoHooks     bool        `json:"disableAllHooks"`
	Sandbox     sandbox     `json:"sandbox"`
	Permissions permissions `json:"permissions"`
}

func promptLine(text string) string {
	return input{Type: "user", Prompt: &prompt{Role: "user", Text: text}}.line()
}

func controlLine(request control) string {
	return input{Type: "control_request", RequestID: request.Kind, Request: &request}.line()
}

func (i input) line() string {
	text, _ := json.Marshal(i, jsontext.AllowInvalidUTF8(true)) // With that option, none of these types can fail.
	return string(text) + "\n"
}
