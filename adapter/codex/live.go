package codex

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// liveStream is what the CLI's event stream says.
// It has no times, folders or refused calls, but the agent cannot rewrite it.
type liveStream struct {
	session string
	// steps are those of the items that completed, and running the items that have not.
	steps    []schemas.Step
	running  []*item
	warnings []string
	// subagents are the ids of the threads that the agent started.
	subagents []string
	// sessionUsage includes the earlier turns.
	sessionUsage *usage

	// rerouted are the models that the server named in place of the one asked for.
	rerouted []string
	// answeredBeforeReroute says that the model asked for had answered by then.
	answeredBeforeReroute bool

	// failure is the last request's, unless a later one made it good.
	failure string
	// retryNotice is the CLI's latest notice that it tries a request again.
	retryNotice string

	answered bool
	finished bool
	failed   bool
}

// liveEvent has the fields of every kind of event that is read.
type liveEvent struct {
	Session string  `json:"thread_id"`
	Message string  `json:"message"`
	Error   failure `json:"error"`
	Usage   *usage  `json:"usage"`
	Item    item    `json:"item"`
}

var knownEvents = []string{
	"thread.started", "turn.started", "turn.completed", "turn.failed", "error",
	"item.started", "item.updated", "item.completed",
}

func (s *liveStream) onEvent(kind string, data []byte) error {
	if !slices.Contains(knownEvents, kind) {
		return stream.ErrUnknown
	}
	var event liveEvent
	if err := stream.Decode(data, &event); err != nil {
		return err
	}
	switch kind {
	case "thread.started":
		s.session = event.Session
		s.finished = false
	case "turn.completed":
		s.sessionUsage = event.Usage
		s.finished = true
		s.failure = ""
	case "error", "turn.failed":
		s.failure = cmp.Or(event.Message, event.Error.Message, kind)
		s.failed = kind == "turn.failed"
		if strings.HasPrefix(s.failure, "Reconnecting") {
			s.retryNotice = s.failure
		}
	case "item.started", "item.completed":
		return s.onItem(&event.Item, kind == "item.completed")
	}
	return nil
}

func (s *liveStream) onItem(it *item, completed bool) error {
	if it.Type == "error" {
		s.onWarning(it.Message)
		return nil
	}
	s.answered = true
	s.failure = ""
	if !completed {
		s.running = append(s.running, it)
		return nil
	}
	s.running = slices.DeleteFunc(s.running, func(started *item) bool { return started.ID == it.ID })
	if it.Type == streamedCollaborationItem && it.Tool == spawnTool && it.Status != "failed" {
		s.subagents = append(s.subagents, it.Receivers...)
	}
	steps, err := it.steps()
	if err != nil {
		return err
	}
	s.steps = append(s.steps, steps...)
	return nil
}

func (s *liveStream) onWarning(message string) {
	if route, ok := strings.CutPrefix(message, "model rerouted: "); ok {
		s.onReroute(route)
	}
	aboutOurFlag := strings.Contains(message, "bypass-hook-trust")
	if !aboutOurFlag && !slices.Contains(s.warnings, message) {
		s.warnings = append(s.warnings, message)
	}
}

// onReroute reads "asked -> served (reason)".
func (s *liveStream) onReroute(route string) {
	_, served, _ := strings.Cut(route, " -> ")
	served, _, _ = strings.Cut(served, " (")
	if len(s.rerouted) == 0 {
		s.answeredBeforeReroute = s.answered
	}
	if !slices.Contains(s.rerouted, served) {
		s.rerouted = append(s.rerouted, served)
	}
}

// allSteps includes those of the items that never completed.
func (s *liveStream) allSteps() []schemas.Step {
	steps := s.steps
	for _, it := range s.running {
		unfinished, _ := it.steps() // An item of an unknown type has none.
		steps = append(steps, unfinished...)
	}
	return steps
}

// started reports whether the turn got far enough to be in the log for certain.
func (s *liveStream) started() bool { return s.answered || s.finished || s.failed }

// retried reports whether the CLI took the failure for one that may pass.
func (s *liveStream) retried() bool { return strings.Contains(s.retryNotice, s.failure) }

// servedModels gives the models that answered. The log names only those that were asked for.
func (s *liveStream) servedModels(asked []string) []string {
	if len(s.rerouted) > 0 && !s.answeredBeforeReroute {
		return s.rerouted
	}
	return slices.Concat(asked, s.rerouted)
}
