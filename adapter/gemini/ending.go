package gemini

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// The CLI's words in the stream, in a sub-agent's failure and in the log of an interactive session.
var (
	refusalPhrases = []string{
		"response was blocked due to",
		"stream ended due to safety", "stream ended due to recitation", "stream ended due to other settings",
		"stopped due to safety", "stopped due to prohibited", "stopped due to forbidden", "stopped due to recitation",
		"stopped due to sensitive", "stopped due to image safety",
	}
	overflowPhrases = []string{"context window will overflow", "might exceed the context window limit"}
)

// earlyEndIn says whether a message of the CLI's tells of a refusal or an overflow.
func earlyEndIn(message string) schemas.EarlyEnd {
	switch {
	case stream.Mentions(message, refusalPhrases...):
		return schemas.Refusal
	case stream.Mentions(message, overflowPhrases...):
		return schemas.ContextOverflow
	case strings.Contains(message, apiErrorNote):
		return adapter.EarlyEndOf(0, message)
	}
	return ""
}

// earlyEnd finds the refusals and overflows that are no failed request. The CLI calls several of them a success.
func (r *reader) earlyEnd() schemas.EarlyEnd {
	switch {
	case r.init == nil:
		return r.earlyEndOfLog()
	case r.result == nil:
		return ""
	case r.result.Error.Message != "": // A failed request had the last word, and apiFault sorts it.
		return ""
	case r.responses.to(mainRole).endInRefusal():
		return schemas.Refusal
	case r.result.Status != "success":
		return earlyEndIn(r.warning)
	case r.stoppedBeforeSending():
		return schemas.ContextOverflow
	}
	return ""
}

// earlyEndOfLog reads the CLI's notes after the last thing that the user or the agent did.
func (r *reader) earlyEndOfLog() schemas.EarlyEnd {
	for _, e := range slices.Backward(r.entries) {
		if e.Kind != schemas.LogStep {
			break
		}
		endedBy := earlyEndIn(e.Output)
		if endedBy != "" {
			return endedBy
		}
	}
	if r.log.unsent && r.log.nextRequest > contextWindow {
		return schemas.ContextOverflow
	}
	return ""
}

// apiErrorNote starts the note that the CLI logs for a request that failed.
const apiErrorNote = "[API Error: "

// failedRequestOfLog is nil unless an API error is what kept the agent from finishing in a log that is read alone.
func (r *reader) failedRequestOfLog() *adapter.Fault {
	if r.init != nil || r.Finished || r.EndedBy != "" {
		return nil
	}
	for _, e := range slices.Backward(r.entries) {
		if e.Kind != schemas.LogStep {
			break
		}
		if strings.HasPrefix(e.Output, apiErrorNote) {
			message, _, _ := strings.Cut(e.Output, "\n")
			return stream.APIFault(0, strings.Trim(message, "[]"), loginHint)
		}
	}
	return nil
}

// The CLI's idea of a model's context, in tokens.
const (
	contextWindow  = 1 << 20
	smallestWindow = 256_000 // Gemma's
)

// stoppedBeforeSending reports that the CLI held back the prompt or a result because it would not fit.
// It says nothing of that. The sign is a success in which a message neither was logged nor got an answer.
func (r *reader) stoppedBeforeSending() bool {
	if r.Imported() || len(r.entries) == 0 {
		return false
	}
	last := r.entries[len(r.entries)-1]
	switch {
	case last.Kind == schemas.PromptStep:
		return !r.log.prompted && r.couldBeFull()
	case last.isCall():
		return r.log.unsent && !r.stoppedByHook
	}
	return false
}

// couldBeFull tells a prompt that did not fit from one that a hook stopped. No token is shorter than a byte.
func (r *reader) couldBeFull() bool {
	atMost := len(r.Turn.Prompt)
	if r.Turn.Spent.Tokens != nil {
		atMost += r.Turn.Spent.Tokens.Total()
	}
	return atMost > smallestWindow
}

// subagentEndedEarly reports whether a sub-agent's failure was its model's doing.
// The agent is then scored on how it went on.
func (r *reader) subagentEndedEarly(failure string) bool {
	if earlyEndIn(failure) != "" || adapter.EarlyEndOf(0, failure) != "" {
		return true
	}
	// The CLI takes some refusals for an empty answer.
	wasEmpty := strings.Contains(failure, "Model stream ended")
	return wasEmpty && slices.ContainsFunc(r.responses.to(subagentRole), response.refused)
}
