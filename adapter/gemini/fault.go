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

// fault finds a failure that has a known cause.
func (r *reader) fault(output adapter.Output, stderr string) *adapter.Fault {
	if r.init == nil {
		switch output.ExitCode {
		case exitLogin:
			return stream.APIFault(http.StatusUnauthorized, fmt.Sprintf("%.400s", stderr), loginHint)
		case exitSandbox:
			return stream.Faultf(adapter.Fatal, "gemini cannot start its sandbox, which needs macOS (%.400s); pass --sandbox off to run unconfined", stderr)
		case exitSettings:
			return stream.Faultf(adapter.Fatal, "gemini refused to start (%.400s); check the vault's .gemini folder", stderr)
		}
	}
	sandboxError := r.sandboxError(stderr)
	switch {
	case sandboxError != "":
		return stream.Faultf(adapter.Fatal, "gemini's sandbox failed (%.400s); it cannot run inside another one, "+
			"so turn off security.toolSandboxing in the vault's %s, or pass --sandbox off", sandboxError, settingsFile)
	case r.EndedBy != "":
	case r.result != nil && r.result.Status != "success" && !output.TimedOut && r.result.Error.Type != "FatalTurnLimitedError":
		fault := r.apiFault(output.ExitCode, stderr)
		if fault.EndedBy == "" {
			return fault
		}
		r.EndedBy = fault.EndedBy
	case output.TimedOut && strings.Contains("\n"+stderr, "\nAttempt 1 failed"):
		// The stream is silent while the CLI retries.
		return stream.Faultf(adapter.Transient, "gemini ran out of time after retrying a model request; try again later")
	case r.Turn.Number == 1 && strings.Contains(stderr, "MCP issues detected"):
		return stream.Faultf(adapter.Fatal, "an MCP server of the vault's did not start; repair it or take it out of %s", settingsFile)
	}
	return r.substitution()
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

// substitution reports that the CLI asked for another model than it was told to, which it does without a word.
func (r *reader) substitution() *adapter.Fault {
	want := r.Turn.Model
	isAlias := slices.Contains([]string{"", "pro", "flash", "flash-lite"}, want)
	for _, model := range r.log.models {
		if isAlias || strings.TrimSuffix(model, "-customtools") == strings.TrimSuffix(want, "-customtools") {
			continue
		}
		if r.result != nil && r.result.tried(want) || len(r.log.models) > 1 {
			return stream.Faultf(adapter.Transient, "gemini fell back from %s to %s; try again later", want, model)
		}
		return stream.Faultf(adapter.Fatal, "gemini ran %s in place of %s, as it does for a retired name or a preview that the account lacks; name a model that it can run", model, want)
	}
	return nil
}

func (e *event) tried(model string) bool {
	_, listed := e.Stats.Models[model]
	return listed
}

func (r *reader) apiFault(exitCode int, stderr string) *adapter.Fault {
	// What follows the bracket is advice for an interactive user.
	message, _, _ := strings.Cut(cmp.Or(r.result.Error.Message, r.warning, "no reason given"), "]\n")
	message = strings.TrimSuffix(strings.TrimPrefix(message, "[API Error: "), "]")
	status := 0
	for _, known := range []int{400, 401, 402, 403, 404, 429, 499, 500, 502, 503, 504, 529} {
		if known%256 == exitCode { // the CLI exits with the HTTP status
			status, message = known, fmt.Sprintf("HTTP %d: %s", known, message)
		}
	}
	says := func(phrases ...string) bool { return stream.Mentions(message, phrases...) }
	switch {
	case status == http.StatusUnauthorized && len(r.Models) > 0 && r.Turn.Env["GEMINI_API_KEY"] == "":
		return stream.Faultf(adapter.Transient, "gemini's access token ran out during the turn (%s); keep the time limit under %v", message, leastLife)
	case says("api key not valid", "api key expired", "invalid api key"): // Google answers these with 400
		status = http.StatusUnauthorized
	case says("daily quota", "quota will reset after", "limit: 0,", "spending cap", "spend cap"):
		status = http.StatusPaymentRequired
	case says("unexpected model name"), status == 0 && strings.Contains(stderr, " ModelNotFoundError: "): // a 404 exits 1
		status = http.StatusNotFound
	case status == http.StatusBadRequest && r.Turn.Effort != "" && says("thinking"):
		return stream.Faultf(adapter.Fatal, "%s refused the reasoning effort %q (%s); choose another", r.Turn.Model, r.Turn.Effort, message)
	}
	return stream.APIFault(status, message, loginHint)
}
