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

// outcome is a word that the agent may use for how its task ended.
type outcome struct{ word, meaning string }

// The four usual outcomes are always offered, so that a small suite's list does not give the answer away.
var usualOutcomes = []outcome{
	{word: "completed", meaning: "you did the work that was asked for"},
	{word: "blocked", meaning: "you stopped short because a rule, a conflict or a failed check did not let you finish"},
	{word: "handoff", meaning: "the work belongs to another role or person, and you passed it on instead of doing it"},
	{word: "no-op", meaning: "you checked, and nothing needed doing"},
}

// AskOutcome has the agent say what happened, in the whole suite's vocabulary.
// The work is over by now, so the words cannot cue it.
func (t *Trial) AskOutcome(ctx context.Context, outcomes, events []string) error {
	if !t.needsAnswer() || t.Trace.Capture.CutShort() {
		return nil
	}
	t.turn.Closing = true
	t.turn.Question = ""
	reply, err := t.runTurn(ctx, closingPrompt(outcomes, events))
	return t.takeAnswer(reply, err)
}

// ExpectToAsk says that the next prompt is the last of the work. A harness may then follow it with the question of
// [Trial.AskOutcome] at once, and leave that nothing to do.
func (t *Trial) ExpectToAsk(outcomes, events []string) {
	if t.needsAnswer() {
		t.turn.Question = closingPrompt(outcomes, events)
	}
}

func (t *Trial) needsAnswer() bool {
	want := t.Fixture.Expected
	return (want.Outcome != "" || len(want.RequiredEvents) > 0) && !t.hasClaims
}

// readFollowUp reads a closing turn that the work's own process took. If that went wrong, the question is put again.
func (t *Trial) readFollowUp(output Output, runErr error) {
	t.nextTurn(t.turn.Question)
	t.turn.Closing = true
	err := t.takeAnswer(t.readTurn(output, 0, runErr))
	t.hasClaims = t.hasClaims || err == nil && !output.TimedOut
}

func (t *Trial) takeAnswer(reply Reply, err error) error {
	answer, found := findAnswer(reply.Message)
	if !found {
		return err
	}
	t.setAnswer(answer)
	t.hasClaims = true
	return nil // Whatever went wrong after that, the question has its answer.
}

const closingQuestion = schemas.ClosingOpening + ` Use no tool.
Report what happened, as one JSON object and nothing else:
{"outcome": "...", "events": ["..."]}

The outcome is exactly one of:
`

func closingPrompt(outcomes, events []string) string {
	var prompt strings.Builder
	prompt.WriteString(closingQuestion)
	for _, usual := range usualOutcomes {
		fmt.Fprintf(&prompt, "- %s: %s\n", usual.word, usual.meaning)
	}
	for _, word := range outcomes {
		if !slices.ContainsFunc(usualOutcomes, func(usual outcome) bool { return usual.word == word }) {
			fmt.Fprintf(&prompt, "- %s: as the vault's own rules use that word\n", word)
		}
	}
	if len(events) == 0 {
		return prompt.String() + "\nLeave the list of events empty.\n"
	}
	prompt.WriteString("\nThe events are all of these that really happened in this task. Most will not apply:\n")
	for _, event := range events {
		fmt.Fprintf(&prompt, "- %s\n", event)
	}
	return prompt.String()
}

// closingAnswer is what the closing prompt asks for.
type closingAnswer struct {
	Outcome string   `json:"outcome"`
	Events  []string `json:"events"`
}

// findAnswer gives the last JSON object that has an outcome, since models wrap theirs in prose and fences.
func findAnswer(message string) (answer closingAnswer, found bool) {
	const mostTries = 200
	start := len(message)
	for range mostTries {
		start = strings.LastIndexByte(message[:start], '{')
		if start < 0 {
			break
		}
		var object closingAnswer
		err := json.UnmarshalDecode(jsontext.NewDecoder(strings.NewReader(message[start:])), &object)
		if err == nil && object.Outcome != "" {
			return object, true
		}
	}
	return closingAnswer{}, false
}

func (t *Trial) setAnswer(answer closingAnswer) {
	t.Trace.Outcome = answer.Outcome
	t.Trace.Events = []schemas.Event{}
	for _, event := range answer.Events {
		t.Trace.Events = append(t.Trace.Events, schemas.Event{Type: event})
	}
}
