// Package scripted plays scripts to real agent CLIs over their providers' wire formats, on loopback.
// It is no model: it does not look at tool results, and nothing that it does says anything about one.
package scripted

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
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

// anyBase is a path under which each route is served with and without its "/v1".
const anyBase = "/any"

// Server is a running scripted model.
type Server struct {
	URL string
	// Endpoint suits every CLI as its base URL, whether or not it expects that to end in "/v1".
	Endpoint string

	http *http.Server

	mu         sync.Mutex
	requests   []Request
	unanswered []error
}

// Serve plays the scripts until the server is closed.
func Serve(scripts ...Script) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	url := "http://" + listener.Addr().String()
	server := &Server{URL: url, Endpoint: url + anyBase}
	routes := http.NewServeMux()
	for route, wire := range wires {
		handler := server.handler(wire, scripts)
		routes.HandleFunc(route, handler)
		method, path, _ := strings.Cut(route, " ")
		routes.HandleFunc(method+" "+anyBase+path, handler)
		if rest, isVersioned := strings.CutPrefix(path, "/v1/"); isVersioned {
			routes.HandleFunc(method+" "+anyBase+"/"+rest, handler)
		}
	}
	server.http = &http.Server{Handler: routes, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = server.http.Serve(listener) }() // It ends with Close.
	return server, nil
}

// Close stops the server. Its error lists the requests that no script answered.
func (s *Server) Close() error {
	_ = s.http.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	return errors.Join(s.unanswered...)
}

func (s *Server) handler(wire wire, scripts []Script) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the CLI hung up
		}
		c, err := wire.parse(r, body)
		id := s.record(Request{Model: c.model, Tools: c.tools, Header: r.Header, Body: string(body)})
		step, found := next(scripts, c)
		if !found {
			missed := fmt.Errorf("no script answers request %d, of %d messages to %q", id, len(c.messages), c.model)
			s.noteUnanswered(errors.Join(missed, err))
			step = Fail(http.StatusBadRequest, "no script answers this request")
		}
		if step.action != fail && !c.streamed {
			step = Fail(http.StatusBadRequest, "only streamed replies are scripted")
		}
		if step.action == fail {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(step.status)
			_, _ = io.WriteString(w, wire.errorBody(step))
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

func (s *Server) noteUnanswered(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unanswered = append(s.unanswered, err)
}
