package codex

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// Read takes the CLI's event stream, and fills it in from the log in the turn's home.
// With an empty turn it takes either alone, and a log's prompts become steps and number the turns.
func (h harness) Read(turn adapter.Turn, output adapter.Output, emit func(schemas.Step)) (adapter.Reply, error) {
	r := stream.NewReading(turn, emit)
	live, log := events{}, sessionLog{from: turn.Number, gap: r.Gap}
	r.Events(output, func(kind string, data []byte) error {
		if r.Imported() && (kind == "session_meta" || log.session != "") {
			return log.row(kind, data)
		}
		return live.event(kind, data)
	})
	switch {
	case log.session != "":
		live.session, live.finished, live.failure = log.session, log.finished, log.failure.Message
	case live.session != "":
		// An earlier try at the closing turn may have failed before it started a task in the log.
		r.UnknownEvents += log.load(turn.Home, live.session, turn.Closing && live.started())
	default:
		r.Damage = cmp.Or(r.Damage, errors.New("it names no session"))
	}
	log.settle()

	r.Session, r.Finished = live.session, live.finished
	r.Usage = turnUsage(log.usage, live.total, turn.Spent)
	r.Answered = live.answered || r.Usage.Tokens != nil
	if r.Answered || len(log.entries) > 0 && r.Imported() { // A log that is read alone has no stream to show an answer.
		r.Models = live.served(log.models)
	}
	if len(live.steps) > log.reported && len(r.Gaps) == 0 {
		r.Gap("the log of codex lacks steps that its stream has, so it may lack others")
	}
	steps := live.merge(log.entries)
	for _, step := range steps {
		if step.Kind == schemas.MessageStep {
			r.Message = step.Output
		}
		r.Emit(step)
	}
	if len(live.warnings) > 0 {
		r.Emit(schemas.Step{Kind: schemas.LogStep, Output: strings.Join(live.warnings, "\n")})
	}
	stderr := r.Flush(output)
	fault := setUpFault(turn, &live, &log, stderr)
	if fault == nil && turn.OwnSandbox {
		fault = checkSandbox(r, steps, stderr)
	}
	if fault == nil && live.failure != "" {
		fault = requestFault(turn, failure{Message: live.failure, Cause: log.failure.Cause}, live.retried())
	}
	if live.finished && live.failure == "" && len(live.steps) == 0 && log.replies.dropped() {
		r.EndedBy = schemas.Refusal
	}
	return r.End(h.Info(), output, stderr, fault)
}

// turnUsage takes the larger of two counts, since either can fall short.
// The agent can spoil the log. The stream's total misses what a killed turn used last, and a failed turn has none.
func turnUsage(logged schemas.Usage, total *usage, spent schemas.Usage) schemas.Usage {
	count := func(u schemas.Usage) int {
		if u.Tokens == nil {
			return 0
		}
		return u.Tokens.Total()
	}
	var streamed schemas.Usage
	if total != nil {
		streamed = total.since(spent.Tokens)
	}
	switch {
	case count(streamed) > count(logged):
		return streamed
	case count(logged) > 0:
		return logged
	}
	return schemas.Usage{}
}

// events is what the stream says. It has no times, folders or refused calls, but the agent cannot rewrite it.
type events struct {
	session string
	// rerouted are the models that the server named in place of the one asked for, which may have answered first.
	rerouted           []string
	askedAnsweredFirst bool
	steps              []schemas.Step
	running            []*item
	warnings           []string
	// total is the whole session's.
	total *usage
	// failure is the last request's, unless a later one made it good.
	failure string
	// retry is the CLI's latest notice that it tries a request again.
	retry                      string
	answered, finished, failed bool
}

// started reports whether the turn got far enough to be in the log for certain.
func (e *events) started() bool { return e.answered || e.finished || e.failed }

// retried reports whether the CLI took the failure for one that may pass.
func (e *events) retried() bool { return strings.Contains(e.retry, e.failure) }

// served gives the models that answered. The log names only those that were asked for.
func (e *events) served(asked []string) []string {
	if len(e.rerouted) > 0 && !e.askedAnsweredFirst {
		return e.rerouted
	}
	return slices.Concat(asked, e.rerouted)
}

func (e *events) event(kind string, data []byte) error {
	if !slices.Contains([]string{"thread.started", "turn.started", "turn.completed", "turn.failed", "error", "item.started", "item.updated", "item.completed"}, kind) {
		return stream.ErrUnknown
	}
	var event struct {
		Session string  `json:"thread_id"`
		Message string  `json:"message"`
		Error   failure `json:"error"`
		Usage   *usage  `json:"usage"`
		Item    item    `json:"item"`
	}
	if err := stream.Decode(data, &event); err != nil {
		return err
	}
	switch kind {
	case "thread.started":
		e.session, e.finished = event.Session, false
	case "turn.completed":
		e.total, e.finished, e.failure = event.Usage, true, ""
	case "error", "turn.failed":
		e.failure = cmp.Or(event.Message, event.Error.Message, kind)
		e.failed = kind == "turn.failed"
		if strings.HasPrefix(e.failure, "Reconnecting") {
			e.retry = e.failure
		}
	case "item.started", "item.completed":
		return e.item(&event.Item, kind == "item.completed")
	}
	return nil
}

func (e *events) item(it *item, complete bool) error {
	if it.Type == "error" {
		e.warn(it.Message)
		return nil
	}
	e.failure, e.answered = "", true
	if !complete {
		e.running = append(e.running, it)
		return nil
	}
	e.running = slices.DeleteFunc(e.running, func(started *item) bool { return started.ID == it.ID })
	steps, err := it.steps()
	e.steps = append(e.steps, steps...)
	return err
}

func (e *events) warn(message string) {
	route, isReroute := strings.CutPrefix(message, "model rerouted: ")
	if isReroute {
		e.reroute(route)
	}
	if !strings.Contains(message, "bypass-hook-trust") && !slices.Contains(e.warnings, message) {
		e.warnings = append(e.warnings, message)
	}
}

// reroute reads "asked -> served (reason)".
func (e *events) reroute(route string) {
	_, served, _ := strings.Cut(route, " -> ")
	served, _, _ = strings.Cut(served, " (")
	if len(e.rerouted) == 0 {
		e.askedAnsweredFirst = e.answered
	}
	if !slices.Contains(e.rerouted, served) {
		e.rerouted = append(e.rerouted, served)
	}
}

// merge returns the log's steps with the stream's results, since the log shortens long output and the agent can rewrite it.
// Whatever only the stream has comes last.
func (e *events) merge(logged []entry) (steps []schemas.Step) {
	left := e.steps
	for _, it := range e.running {
		unfinished, _ := it.steps()
		left = append(left, unfinished...)
	}
	for _, entry := range logged {
		step := entry.Step
		twin := slices.IndexFunc(left, func(other schemas.Step) bool { return alike(step, other) })
		// A call that was refused or dropped must not take the result of a later try.
		if twin >= 0 && (entry.reported || left[twin].ExitCode == nil && !step.Blocked && !step.Failed) {
			if !left[twin].Blocked && !left[twin].Failed {
				step.Blocked, step.Failed = false, false
			}
			if left[twin].ExitCode != nil {
				step.Output, step.ExitCode = left[twin].Output, left[twin].ExitCode
			}
			left = slices.Delete(left, twin, twin+1)
		}
		steps = append(steps, step)
	}
	return append(steps, left...)
}

// alike allows for the stream, which does not say where a file was moved.
func alike(logged, streamed schemas.Step) bool {
	if logged.Tool == "" {
		return logged.Kind == streamed.Kind && logged.Output == streamed.Output
	}
	return logged.Tool == streamed.Tool && logged.Command == streamed.Command && cmp.Or(logged.Paths...) == cmp.Or(streamed.Paths...)
}
