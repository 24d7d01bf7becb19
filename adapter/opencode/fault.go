package opencode

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// fail notes an error event. A later step makes it good.
func (r *reader) fail(f *failure) {
	if r.failing != nil && f.Name == "UnknownError" {
		return // A vaguer error can follow the real one.
	}
	if f.Name == "ContextOverflowError" {
		r.compacted = true // The CLI now compacts the conversation. If that works, a step follows.
	}
	r.failing = f.fault(r.Turn)
}

// fault sorts a failure by its name. SetUp, Expired and NoModel come from observe.js.
func (f *failure) fault(turn adapter.Turn) *adapter.Fault {
	provider, _ := splitModel(turn)
	message := cmp.Or(f.Data.Message, f.Name)
	switch {
	case f.Name == "ContentFilterError":
		return &adapter.Fault{Message: message, EndedBy: schemas.Refusal}
	case f.Name == "ContextOverflowError":
		return &adapter.Fault{Message: message, EndedBy: schemas.ContextOverflow}
	case f.Name == "SetUp" && turn.Session == "": // In a later turn it may be the agent's doing.
		return stream.Faultf(adapter.Fatal, "opencode cannot start: %s", message)
	case f.Name == "SetUp" || f.Name == "Expired":
		return stream.Faultf(adapter.Transient, "opencode cannot go on: %s", message)
	case f.Name == "NoModel":
		return stream.Faultf(adapter.Fatal,
			"opencode has no model %s; name one that `opencode models --refresh` lists, or if it is listed, %s",
			message, howToSignIn(provider))
	}

	status := f.Data.Status
	if f.Name == "ProviderAuthError" {
		status = http.StatusUnauthorized
	} else if status != 0 {
		message += fmt.Sprintf(", HTTP %d", status)
	}
	// Only the body tells a used-up plan from a passing rate limit.
	if stream.ContainsAny(f.Data.Body, "insufficient_quota", "usage_limit_reached", "UsageLimitError") {
		status = http.StatusPaymentRequired
	}
	return stream.APIFault(status, message, howToSignIn(provider))
}

// settingsFault finds the CLI's complaint about the vault's settings, with which it exits before any plugin runs.
func (r *reader) settingsFault(exitCode int, stderr string) *adapter.Fault {
	complaint := strings.Index(stderr, "Config")
	if complaint < 0 || r.observed || exitCode != 1 || r.Turn.Session != "" {
		return nil
	}
	return stream.Faultf(adapter.Fatal, "opencode refused the vault's settings (%.400q); repair them", stderr[complaint:])
}

// stoppedWhileCompacting reports an overflow from which the CLI might yet have recovered. One that gives up exits 1.
func (r *reader) stoppedWhileCompacting(output adapter.Output) bool {
	overflowed := r.failing != nil && r.failing.EndedBy == schemas.ContextOverflow
	return overflowed && !r.Imported() && (output.TimedOut || output.ExitCode != 1)
}
