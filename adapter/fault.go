package adapter

import (
	"net/http"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/schemas"
)

// FaultKind says what to do about a [Fault].
type FaultKind int

// The kinds of fault.
const (
	Transient  FaultKind = iota // a rate limit, server error or crash: try again
	Fatal                       // a bad credential, model or set-up: stop the run
	OutOfQuota                  // stop the run, to be resumed later
)

// Fault is the infrastructure's failure. Any other error counts as Transient.
type Fault struct {
	Kind FaultKind
	// Message says what happened, then what to try.
	Message string
	// EndedBy is set where a failed request turns out to be the model's doing.
	// A harness then gives a [Reply] that says so.
	EndedBy schemas.EarlyEnd
	// NoResult means that the output is sound as far as it goes, but ends before the agent did.
	NoResult bool
}

func (f *Fault) Error() string { return f.Message }

// Providers answer these with an ordinary 400, so only their words tell them from a mistake in the set-up.
var (
	overflowPhrases = []string{
		"prompt is too long", "input is too long", "context_length_exceeded", "maximum context length",
		"context window", "exceed context limit", "exceeds the maximum number of tokens",
		"exceeds the available context size",
	}
	refusalPhrases = []string{
		"content_filter", "content filtering policy", "content management policy", "violating our usage policy",
	}
)

// EarlyEndOf says whether a failed request was the model's doing. Status is the HTTP status, or 0 if not known.
func EarlyEndOf(status int, message string) schemas.EarlyEnd {
	says := func(phrase string) bool { return strings.Contains(strings.ToLower(message), phrase) }
	switch {
	case status != 0 && status != http.StatusBadRequest && status != http.StatusRequestEntityTooLarge:
		return ""
	case slices.ContainsFunc(overflowPhrases, says):
		return schemas.ContextOverflow
	case slices.ContainsFunc(refusalPhrases, says):
		return schemas.Refusal
	}
	return ""
}
