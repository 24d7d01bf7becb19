package codex

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
)

// failure is an error as the CLI reports it. Only the log has the cause.
type failure struct {
	Message string         `json:"message"`
	Cause   jsontext.Value `json:"codex_error_info"`
}

// cause is the CLI's name for the kind of failure. It is empty if there is no log, or if the cause has details.
func (f failure) cause() string {
	var name string
	_ = stream.Decode(f.Cause, &name)
	return name
}

// startUpFault finds settings and guards that did not load. The CLI would carry on without some.
func startUpFault(live *liveStream, stderr string) *adapter.Fault {
	if live.session == "" {
		if _, what, ok := strings.Cut(stderr, "Error loading "); ok {
			return stream.Faultf(adapter.Fatal, "codex could not load %.400s; check the vault's .codex folder", what)
		}
		if _, which, ok := strings.Cut(stderr, "required MCP servers failed to initialize: "); ok {
			return stream.Faultf(adapter.Fatal,
				"an MCP server did not start (%.400s); repair it, or leave it out of --allow-mcp", which)
		}
		if _, complaint, ok := strings.Cut(lastLine(stderr), helperFailed); ok {
			return sandboxFault("its helper failed" + complaint)
		}
	}
	for _, warning := range live.warnings {
		if leavesHookOut(warning) {
			return stream.Faultf(adapter.Fatal, "codex %s; repair the vault's hooks or remove them", warning)
		}
	}
	return nil
}

// leavesHookOut reports a warning of a hook that will never run.
func leavesHookOut(warning string) bool {
	skipped := strings.HasPrefix(warning, "skipping") && strings.Contains(warning, " hook")
	return skipped || stream.StartsWith(warning, "failed to parse hooks", "failed to read hooks", "invalid matcher")
}

// requestFault classifies a failed request.
func requestFault(turn adapter.Turn, failed failure, retried bool) *adapter.Fault {
	message := failed.Message
	if endedBy := failed.earlyEnd(); endedBy != "" {
		return &adapter.Fault{Message: message, EndedBy: endedBy}
	}
	status := failed.status()
	switch {
	case failed.says("upgrade to Plus"):
		status = http.StatusForbidden
	case failed.says("Quota exceeded", "hit your usage limit", "usage_limit_exceeded"):
		status = http.StatusPaymentRequired
	case failed.says("model_not_found", "does not exist or you do not have access", "model is not supported"):
		status = http.StatusNotFound
	case failed.says("requires a newer version"):
		return stream.Faultf(adapter.Fatal,
			"codex is too old for this model (%s); %s", message, harness{}.Info().Install)
	case failed.says("invalid_request_error") && failed.says("effort"):
		return stream.Faultf(adapter.Fatal,
			"the reasoning effort was refused (%s); choose one that both models have", message)
	case status == http.StatusUnauthorized && loginLapsed(turn):
		return stream.Faultf(adapter.Transient,
			"the ChatGPT login lapsed during the trial (%s); the next try gets a fresh one", message)
	case status == 0 && !retried && failed.isBadRequest():
		status = http.StatusBadRequest
	}
	return stream.APIFault(status, message, howToLogIn)
}

// says reports whether the cause or the message holds one of the phrases.
func (f failure) says(phrases ...string) bool {
	return stream.ContainsAny(string(f.Cause)+f.Message, phrases...)
}

// status is the HTTP status, or 0. The CLI gives it only in the text, and not always.
func (f failure) status() int {
	const digits = 3
	for _, lead := range []string{"last status: ", "unexpected status "} {
		_, rest, _ := strings.Cut(f.Message, lead)
		if len(rest) >= digits {
			status, _ := strconv.Atoi(rest[:digits])
			return status
		}
	}
	return 0
}

// isBadRequest recognises a 400, for which the CLI gives the server's words and none of its own.
func (f failure) isBadRequest() bool {
	message, whileCompacting := strings.CutPrefix(f.Message, "Error running remote compact task: ")
	switch {
	case strings.HasPrefix(message, "{"), f.cause() == invalidPrompt:
		return true
	case whileCompacting:
		return false
	}
	ownWords := []string{"stream disconnected", "Incomplete response", "Fatal error", "request timed out"}
	return f.cause() == "other" && !stream.StartsWith(message, ownWords...)
}
