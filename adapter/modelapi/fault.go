package modelapi

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// modelRefused reports an HTTP error that is the model's refusal. An overflow is not held against the
// model: it has said nothing yet, so the overflow comes of our own prompt and limit on the reply.
func (r response) modelRefused() bool {
	return r.status != http.StatusOK && adapter.EarlyEndOf(r.status, string(r.body)) == schemas.Refusal
}

func (r response) outOfCredit() bool {
	signs := []string{"insufficient_quota", "credit balance", "credit_balance", "spend_limit", "API usage limits"}
	return slices.ContainsFunc(signs, func(sign string) bool { return bytes.Contains(r.body, []byte(sign)) })
}

// errorMessage is the API's own message, or else the whole body.
func (r response) errorMessage() string {
	var parsed struct {
		Error struct {
			Message string `json:"message"`
		} `json:"error"`
	}
	_ = json.Unmarshal(r.body, &parsed) // A proxy may answer in any form.
	return strings.TrimSpace(cmp.Or(parsed.Error.Message, string(r.body)))
}

// statusFault explains an HTTP error. If the server asked for a short wait, the next call will keep to it.
func (c *Client) statusFault(answer response) error {
	status := answer.status
	wait, _ := answer.retryAfter()
	said := fmt.Sprintf("HTTP %d: %s", status, phrase.Shorten(c.hideKey(answer.errorMessage()), 300))
	switch {
	case status == http.StatusPaymentRequired || answer.outOfCredit():
		return c.fault(adapter.OutOfQuota,
			"the quota or credit is used up (%s); add credit or wait for the limit to reset", said)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return c.fault(adapter.Fatal, "the key was refused (%s); check %s", said, c.wire.credentialNames())
	case wait > longestWait:
		return c.fault(adapter.OutOfQuota,
			"the server asks for a wait of %s (%s); resume after that", wait.Round(time.Second), said)
	case isTransient(status):
		if wait > 0 {
			c.notBefore.Store(time.Now().Add(wait).UnixMilli())
		}
		return c.fault(adapter.Transient, "the model request failed (%s); try again later", said)
	}
	return c.fault(adapter.Fatal,
		"%s refused the request (%s); check the model's name, its settings and the base URL", c.URL+c.wire.path, said)
}

func isTransient(status int) bool {
	switch status {
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return true
	}
	return status >= http.StatusInternalServerError
}

func (c *Client) fault(kind adapter.FaultKind, format string, args ...any) error {
	return &adapter.Fault{Kind: kind, Message: c.hideKey(fmt.Sprintf(format, args...))}
}
