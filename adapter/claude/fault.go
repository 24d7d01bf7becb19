package claude

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// earlyEnd is empty unless the stop reason is one by which a model gives up.
func earlyEnd(stopReason string) schemas.EarlyEnd {
	switch stopReason {
	case "refusal":
		return schemas.Refusal
	case "model_context_window_exceeded":
		return schemas.ContextOverflow
	}
	return ""
}

// earlyEndFault is nil unless the stop reason is an early end.
func earlyEndFault(stopReason string) *adapter.Fault {
	end := earlyEnd(stopReason)
	if end == "" {
		return nil
	}
	return &adapter.Fault{Message: "the model stopped with " + stopReason, EndedBy: end}
}

// requestFault classifies the message that the CLI writes in the model's place when a request has failed for good.
func requestFault(event *messageEvent) *adapter.Fault {
	if gaveUp := earlyEndFault(event.Message.StopReason); gaveUp != nil {
		return gaveUp
	}
	text := event.Message.Content.text()
	_, compactionError, compactionFailed := strings.Cut(text, "automatic compaction failed: ")
	switch {
	case compactionFailed && !stream.Mentions(compactionError, "summar", "safeguards", "usage policy"):
		// The CLI would have recovered from the overflow, had the server not failed it.
		return apiFault(statusIn(compactionError), "", compactionError)
	case compactionFailed, strings.HasPrefix(text, "Autocompact is thrashing"), event.Error == "max_output_tokens":
		return &adapter.Fault{Message: text, EndedBy: schemas.ContextOverflow}
	}
	return apiFault(event.status(), event.Error, text)
}

// statusIn gives the HTTP status that one of the CLI's messages quotes, or 0.
func statusIn(message string) int {
	_, rest, _ := strings.Cut(message, "API Error: ")
	status := scanNumber(rest, "%d")
	if status == nil {
		return 0
	}
	return *status
}

// apiFault prefers the CLI's own name for a failure, which it has even when no request was sent.
func apiFault(status int, name, message string) *adapter.Fault {
	switch name {
	case "authentication_failed":
		status = cmp.Or(status, http.StatusUnauthorized)
	case "billing_error":
		status = http.StatusPaymentRequired
	case "model_not_found":
		status = http.StatusNotFound
	}
	return stream.APIFault(status, message, login)
}
