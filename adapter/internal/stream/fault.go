package stream

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/vaultgate/migrate/adapter"
)

// Providers give these failures no status of their own. The word "quota" alone
// will not do, since passing rate limits use it too.
var (
	quotaPhrases = []string{
		"credit balance", "insufficient_quota", "usage limit reached", "api usage limits", "you've hit your",
	}
	modelPhrases = []string{"model_not_found", "model not found", "invalid model", "unknown model"}
	flagPhrases  = []string{"unknown option", "unknown argument", "unexpected argument", "error: option "}
)

// APIFault sorts a failed model request by its HTTP status, which is 0 if there
// was none, and its message. Login says how to give the CLI a credential.
func APIFault(status int, message, login string) *adapter.Fault {
	message = strings.TrimRight(message, ". \n")
	if endedBy := adapter.EarlyEndOf(status, message); endedBy != "" {
		return &adapter.Fault{Message: message, EndedBy: endedBy}
	}
	switch {
	case status == http.StatusPaymentRequired || Mentions(message, quotaPhrases...):
		return Faultf(adapter.OutOfQuota,
			"the quota or credit is used up (%s); add credit or wait for the limit to reset", message)
	case status == http.StatusUnauthorized:
		return Faultf(adapter.Fatal, "the credential is missing or was refused (%s); %s", message, login)
	case status == http.StatusForbidden:
		return Faultf(adapter.Fatal,
			"access was refused (%s); check that the account may use this model, or %s", message, login)
	case status == http.StatusNotFound || Mentions(message, modelPhrases...):
		return Faultf(adapter.Fatal,
			"the model was not found (%s); check its name, and the base URL if you set one", message)
	case status == http.StatusBadRequest,
		status == http.StatusRequestEntityTooLarge,
		status == http.StatusUnprocessableEntity:
		return Faultf(adapter.Fatal,
			"the server refused the request, and would do so again (%s); mend that, and resume", message)
	}
	return Faultf(adapter.Transient, "the model request failed (%s); try again later", message)
}

var errNoResult = errors.New("it ends before the agent did, without a result")

// crash sorts a CLI that ended without a usable result. Cause says what was wrong with its output.
func crash(info adapter.Info, exitCode int, stderr string, cause error) *adapter.Fault {
	said := ""
	if stderr != "" {
		said = fmt.Sprintf(" and said %.400q", stderr)
	}
	if exitCode != 0 && Mentions(stderr, flagPhrases...) {
		return Faultf(adapter.Fatal, "%s refused its arguments%s; migrate is tested with version %s: %s",
			info.Program, said, info.Tested, info.Install)
	}
	fault := Faultf(adapter.Transient,
		"cannot use the output of %s: %v; it exited %d%s; if this repeats, try the tested version, %s",
		info.Program, cause, exitCode, said, info.Tested)
	fault.NoResult = errors.Is(cause, errNoResult)
	return fault
}

// unusableLog is [crash] for an import, which has no exit code and may be of any version.
func unusableLog(cause error) *adapter.Fault {
	fault := Faultf(adapter.Transient, "cannot use the log: %v", cause)
	if errors.Is(cause, errNoResult) {
		fault.NoResult = true
		fault.Message += "; import a later copy of it, or do the task again"
	}
	return fault
}

// Faultf formats a fault.
func Faultf(kind adapter.FaultKind, format string, args ...any) *adapter.Fault {
	return &adapter.Fault{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// Stderr returns the first 64 KB of a turn's error output. An import has none.
func Stderr(output adapter.Output) (string, error) {
	if output.Stderr == nil {
		return "", nil
	}
	text, err := io.ReadAll(io.LimitReader(output.Stderr, 64<<10))
	return strings.TrimSpace(string(text)), err
}
