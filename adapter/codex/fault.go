package codex

import (
	"net/http"
	"slices"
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

// setUpFault finds guards that were not in force. The CLI would carry on without some.
func setUpFault(turn adapter.Turn, live *events, log *sessionLog, stderr string) *adapter.Fault {
	if turn.Number == 1 { // after that, it could be the agent's doing
		if _, said, found := strings.Cut(stderr, "Error loading "); found && live.session == "" {
			return stream.Faultf(adapter.Fatal, "codex could not load %.400s; check the vault's .codex folder", said)
		}
		_, complaint, sandboxFailed := strings.Cut(lastLine(stderr), helperFailed)
		if sandboxFailed && live.session == "" {
			return sandboxFault("its helper failed" + complaint)
		}
		if i := slices.IndexFunc(live.warnings, func(w string) bool { return strings.HasPrefix(w, "failed to parse hooks") }); i >= 0 {
			return stream.Faultf(adapter.Fatal, "codex %s; repair the vault's hooks or remove them", live.warnings[i])
		}
	}
	if turn.OwnSandbox && len(log.models) > 0 && !log.confined {
		return stream.Faultf(adapter.Fatal, "codex ran without the sandbox that it was asked for; check for managed settings that switch it off")
	}
	return nil
}

// requestFault sorts a failed request. The CLI gives the status only in the text, and not always.
func requestFault(turn adapter.Turn, failed failure, retried bool) *adapter.Fault {
	message := failed.Message
	endedBy := failed.earlyEnd()
	if endedBy != "" {
		return &adapter.Fault{Message: message, EndedBy: endedBy}
	}
	var status int
	for _, lead := range []string{"unexpected status ", "last status: "} {
		if _, rest, found := strings.Cut(message, lead); found && len(rest) >= 3 {
			status, _ = strconv.Atoi(rest[:3])
		}
	}
	says := func(phrases ...string) bool { return stream.ContainsAny(string(failed.Cause)+message, phrases...) }
	switch {
	case says("upgrade to Plus"):
		status = http.StatusForbidden
	case says("Quota exceeded", "hit your usage limit", "usage_limit_exceeded"):
		status = http.StatusPaymentRequired
	case says("model_not_found", "does not exist or you do not have access", "model is not supported"):
		status = http.StatusNotFound
	case says("requires a newer version"):
		return stream.Faultf(adapter.Fatal, "codex is too old for this model (%s); %s", message, harness{}.Info().Install)
	case says("invalid_request_error") && says("effort"):
		return stream.Faultf(adapter.Fatal, "the reasoning effort was refused (%s); choose one that both models have", message)
	case status == http.StatusUnauthorized && loginLapsed(turn):
		return stream.Faultf(adapter.Transient, "the ChatGPT login lapsed during the trial (%s); the next try gets a fresh one", message)
	case status == 0 && !retried && failed.isBadRequest():
		status = http.StatusBadRequest
	}
	return stream.APIFault(status, message, howToLogIn)
}

// isBadRequest recognises a 400, for which the CLI gives the server's words and none of its own.
func (f failure) isBadRequest() bool {
	message := strings.TrimPrefix(f.Message, "Error running remote compact task: ")
	switch {
	case strings.HasPrefix(message, "{"), f.cause() == invalidPrompt:
		return true
	case message != f.Message:
		return false
	}
	ownWords := []string{"stream disconnected", "Incomplete response", "Fatal error", "request timed out"}
	return f.cause() == "other" && !stream.StartsWith(message, ownWords...)
}
