package modelapi

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter/internal/stream"
)

// errorStatuses are what the names of errors stand for, where no number is given. The first that fits counts.
var errorStatuses = []struct {
	status int
	names  []string
}{
	{http.StatusTooManyRequests, []string{"rate_limit", "rate limit", "resource_exhausted"}},
	{http.StatusUnauthorized, []string{"authentication", "invalid_api_key", "unauthenticated", "unauthorized"}},
	{http.StatusForbidden, []string{"permission"}},
	{http.StatusNotFound, []string{"not_found", "not found", "unexpected endpoint"}},
	{http.StatusBadRequest, []string{"invalid_request", "invalid_argument", "context_length", "content_filter"}},
}

// unmasked turns a success whose body holds an error into that error. A gateway such as OpenRouter
// sends its status before it knows how the request will end.
func (r response) unmasked() response {
	var body struct {
		Error   jsontext.Value `json:"error"`
		Choices []struct {
			Error        jsontext.Value `json:"error"`
			FinishReason string         `json:"finish_reason"`
		} `json:"choices"`
	}
	if r.status != http.StatusOK || stream.Decode(r.body, &body) != nil {
		return r
	}
	found := body.Error
	r.midReply = len(body.Choices) > 0
	if !isError(found) && r.midReply {
		found = body.Choices[0].Error
		if !isError(found) && body.Choices[0].FinishReason == "error" {
			found = jsontext.Value(`{"message": "the reply ended in an error"}`)
		}
	}
	if isError(found) {
		r.status = statusOf(found)
		r.body = []byte(`{"error":` + string(found) + `}`)
	}
	return r
}

// isError is false for what servers put in that field when all is well.
func isError(value jsontext.Value) bool {
	switch strings.Join(strings.Fields(string(value)), "") {
	case "", "null", "false", `""`, "{}":
		return false
	}
	return true
}

// statusOf takes an error that it does not know for the server's own.
func statusOf(failure jsontext.Value) int {
	var numbered struct {
		Code   jsontext.Value `json:"code"`
		Status jsontext.Value `json:"status"`
	}
	_ = stream.Decode(failure, &numbered) // It may be bare text.
	for _, field := range []jsontext.Value{numbered.Code, numbered.Status} {
		status, _ := strconv.Atoi(strings.Trim(string(field), `"`))
		if status >= http.StatusBadRequest && status < 600 {
			return status
		}
	}
	for _, kind := range errorStatuses {
		if stream.Mentions(string(failure), kind.names...) {
			return kind.status
		}
	}
	return http.StatusBadGateway
}
