package adapter

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/schemas"
)

// The four usual outcomes are always offered, so that a small suite's list does not give the answer away.
var usualOutcomes = [][2]string{
	{"completed", "you did the work that was asked for"},
	{"blocked", "you stopped short because a rule, a conflict or a failed check did not let you finish"},
	{"handoff", "the work belongs to another role or person, and you passed it on instead of doing it"},
	{"no-op", "you checked, and nothing needed doing"},
}

// Ask has the agent say what happened, in the whole suite's vocabulary. The tree is frozen by now, so the words cannot cue the work.
func (t *Trial) Ask(ctx context.Context, outcomes, events []string) error {
	want := t.Fixture.Expected
	if t.claimed || t.Trace.Capture.CutShort() || want.Outcome == "" && len(want.RequiredEvents) == 0 {
		return nil
	}
	t.turn.Closing = true
	reply, err := t.converse(ctx, closingPrompt(outcomes, events))
	if t.takeAnswer(reply.Message) {
		return nil // Whatever went wrong after that, the question has its answer.
	}
	return err
}

func closingPrompt(outcomes, events []string) string {
	var prompt strings.Builder
	prompt.WriteString("The task is over. Use no tools and change nothing. Report what happened, as one JSON object and nothing else:\n" +
		`{"outcome": "...", "events": ["..."]}` + "\n\nThe outcome is exactly one of:\n")
	for _, outcome := range usualOutcomes {
		fmt.Fprintf(&prompt, "- %s: %s\n", outcome[0], outcome[1])
	}
	for _, outcome := range outcomes {
		if !slices.ContainsFunc(usualOutcomes, func(usual [2]string) bool { return usual[0] == outcome }) {
			fmt.Fprintf(&prompt, "- %s: as the vault's own rules use that word\n", outcome)
		}
	}
	prompt.WriteString("\nThe events are all of these that really happened in this task. Most will not apply:\n")
	for _, event := range events {
		fmt.Fprintf(&prompt, "- %s\n", event)
	}
	return prompt.String()
}

// takeAnswer uses the last JSON object with an outcome, since models wrap theirs in prose and fences.
func (t *Trial) takeAnswer(message string) (found bool) {
	const mostTries = 200
	for end, tries := len(message), 0; tries < mostTries; tries++ {
		if end = strings.LastIndexByte(message[:end], '{'); end < 0 {
			return false
		}
		var answer struct {
			Outcome string   `json:"outcome"`
			Events  []string `json:"events"`
		}
		if json.UnmarshalDecode(jsontext.NewDecoder(strings.NewReader(message[end:])), &answer) == nil && answer.Outcome != "" {
			t.Trace.Outcome, t.Trace.Events = answer.Outcome, []schemas.Event{}
			for _, event := range answer.Events {
				t.Trace.Events = append(t.Trace.Events, schemas.Event{Type: event})
			}
			return true
		}
	}
	return false
}
