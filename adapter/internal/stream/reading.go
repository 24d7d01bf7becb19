package stream

import (
	"cmp"
	"errors"
	"fmt"
	"io"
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
	// Answered says that a model answered, which any step of the agent's shows.
	Answered bool
	// Finished says that the output is complete.
	Finished bool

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
	if r.Imported() {
		r.readSavedRows(output.Stdout, handle)
		return
	}
	unknown, err := Events(output, handle)
	r.UnknownEvents += unknown
	r.keepFirstDamage(err)
}

// readSavedRows makes a gap of a damaged row, since an import cannot be run again as a turn can.
func (r *Reading) readSavedRows(input io.Reader, handle func(kind string, event []byte) error) {
	rows := savedRows{handle: handle}
	r.keepFirstDamage(rows.read(input))
	r.UnknownEvents += rows.unknown
	if rows.known == 0 {
		r.keepFirstDamage(errNoEvent)
	}
	if rows.lost.err != nil {
		r.Gap(rows.lost.err.Error() + ", so steps may be missing")
	}
}

func (r *Reading) keepFirstDamage(err error) {
	if r.Damage == nil {
		r.Damage = err
	}
}

// Gap notes why the steps are incomplete.
func (r *Reading) Gap(why string) {
	if !slices.Contains(r.Gaps, why) {
		r.Gaps = append(r.Gaps, why)
	}
}

// SubagentGap is [Reading.Gap] for a sub-agent whose steps are in a log of their own.
// Whoever also reads that log can then tell that the gap is closed.
func (r *Reading) SubagentGap(subagent adapter.SubagentGap) {
	r.Gap(subagent.Gap)
	r.SubagentGaps = append(r.SubagentGaps, subagent)
}

// Served notes that a model answered the main agent, and its name if that is known.
func (r *Reading) Served(model string) {
	r.Answered = true
	if model != "" && !slices.Contains(r.Models, model) {
		r.Models = append(r.Models, model)
	}
}

// SubagentFailed notes that a sub-agent's request failed.
// The agent carries on without that work, so a turn of our own cannot be scored.
func (r *Reading) SubagentFailed(why string) {
	if !r.Imported() {
		r.keepFirstDamage(fmt.Errorf("a sub-agent broke off (%.400s)", why))
	}
}

// Flush emits the calls that never finished, then the CLI's error output, which it returns.
func (r *Reading) Flush(output adapter.Output) string {
	r.Calls.Flush()
	stderr, err := Stderr(output)
	r.keepFirstDamage(err)
	if stderr != "" {
		r.Emit(schemas.Step{Kind: schemas.LogStep, Output: stderr})
	}
	return stderr
}

// End decides whether the turn can be scored. Known is a failure that the harness has sorted itself, or nil.
func (r *Reading) End(
	info adapter.Info, output adapter.Output, stderr string, known *adapter.Fault,
) (adapter.Reply, error) {
	if known != nil {
		if known.EndedBy == "" {
			return r.Reply, known
		}
		r.EndedBy = known.EndedBy
	}
	problem := r.whyUnusable(output)
	switch {
	case problem == nil:
		return r.Reply, nil
	case r.Imported() && output.ExitCode == 0:
		return r.Reply, unusableLog(problem)
	}
	return r.Reply, crash(info, output.ExitCode, stderr, problem)
}

// whyUnusable is nil if the turn can be scored. Running out of time counts against a model only once it has answered.
func (r *Reading) whyUnusable(output adapter.Output) error {
	switch {
	case r.Damage != nil:
		return r.Damage
	case r.EndedBy != "": // However the CLI then exits, the turn is the model's to answer for.
		return nil
	case !r.Finished && !output.TimedOut:
		return errNoResult
	case !r.Answered:
		return errors.New("no model answered")
	case output.ExitCode != 0 && !output.TimedOut:
		return errors.New("it failed after its result")
	}
	return nil
}
