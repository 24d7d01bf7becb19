// Package modelapi puts one question to a model over the Anthropic or the OpenAI wire format,
// and has a cheap model answer yes-or-no checks. It offers no tools,
// and knows only the prices that it is given.
package modelapi

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/text/redact"
	"github.com/vaultgate/migrate/schemas"
)

// The APIs.
const (
	Anthropic = "anthropic"
	OpenAI    = "openai"
)

// Request is one question. An empty System and a nil Temperature are not sent.
type Request struct {
	Model, System, Prompt string
	MaxTokens             int
	Temperature           *float64
}

// Reply is the answer, and the call's entry in the log.
type Reply struct {
	schemas.Call
	Text, ServedModel string
	// EndedBy is set if the model refused, or its context overflowed.
	EndedBy schemas.EarlyEnd
	// Unmetered marks the figures of a call that was cut short without them. It is given with an error too.
	Unmetered schemas.Unmetered
	// Spent is what the call takes from a token cap: the server's count, or else an estimate.
	Spent int
}

// Client calls one endpoint.
type Client struct {
	// URL is the base, which never holds a credential.
	URL    string
	Prices map[string]schemas.Price

	wire   wire
	signIn func(context.Context) (credentials, error)
	http   *http.Client
	// retries is how often a failed request is sent again. The wait starts at firstWait and doubles.
	retries   int
	firstWait time.Duration
	// notBefore carries the Retry-After of one call's last try over to the next call, in Unix milliseconds.
	notBefore atomic.Int64

	// lock guards what the client has learnt: the credentials that it has used, and how each model takes its limit.
	lock       sync.Mutex
	secrets    redact.Secrets
	limitNames map[string]limitNames
}

// New returns a client for an API. Its key comes from the environment, and so does an empty base URL.
// The timeout limits each try.
func New(api, baseURL string, timeout time.Duration) (*Client, error) {
	format := wires[api]
	client, err := newClient(format, cmp.Or(baseURL, os.Getenv(format.urlVariable), format.vendorURL), timeout)
	if err != nil {
		return nil, err
	}
	found, err := format.fromEnvironment(client.URL)
	if err != nil {
		return nil, err
	}
	client.signIn = func(context.Context) (credentials, error) { return found, nil }
	return client, nil
}

func newClient(format wire, baseURL string, timeout time.Duration) (*Client, error) {
	baseURL = strings.TrimRight(baseURL, "/")
	if !isPlainURL(baseURL) {
		return nil, fmt.Errorf("the base URL for %s must look like %s, with no password or query; a key goes in $%s",
			format.name, format.vendorURL, format.keyVariable)
	}
	return &Client{
		URL:        baseURL,
		wire:       format,
		http:       &http.Client{Timeout: timeout, CheckRedirect: refuseRedirect},
		limitNames: map[string]limitNames{},
		retries:    3,
		firstWait:  time.Second,
	}, nil
}

// isPlainURL reports whether an address is HTTP or HTTPS, with no part that could hold a credential.
func isPlainURL(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	isWeb := parsed.Scheme == "http" || parsed.Scheme == "https"
	return isWeb && parsed.Host != "" && parsed.User == nil && parsed.RawQuery == ""
}

// refuseRedirect keeps the key from being carried to wherever a redirect points.
func refuseRedirect(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

// Call asks the question, and waits out rate limits and outages. Any error is an [adapter.Fault].
func (c *Client) Call(ctx context.Context, request Request) (Reply, error) {
	sleep(ctx, time.Until(time.UnixMilli(c.notBefore.Load())))
	header, err := c.signedHeader(ctx)
	if err != nil {
		return Reply{}, err
	}
	began := time.Now()
	answer, err := c.send(ctx, header, request)
	unmetered := Reply{Unmetered: schemas.Unmetered{Cost: true, Tokens: true}}
	switch {
	case err != nil && ctx.Err() != nil, os.IsTimeout(err): // The server may have done the work all the same.
		return unmetered, c.fault(adapter.Transient, "%v; check the base URL, the network and --timeout", err)
	case err != nil:
		return Reply{}, c.fault(adapter.Transient, "%v; check the base URL and the network", err)
	case answer.modelRefused():
		refusal := unmetered
		refusal.Model = request.Model
		refusal.EndedBy = schemas.Refusal
		refusal.Unfinished = string(schemas.Refusal)
		return refusal, nil
	case answer.status != http.StatusOK && answer.midReply:
		return unmetered, c.statusFault(answer)
	case answer.status != http.StatusOK:
		return Reply{}, c.statusFault(answer)
	}

	reply, err := c.wire.read(answer.body)
	if err != nil {
		return unmetered, c.fault(adapter.Transient,
			"%s did not answer as that API does (%v); check the base URL", c.URL, err)
	}
	reply.Model = request.Model
	reply.Text = c.hideKey(reply.Text)
	reply.ServedModel = c.hideKey(reply.ServedModel)
	reply.Unfinished = c.hideKey(reply.Unfinished)
	reply.ElapsedSeconds = new(time.Since(began).Round(time.Millisecond).Seconds())
	if reply.Tokens != nil && request.MaxTokens > 0 && reply.Tokens.Output > request.MaxTokens {
		reply.Unfinished = cmp.Or(reply.Unfinished, "the server ignored the limit") // Any other would have cut it short.
	}
	c.addSpending(&reply, request)
	return reply, nil
}

// addSpending fills in Spent, and the cost if the server gave none and the model has a price.
func (c *Client) addSpending(reply *Reply, request Request) {
	if reply.Tokens == nil {
		reply.Spent = Estimate(request.System + request.Prompt + reply.Text)
		return
	}
	reply.Spent = reply.Tokens.Total()
	price, priced := c.Prices[request.Model]
	if !priced || reply.CostUSD != nil {
		return
	}
	input := float64(reply.Spent - reply.Tokens.Output)
	output := float64(reply.Tokens.Output)
	reply.CostUSD = new((input*price.Input + output*price.Output) / 1e6)
}

// Estimate guesses how many tokens a text is, before any call has counted them. It errs high for English.
func Estimate(text string) int { return len(text)*2/7 + 10 }
