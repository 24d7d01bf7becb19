// Package modelapi puts one question to a model over the Anthropic or the OpenAI wire format,
// and has a cheap model answer yes-or-no checks. It offers no tools, and knows no price.
package modelapi

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/hashicorp/go-retryablehttp"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/text/redact"
	"github.com/vaultgate/migrate/schemas"
)

// The APIs.
const (
	Anthropic = "anthropic"
	OpenAI    = "openai"
)

const (
	largestReply = 16 << 20
	longestWait  = 5 * time.Minute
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

	wire
	key  string
	http *retryablehttp.Client
	// notBefore carries the Retry-After of one call's last try over to the next call, in Unix milliseconds.
	notBefore atomic.Int64
}

// New returns a client for an API. Its key comes from the environment, and so does an empty base URL.
// The timeout limits each try.
func New(api, baseURL string, timeout time.Duration) (*Client, error) {
	c := &Client{wire: wires[api], http: retryablehttp.NewClient()}
	c.key = strings.TrimSpace(os.Getenv(c.keyVariable))
	c.URL = strings.TrimRight(cmp.Or(baseURL, os.Getenv(c.urlVariable), c.vendorURL), "/")
	if base, err := url.Parse(c.URL); err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" || base.User != nil || base.RawQuery != "" {
		return nil, fmt.Errorf("the base URL for %s must look like %s, with no password or query; a key goes in $%s", api, c.vendorURL, c.keyVariable)
	}
	if c.key == "" && c.URL == c.vendorURL {
		return nil, fmt.Errorf("$%s is not set; export it, or give the base URL of a local server", c.keyVariable)
	}
	c.http.Logger, c.http.ErrorHandler = nil, retryablehttp.PassthroughErrorHandler
	c.http.RetryMax, c.http.CheckRetry, c.http.Backoff = 3, worthRetrying, backoff
	c.http.HTTPClient.Timeout = timeout
	// A redirect would carry the key to wherever it points.
	c.http.HTTPClient.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return c, nil
}

// Call asks the question, and waits out rate limits and outages. Any error is an [adapter.Fault].
func (c *Client) Call(ctx context.Context, request Request) (Reply, error) {
	select {
	case <-ctx.Done(): // Then the request fails unsent.
	case <-time.After(time.Until(time.UnixMilli(c.notBefore.Load()))):
	}
	began := time.Now()
	response, body, err := c.post(ctx, request)
	lost := Reply{Unmetered: schemas.Unmetered{Cost: true, Tokens: true}}
	switch {
	case err != nil && ctx.Err() != nil, os.IsTimeout(err): // The server may have done the work all the same.
		return lost, c.fault(adapter.Transient, "%v; check the base URL, the network and --timeout", err)
	case err != nil:
		return Reply{}, c.fault(adapter.Transient, "%v; check the base URL and the network", err)
	case response.StatusCode != http.StatusOK:
		lost.EndedBy = adapter.EarlyEndOf(response.StatusCode, string(body))
		// The model has said nothing yet, so an overflow comes of our own prompt and limit on the reply.
		if lost.EndedBy != schemas.Refusal {
			return Reply{}, c.refusal(response, body)
		}
		lost.Model, lost.Unfinished = request.Model, string(lost.EndedBy)
		return lost, nil
	}
	reply, err := c.read(body)
	if err != nil {
		return lost, c.fault(adapter.Transient, "%s did not answer as that API does (%v); check the base URL", c.URL, err)
	}
	reply.Model, reply.Text, reply.ServedModel, reply.Unfinished = request.Model, c.hide(reply.Text), c.hide(reply.ServedModel), c.hide(reply.Unfinished)
	reply.ElapsedSeconds = new(time.Since(began).Round(time.Millisecond).Seconds())
	if reply.Tokens == nil {
		reply.Spent = Estimate(request.System + request.Prompt + reply.Text)
		return reply, nil
	}
	reply.Spent = reply.Tokens.Total()
	if price, given := c.Prices[request.Model]; given && reply.CostUSD == nil {
		reply.CostUSD = new((float64(reply.Spent-reply.Tokens.Output)*price.Input + float64(reply.Tokens.Output)*price.Output) / 1e6)
	}
	return reply, nil
}

func (c *Client) post(ctx context.Context, request Request) (response *http.Response, body []byte, err error) {
	header, content := c.write(request, c.key)
	if body, err = json.Marshal(content, jsontext.AllowInvalidUTF8(true)); err != nil {
		return nil, nil, err
	}
	post, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, c.URL+c.path, body)
	if err != nil {
		return nil, nil, err
	}
	post.Header = header
	post.Header.Set("Content-Type", "application/json")
	response, err = c.http.Do(post)
	if response != nil {
		defer response.Body.Close()
	}
	if err != nil {
		return nil, nil, err
	}
	body, err = io.ReadAll(io.LimitReader(response.Body, largestReply))
	return response, body, err
}

// worthRetrying is the library's policy, less the 429 that means that the money ran out, and any wait that is too long.
func worthRetrying(ctx context.Context, response *http.Response, err error) (bool, error) {
	if retryAfter(response) > longestWait {
		return false, nil
	}
	if err == nil && response.StatusCode == http.StatusTooManyRequests {
		body, _ := io.ReadAll(io.LimitReader(response.Body, largestReply)) // Whatever arrived will do.
		_ = response.Body.Close()
		response.Body = io.NopCloser(bytes.NewReader(body))
		if outOfCredit(body) {
			return false, nil
		}
	}
	return retryablehttp.DefaultRetryPolicy(ctx, response, err)
}

// backoff honours Retry-After on any status. The library reads it on 429 and 503 only, and Anthropic's overload is 529.
func backoff(least, most time.Duration, attempt int, response *http.Response) time.Duration {
	if response != nil {
		response = &http.Response{StatusCode: http.StatusTooManyRequests, Header: response.Header}
	}
	return retryablehttp.DefaultBackoff(least, most, attempt, response)
}

func retryAfter(response *http.Response) time.Duration { return backoff(0, 0, 0, response) }

func outOfCredit(body []byte) bool {
	return slices.ContainsFunc([]string{"insufficient_quota", "credit balance", "credit_balance", "spend_limit", "API usage limits"},
		func(phrase string) bool { return bytes.Contains(body, []byte(phrase)) })
}

func (c *Client) refusal(response *http.Response, body []byte) error {
	status, wait := response.StatusCode, retryAfter(response)
	var parsed struct {
		Error struct {
			Message string `json:"message"`
		} `json:"error"`
	}
	_ = json.Unmarshal(body, &parsed) // A proxy may answer in any form.
	said := fmt.Sprintf("HTTP %d: %s", status, phrase.Shorten(c.hide(strings.TrimSpace(cmp.Or(parsed.Error.Message, string(body)))), 300))
	switch {
	case status == http.StatusPaymentRequired || outOfCredit(body):
		return c.fault(adapter.OutOfQuota, "the quota or credit is used up (%s); add credit or wait for the limit to reset", said)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return c.fault(adapter.Fatal, "the key was refused (%s); check $%s", said, c.keyVariable)
	case wait > longestWait:
		return c.fault(adapter.OutOfQuota, "the server asks for a wait of %s (%s); resume after that", wait.Round(time.Second), said)
	case status >= 500 || slices.Contains([]int{http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests}, status):
		if wait > 0 {
			c.notBefore.Store(time.Now().Add(wait).UnixMilli())
		}
		return c.fault(adapter.Transient, "the model request failed (%s); try again later", said)
	}
	return c.fault(adapter.Fatal, "%s refused the request (%s); check the model's name, its settings and the base URL", c.URL+c.path, said)
}

func (c *Client) fault(kind adapter.FaultKind, format string, args ...any) error {
	return &adapter.Fault{Kind: kind, Message: c.hide(fmt.Sprintf(format, args...))}
}

func (c *Client) hide(text string) string { return redact.Secrets{}.With(c.key).Text(text) }

// Estimate guesses how many tokens a text is, before any call has counted them. It errs high for English.
func Estimate(text string) int { return len(text)*2/7 + 10 }
