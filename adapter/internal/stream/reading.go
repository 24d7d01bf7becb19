package stream

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/schemas"
)

// Reading is what every harness keeps while it reads one turn, or a whole imported log.
type Reading struct {
	adapter.Reply
	Turn adapter.Turn
	// Calls emits through the reading.
	Calls Calls
	// Damage is the first thing that was wrong with the output.
	Damage error
	// Answered says that a model did, which any step of the agent's shows. Finished says that the output is complete.
	Answered, Finished bool

	emit    func(schemas.Step)
	prompts int
}

// NewReading passes its steps on to emit.
func NewReading(turn adapter.Turn, emit func(schemas.Step)) *Reading {
	r := &Reading{Turn: turn, emit: emit}
	r.Calls.Emit = r.Emit
	return r
}

// Imported reports whether the output was captured elsewhere.
func (r *Reading) Imported() bool { return r.Turn.Number == 0 }

// Number is that of the turn under way. In an import, the prompts count the turns.
func (r *Reading) Number() int { return cmp.Or(r.Turn.Number, r.prompts, 1) }

// Emit gives a step its turn, unless it has one. The prompt of a turn of our own is on record already.
func (r *Reading) Emit(step schemas.Step) {
	switch {
	case step.Kind == schemas.PromptStep && !r.Imported():
		return
	case step.Kind == schemas.PromptStep:
		r.prompts++
	case step.Kind != schemas.LogStep:
		r.Answered = true
	}
	step.Turn = cmp.Or(r.Turn.Number, step.Turn, r.Number())
	r.emit(step)
}

// Events is [Events], and keeps the count and the error.
func (r *Reading) Events(output adapter.Output, handle func(kind string, event []byte) error) {
	unknown, err := Events(output, handle)
	r.UnknownEvents, r.Damage = r.UnknownEvents+unknown, cmp.Or(r.Damage, err)
}

// Gap notes why the steps are incomplete.
func (r *Reading) Gap(why string) {
	if !slices.Contains(r.Gaps, why) {
		r.Gaps = append(r.Gaps, why)
	}
}

// Served notes that a model answered the main agent, and its name if that is known.
func (r *Reading) Served(model string) {
	r.Answered = true
	if model != "" && !slices.Contains(r.Models, model) {
		r.Models = append(r.Models, model)
	}
}

// SubagentFailed notes that a sub-agent's request did. The agent carries on without that work, so a turn of our own cannot be scored.
func (r *Reading) SubagentFailed(why string) {
	if !r.Imported() {
		r.Damage = cmp.Or(r.Damage, fmt.Errorf("a sub-agent broke off (%.400s)", why))
	}
}

// Flush emits the calls that never finished, then the CLI's error output, which it returns.
func (r *Reading) Flush(output adapter.Output) string {
	r.Calls.Flush()
	stderr, err := Stderr(output)
	if r.Damage = cmp.Or(r.Damage, err); stderr != "" {
		r.Emit(schemas.Step{Kind: schemas.LogStep, Output: stderr})
	}
	return stderr
}

// End decides whether the turn can be scored. Known is a failure that the harness has sorted itself, or nil.
// Running out of time counts against a model only once it has answered.
func (r *Reading) End(info adapter.Info, output adapter.Output, stderr string, known *adapter.Fault) (adapter.Reply, error) {
	problem := r.Damage
	if known != nil && known.EndedBy != "" {
		r.EndedBy, known = known.EndedBy, nil
	}
	switch {
	case known != nil:
		return r.Reply, known
	case problem != nil:
	case r.EndedBy != "": // However the CLI then exits, the turn is the model's to answer for.
		return r.Reply, nil
	case !r.Finished && !output.TimedOut:
		problem = errors.New("it ends before the agent did, without a result")
	case !r.Answered:
		problem = errors.New("no model answered")
	case output.ExitCode != 0 && !output.TimedOut:
		problem = errors.New("it failed after its result")
	default:
		return r.Reply, nil
	}
	return r.Reply, crash(info, output.ExitCode, stderr, problem)
}
