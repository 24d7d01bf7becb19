package modelapi

import (
	"cmp"
	"context"
	"net/http"

	"github.com/vaultgate/migrate/adapter/internal/stream"
)

// limitNames says under which names a request in OpenAI's format gives its limit on the reply.
// Some servers ignore the newer name, as Ollama does, and others refuse one of the two.
type limitNames struct{ older, newer bool }

// send posts a request with the limit under every name that the server takes for that model.
func (c *Client) send(ctx context.Context, header http.Header, request Request) (response, error) {
	c.lock.Lock()
	names := cmp.Or(c.limitNames[request.Model], limitNames{older: c.URL != c.wire.vendorURL, newer: true})
	c.lock.Unlock()
	answer, err := c.post(ctx, header, c.wire.body(request, names))
	if c.wire.name != OpenAI || !names.older || !names.newer {
		return answer, err
	}
	if err == nil && answer.refusesName("max_tokens") {
		names = limitNames{newer: true}
		answer, err = c.post(ctx, header, c.wire.body(request, names))
	}
	if err == nil && answer.refusesName("max_completion_tokens") {
		names = limitNames{older: true}
		answer, err = c.post(ctx, header, c.wire.body(request, names))
	}
	if answer.status == http.StatusOK {
		c.lock.Lock()
		c.limitNames[request.Model] = names
		c.lock.Unlock()
	}
	return answer, err
}

// refusesName reports an error about a parameter itself, and not about its size.
func (r response) refusesName(name string) bool {
	isRefusal := r.status == http.StatusBadRequest || r.status == http.StatusUnprocessableEntity
	isAboutSize := stream.Mentions(string(r.body), "too large", "exceed", "at most", "less than", "maximum context")
	return isRefusal && !isAboutSize && stream.Mentions(string(r.body), name)
}
