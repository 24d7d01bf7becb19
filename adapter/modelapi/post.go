package modelapi

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	largestReply = 16 << 20
	// longestWait is the longest Retry-After that is waited out.
	longestWait = 5 * time.Minute
)

// response is what a server answered. Its status is 0 if no answer came.
type response struct {
	status int
	header http.Header
	body   []byte
	// midReply says that the model had begun to answer, so even a failure may be billed.
	midReply bool
}

// post sends a request, and sends it again while that may help. It returns the last try's result.
func (c *Client) post(ctx context.Context, header http.Header, request requestBody) (response, error) {
	body, err := json.Marshal(request, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return response{}, err
	}
	for retry := 0; ; retry++ {
		answer, err := c.postOnce(ctx, header, body)
		if err != nil && ctx.Err() != nil {
			return response{}, ctx.Err()
		}
		if !worthRetrying(answer, err) {
			return answer, err
		}
		if retry == c.retries {
			c.http.CloseIdleConnections() // The next call gets a new one.
			return answer, err
		}
		wait, asked := answer.retryAfter()
		if !asked {
			wait = c.firstWait << retry
		}
		sleep(ctx, wait)
	}
}

func (c *Client) postOnce(ctx context.Context, header http.Header, body []byte) (response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL+c.wire.path, bytes.NewReader(body))
	if err != nil {
		return response{}, err
	}
	request.Header = header
	received, err := c.http.Do(request)
	if err != nil {
		return response{}, err
	}
	defer received.Body.Close()
	answer := response{status: received.StatusCode, header: received.Header}
	answer.body, err = io.ReadAll(io.LimitReader(received.Body, largestReply))
	if answer.status == http.StatusTooManyRequests {
		return answer, nil // It is a rate limit even if its body broke off.
	}
	return answer.unmasked(), err
}

// worthRetrying reports a failure that may pass soon: of the network, of the server, or a rate limit.
func worthRetrying(answer response, err error) bool {
	wait, _ := answer.retryAfter()
	switch {
	case answer.status == 0:
		return !isUntrusted(err)
	case wait > longestWait, answer.midReply:
		return false
	case answer.status == http.StatusTooManyRequests:
		return !answer.outOfCredit()
	}
	return answer.status >= http.StatusInternalServerError && answer.status != http.StatusNotImplemented
}

// isUntrusted reports a certificate that will be no better at the next try.
func isUntrusted(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted
}

// retryAfter is the wait that the server asks for, in seconds or as a date.
// It counts with any status, since Anthropic's overload is 529.
func (r response) retryAfter() (wait time.Duration, asked bool) {
	value := r.header.Get("Retry-After")
	if seconds, err := strconv.ParseInt(value, 10, 64); err == nil && seconds >= 0 {
		return time.Duration(seconds) * time.Second, true
	}
	if date, err := time.Parse(time.RFC1123, value); err == nil {
		return max(time.Until(date), 0), true
	}
	return 0, false
}

// sleep ends early if ctx does. The request that follows then fails unsent.
func sleep(ctx context.Context, wait time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
}
