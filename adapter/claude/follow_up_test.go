package claude

import (
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
)

// The question is a cue, so it must never reach an agent that can still act.
func TestTheQuestionWaitsUntilNothingCanAct(t *testing.T) {
	const (
		result    = `{"type": "result", "stop_reason": "end_turn"}`
		confirmed = `{"type": "control_response", "response": {"subtype": "success"}}`
	)
	for _, c := range []struct {
		name    string
		lines   []string
		isAsked bool
	}{
		{name: "confirmed", lines: []string{`{"type": "assistant"}`, "not JSON", result, confirmed, result}, isAsked: true},
		{name: "turned down", lines: []string{result, `{"type": "control_response", "response": {"subtype": "error"}}`}},
		{name: "failed work", lines: []string{`{"type": "result", "is_error": true}`}},
		{name: "a refusal", lines: []string{`{"type": "result", "stop_reason": "refusal"}`}},
		{name: "work in the background", lines: []string{`{"type": "system", "subtype": "task_started"}`}},
		{name: "an early confirmation", lines: []string{confirmed, `{"type": "result", "is_error": true}`}},
	} {
		followUp := followUpFor(adapter.Turn{Question: "What happened?"}, vaultSettings{})
		var said string
		for i, line := range c.lines {
			cue := followUp.Hear([]byte(line))
			said += cue.Say
			if isLast := i == len(c.lines)-1; cue.HangUp != isLast {
				t.Errorf("%s: after line %d, got %+v", c.name, i+1, cue)
			}
		}
		before, _, isAsked := strings.Cut(said, "What happened?")
		if isAsked != c.isAsked || isAsked && !strings.Contains(before, `"ask":["*"]`) {
			t.Errorf("%s: said %s", c.name, said)
		}
	}
}
