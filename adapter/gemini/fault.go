package gemini

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/adapter/internal/vaultconfig"
)

// The CLI's own exit codes.
const (
	exitLogin     = 41
	exitSandbox   = 44
	exitSettings  = 52
	exitTurnLimit = 53 // the vault's limit on steps, which is the model's to keep
)

// fault finds a failure that has a known cause. A request that failed by the model's own doing
// is no fault, and sets EndedBy instead.
func (r *reader) fault(output adapter.Output, stderr string) *adapter.Fault {
	if r.init == nil {
		if fault := startUpFault(output.ExitCode, stderr); fault != nil {
			return fault
		}
	}
	sandboxError := r.sandboxError(stderr)
	switch {
	case sandboxError != "":
		return stream.Faultf(adapter.Fatal, "gemini's sandbox failed (%.400s); it cannot run inside another one, "+
			"so turn off security.toolSandboxing in the vault's %s, or pass --sandbox off", sandboxError, settingsFile)
	case r.EndedBy != "": // The model ended the turn, so only a substitution can excuse it.
	case r.requestFailed() && !output.TimedOut:
		fault := r.apiFault(output.ExitCode, stderr)
		if fault.EndedBy == "" {
			return fault
		}
		r.EndedBy = fault.EndedBy
	case output.TimedOut && strings.Contains("\n"+stderr, "\nAttempt 1 failed"):
		// The stream is silent while the CLI retries.
		return stream.Faultf(adapter.Transient, "gemini ran out of time after retrying a model request; try again later")
	case r.Turn.Number == 1 && strings.Contains(stderr, "MCP issues detected"):
		return stream.Faultf(adapter.Fatal,
			"an MCP server of the vault's did not start; repair it or take it out of %s", settingsFile)
	}
	return r.substitution()
}

// startUpFault explains an exit before the session began, if the code is one of the CLI's own.
func startUpFault(exitCode int, stderr string) *adapter.Fault {
	switch exitCode {
	case exitLogin:
		return stream.APIFault(http.StatusUnauthorized, fmt.Sprintf("%.400s", stderr), loginHint)
	case exitSandbox:
		return stream.Faultf(adapter.Fatal,
			"gemini cannot start its sandbox, which needs macOS (%.400s); pass --sandbox off to run unconfined", stderr)
	case exitSettings:
		return stream.Faultf(adapter.Fatal, "gemini refused to start (%.400s); check the vault's .gemini folder", stderr)
	}
	return nil
}

func (r *reader) requestFailed() bool {
	return r.result != nil && r.result.Status != "success" && r.result.Error.Type != "FatalTurnLimitedError"
}

// sandboxError finds the complaint of a sandbox that kept the CLI, or one of its tools, from running.
func (r *reader) sandboxError(stderr string) string {
	if r.Turn.OwnSandbox && r.init == nil && strings.Contains(stderr, "sandbox-exec: ") {
		return stderr
	}
	// Only this setting starts a sandbox for each call. Without it, such words are a command's own.
	var own struct {
		Security struct {
			ToolSandboxing bool `json:"toolSandboxing"`
		} `json:"security"`
	}
	_ = vaultconfig.Load(vaultconfig.InTree(r.Turn.Before), settingsFile, &own) // The CLI reports a broken file.
	if !own.Security.ToolSandboxing {
		return ""
	}
	for _, call := range r.entries {
		for line := range strings.Lines(call.shown + "\n" + call.failure) {
			if stream.ContainsAny(line, "bwrap: ", "sandbox-exec: ", "spawn bwrap ENOENT") {
				return strings.TrimSpace(line)
			}
		}
	}
	return ""
}

// substitution reports that the CLI asked for another model than it was told to, which it does silently.
func (r *reader) substitution() *adapter.Fault {
	want := r.Turn.Model
	isAlias := slices.Contains([]string{"", "pro", "flash", "flash-lite"}, want)
	if isAlias {
		return nil
	}
	for _, model := range r.log.models {
		if sameModel(model, want) {
			continue
		}
		if r.tried(want) || len(r.log.models) > 1 {
			return stream.Faultf(adapter.Transient, "gemini fell back from %s to %s; try again later", want, model)
		}
		return stream.Faultf(adapter.Fatal, "gemini ran %s in place of %s, "+
			"as it does for a retired name or a preview that the account lacks; name a model that it can run", model, want)
	}
	return nil
}

func sameModel(a, b string) bool {
	const variant = "-customtools"
	return strings.TrimSuffix(a, variant) == strings.TrimSuffix(b, variant)
}

// tried reports whether the CLI sent the model a request, answered or not.
func (r *reader) tried(model string) bool {
	if r.result == nil {
		return false
	}
	_, listed := r.result.Stats.Models[model]
	return listed
}

// httpStatus undoes the CLI's exit with an HTTP status, of which an exit code keeps only the low byte.
// It gives 0 for any other code.
func httpStatus(exitCode int) int {
	for _, status := range []int{400, 401, 402, 403, 404, 429, 499, 500, 502, 503, 504, 529} {
		if status%256 == exitCode {
			return status
		}
	}
	return 0
}

// apiFault sorts the failed request that ended the turn.
func (r *reader) apiFault(exitCode int, stderr string) *adapter.Fault {
	// What follows the bracket is advice for an interactive user.
	message, _, _ := strings.Cut(cmp.Or(r.result.Error.Message, r.warning, "no reason given"), "]\n")
	message = strings.TrimSuffix(strings.TrimPrefix(message, apiErrorNote), "]")
	status := httpStatus(exitCode)
	if status != 0 {
		message = fmt.Sprintf("HTTP %d: %s", status, message)
	}
	says := func(phrases ...string) bool { return stream.Mentions(message, phrases...) }
	switch {
	case status == http.StatusUnauthorized && len(r.Models) > 0 && r.Turn.Env[keyVariable] == "":
		return stream.Faultf(adapter.Transient,
			"gemini's access token ran out during the turn (%s); keep the time limit under %v", message, leastTokenLife)
	case says("api key not valid", "api key expired", "invalid api key"): // Google answers these with 400
		status = http.StatusUnauthorized
	case says("daily quota", "quota will reset after", "limit: 0,", "spending cap", "spend cap"):
		status = http.StatusPaymentRequired
	case says("unexpected model name"),
		status == 0 && strings.Contains(stderr, " ModelNotFoundError: "): // a 404 exits 1
		status = http.StatusNotFound
	case status == http.StatusBadRequest && r.Turn.Effort != "" && says("thinking"):
		return stream.Faultf(adapter.Fatal,
			"%s refused the reasoning effort %q (%s); choose another", r.Turn.Model, r.Turn.Effort, message)
	}
	return stream.APIFault(status, message, loginHint)
}
