// Package modelserver plays scripts to real agent CLIs over their providers'
// wire formats, on loopback. It is for tests only, and is no model: it does not
// look at tool results, and nothing that it does says anything about one.
package modelserver

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Every reply reports these token counts, which do not overlap.
const (
	InputTokens     = 400
	CachedTokens    = 600
	OutputTokens    = 30
	ReasoningTokens = 20
)

// wires are keyed by the route that they answer.
var wires = map[string]wire{
	"POST /v1/messages": anthropic{},

	"POST /v1beta/models/{call}":             gemini{},
	"POST /v1internal:streamGenerateContent": gemini{codeAssist: true},
	"POST /v1/chat/completions":              chat{},
	"POST /v1/responses":                     responses{},
}

// Request is what a CLI sent.
type Request struct {
	Model string
	// Tools are the names of the tools on offer.
	Tools  []string
	Header http.Header
	Body   string
}

// Server is a running scripted model.
type Server struct {
	URL string

	mu       sync.Mutex
	requests []Request
}

// Start serves the scripts until the test ends. A request that no script answers fails the test.
func Start(t testing.TB, scripts ...Script) *Server {
	server := &Server{}
	routes := http.NewServeMux()
	for route, wire := range wires {
		routes.HandleFunc(route, server.handler(t, wire, scripts))
	}
	listener := httptest.NewServer(routes)
	t.Cleanup(listener.Close)
	server.URL = listener.URL
	return server
}

func (s *Server) handler(t testing.TB, wire wire, scripts []Script) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the CLI hung up
		}
		c, err := wire.parse(r, body)
		id := s.record(Request{Model: c.model, Tools: c.tools, Header: r.Header, Body: string(body)})
		step, found := next(scripts, c)
		if !found {
			t.Errorf("no script answers request %d, of %d messages to %q (parse error: %v)",
				id, len(c.messages), c.model, err)
			step = Fail(http.StatusBadRequest, "no script answers this request")
		}
		if step.action != fail && !c.streamed {
			step = Fail(http.StatusBadRequest, "only streamed replies are scripted")
		}
		if step.action == fail {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(step.status)
			_, _ = io.WriteString(w, encode(wire.errorBody(step)))
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, wire.reply(id, c, step))
	}
}

// Requests returns the model requests so far, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) record(request Request) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	return len(s.requests)
}
