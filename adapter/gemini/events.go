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
	entries []*entry
	// init is the first turn's first event, and result the last turn's last.
	init, result *event
	// warning is the last turn's last error event.
	warning string
	// stoppedByHook means that a hook ended the turn after a call.
	stoppedByHook bool
	// speaking means that the last event was a piece of a message.
	speaking bool
	// served are the models that answered, by the server's names for them.
	served []string
	usage  schemas.Usage
}

var knownEvents = []string{"init", "message", "tool_use", "tool_result", "error", "result"}

func (s *events) handle(kind string, data []byte) error {
	if !slices.Contains(knownEvents, kind) {
		return stream.ErrUnknown
	}
	var e event
	if err := stream.Decode(data, &e); err != nil {
		return err
	}
	if kind == "init" && e.Session != "" {
		s.begin(&e)
		return nil
	}
	if s.init == nil {
		return errors.New("an event comes before the session starts")
	}
	wasSpeaking := s.speaking
	s.speaking = e.Role == "assistant"
	switch kind {
	case "message":
		s.addMessage(&e, wasSpeaking)
	case "tool_use":
		s.entries = append(s.entries, newCall(e.CallID, e.Tool, e.Args, e.Time))
	case "tool_result":
		return s.finishCall(&e)
	case "error":
		s.warning = e.Message
		s.entries = append(s.entries, newText(schemas.LogStep, e.Message, e.Time))
	case "result":
		s.end(&e)
	}
	return nil
}

// begin starts a turn. An imported stream may hold several.
func (s *events) begin(e *event) {
	if s.init == nil {
		s.init = e
	}
	s.result = nil
	s.warning = ""
}

func (s *events) finishCall(e *event) error {
	i := slices.IndexFunc(s.entries, func(call *entry) bool {
		return call.isCall() && call.id == e.CallID && call.End.IsZero()
	})
	if i < 0 {
		return fmt.Errorf("a result answers the unseen call %q", e.CallID)
	}
	call := s.entries[i]
	call.End = e.Time
	call.shown = e.Output
	if e.Status == "error" {
		call.failure = cmp.Or(e.Error.Message, e.Status)
	}
	if e.Error.Type == "stop_execution" {
		s.stoppedByHook = true
	}
	return nil
}

// addMessage joins the pieces in which the agent's words arrive.
func (s *events) addMessage(e *event, wasSpeaking bool) {
	switch {
	case e.Role == "user":
		s.entries = append(s.entries, newText(schemas.PromptStep, e.Content, e.Time))
	case wasSpeaking:
		s.entries[len(s.entries)-1].Output += e.Content
	default:
		s.entries = append(s.entries, newText(schemas.MessageStep, e.Content, e.Time))
	}
}

// end takes a result, in which thinking shows only as part of the total.
func (s *events) end(e *event) {
	s.result = e
	for _, name := range slices.Sorted(maps.Keys(e.Stats.Models)) {
		used := e.Stats.Models[name]
		if used.Total <= 0 {
			continue
		}
		s.served = slices.DeleteFunc(s.served, func(old string) bool { return old == name })
		s.served = append(s.served, name)
		thinking := max(used.Total-used.Prompt-used.Output, 0)
		s.usage = s.usage.Plus(tokens(used.Prompt, used.Cached, used.Output, thinking))
	}
}

// tokens takes Gemini's counts, in which the prompt includes what was cached.
func tokens(prompt, cached, output, thinking int) schemas.Usage {
	return schemas.Usage{Tokens: &schemas.Tokens{
		Input:     prompt - cached,
		Cached:    &cached,
		Output:    output,
		Reasoning: &thinking,
	}}
}
