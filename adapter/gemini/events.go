package gemini

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// event is a line of the stream.
type event struct {
	Time    time.Time      `json:"timestamp"`
	Session string         `json:"session_id"`
	Role    string         `json:"role"`
	Content string         `json:"content"`
	Message string         `json:"message"`
	Tool    string         `json:"tool_name"`
	CallID  string         `json:"tool_id"`
	Args    jsontext.Value `json:"parameters"`
	Status  string         `json:"status"`
	Output  string         `json:"output"`
	Error   struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	} `json:"error"`
	Stats struct {
		// Models has the names that the server gave, and also those whose requests only failed.
		Models map[string]struct {
			Total  int `json:"total_tokens"`
			Prompt int `json:"input_tokens"`
			Cached int `json:"cached"`
			Output int `json:"output_tokens"`
		} `json:"models"`
	} `json:"stats"`
}

// events is what the stream says. It has every call of the main agent, but little of their results.
type events struct {
	entries      []*entry
	init, result *event
	warning      string
	// stoppedByHook means that a hook ended the turn after a call.
	stoppedByHook bool
	// speaking means that the last event was a piece of a message.
	speaking bool
	// served are the models that answered, by the server's names for them.
	served []string
	usage  schemas.Usage
}

func (s *events) handle(kind string, data []byte) error {
	if !slices.Contains([]string{"init", "message", "tool_use", "tool_result", "error", "result"}, kind) {
		return stream.ErrUnknown
	}
	var e event
	if err := stream.Decode(data, &e); err != nil {
		return err
	}
	if kind == "init" && e.Session != "" {
		s.init, s.result, s.warning = cmp.Or(s.init, &e), nil, ""
		return nil
	} else if s.init == nil {
		return errors.New("an event comes before the session starts")
	}
	defer func() { s.speaking = e.Role == "assistant" }()
	switch kind {
	case "message":
		s.message(&e)
	case "tool_use":
		s.entries = append(s.entries, newCall(e.CallID, e.Tool, e.Args, e.Time))
	case "tool_result":
		i := slices.IndexFunc(s.entries, func(call *entry) bool { return call.id == e.CallID && call.Tool != "" && call.End.IsZero() })
		if i < 0 {
			return fmt.Errorf("a result answers the unseen call %q", e.CallID)
		}
		call := s.entries[i]
		call.End, call.shown = e.Time, e.Output
		s.stoppedByHook = s.stoppedByHook || e.Error.Type == "stop_execution"
		if e.Status == "error" {
			call.failure = cmp.Or(e.Error.Message, e.Status)
		}
	case "error":
		s.warning = e.Message
		s.entries = append(s.entries, newText(schemas.LogStep, e.Message, e.Time))
	case "result":
		s.end(&e)
	}
	return nil
}

// message joins the pieces in which the agent's words arrive.
func (s *events) message(e *event) {
	switch {
	case e.Role == "user":
		s.entries = append(s.entries, newText(schemas.PromptStep, e.Content, e.Time))
	case s.speaking:
		s.entries[len(s.entries)-1].Output += e.Content
	default:
		s.entries = append(s.entries, newText(schemas.MessageStep, e.Content, e.Time))
	}
}

// end takes a result, in which thinking shows only as part of the total.
func (s *events) end(e *event) {
	s.result = e
	for _, name := range slices.Sorted(maps.Keys(e.Stats.Models)) {
		if m := e.Stats.Models[name]; m.Total > 0 {
			s.served = append(slices.DeleteFunc(s.served, func(old string) bool { return old == name }), name)
			s.usage = s.usage.Plus(tokens(m.Prompt, m.Cached, m.Output, max(m.Total-m.Prompt-m.Output, 0)))
		}
	}
}

func tokens(prompt, cached, output, thinking int) schemas.Usage {
	return schemas.Usage{Tokens: &schemas.Tokens{Input: prompt - cached, Cached: &cached, Output: output, Reasoning: &thinking}}
}
