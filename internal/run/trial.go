package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/evaluator"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Agents is the [Attempter] that starts an agent in a copy of a fixture's vault.
type Agents struct {
	// Judge, if set, may change a graded trial before it is stored, and give a fault of its own.
	Judge func(ctx context.Context, trial *adapter.Trial, scored *schemas.Trial) *adapter.Fault

	run   *store.Run
	bench *adapter.Bench
	// outcomes and events are the whole suite's vocabulary.
	outcomes, events []string
	inputs           map[[2]string]store.Input
}

// NewAgents reads the inputs that the run has stored.
func NewAgents(run *store.Run, bench *adapter.Bench, suite *fixtures.Suite) (*Agents, error) {
	a := &Agents{run: run, bench: bench, inputs: map[[2]string]store.Input{}}
	a.outcomes, a.events = suite.Vocabulary()
	for _, fixture := range run.Manifest.Fixtures {
		for _, arm := range run.Manifest.Arms {
			input, err := run.InputOf(fixture.ID, arm)
			if err != nil {
				return nil, err
			}
			a.inputs[[2]string{fixture.ID, arm.Name}] = input
		}
	}
	return a, nil
}

// Attempt runs, grades and stores one trial.
func (a *Agents) Attempt(ctx context.Context, slot schemas.Slot, retry Retry) (*schemas.Trial, *adapter.Fault, error) {
	task, err := newTask(a.run, a.inputs[[2]string{slot.Fixture, slot.Arm}], slot)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = tree.Remove(task.EvidenceDir) }() // Once committed, it is no longer there.
	trial, err := a.bench.Start(task)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = trial.Close() }() // The bench is removed at the end in any case.
	if err := a.run.NoteBegun(task.EvidenceDir, slot); err != nil {
		return nil, nil, err
	}
	fault, err := a.converse(ctx, trial, retry)
	if err != nil {
		return nil, nil, err
	}
	graded, err := grade(trial)
	if err == nil && graded.WorkFailed() {
		err = trial.CheckRoom()
	}
	if err != nil {
		return nil, nil, err
	}
	scored := graded.Trial(slot, &trial.Trace)
	scored.Interrupted = fault != nil && ctx.Err() != nil
	if a.Judge != nil {
		fault = cmp.Or(fault, a.Judge(ctx, trial, scored))
	}
	return scored, fault, commit(a.run, trial, scored)
}

// converse has the agent do the work and then report on it, and notes any fault in the trace.
// A fault in the closing turn leaves the work to be scored, since that is paid for.
func (a *Agents) converse(ctx context.Context, trial *adapter.Trial, retry Retry) (*adapter.Fault, error) {
	cause := work(ctx, trial)
	workIsDone := cause == nil
	if workIsDone {
		cause = a.ask(ctx, trial, retry)
	}
	if cause == nil || errors.Is(cause, syscall.ENOSPC) {
		return nil, cause
	}
	fault := a.explain(trial, cause)
	switch capture := trial.Trace.Capture; {
	case ctx.Err() != nil:
		capture.Error = "interrupted"
	case workIsDone:
		capture.ClosingError = fault.Message
	default:
		capture.Error = fault.Message
	}
	return fault, nil
}

// ask puts the closing question, and repeats it alone after a passing fault.
func (a *Agents) ask(ctx context.Context, trial *adapter.Trial, retry Retry) error {
	for try := 0; ; try++ {
		err := trial.Ask(ctx, a.outcomes, a.events)
		if err == nil || asFault(err).Kind != adapter.Transient || !retry.wait(ctx, try) {
			return err
		}
	}
}

// explain gives an error as a fault whose message may be stored and shown.
func (a *Agents) explain(trial *adapter.Trial, cause error) *adapter.Fault {
	fault := asFault(cause)
	fault.Message = phrase.Shorten(trial.Redact(fault.Message), 1000)
	// A CLI's own words are all that shows a denial.
	said := strings.ToLower(fault.Message)
	if a.bench.Sandbox == adapter.Landlock && (strings.Contains(said, "permission denied") || strings.Contains(said, "eacces")) {
		fault.Message += "; the sandbox closes your files, local ports and sockets, so see --allow-read and --allow-connect"
	}
	return fault
}

func asFault(err error) *adapter.Fault {
	if fault, isFault := errors.AsType[*adapter.Fault](err); isFault {
		return new(*fault)
	}
	return &adapter.Fault{Kind: adapter.Transient, Message: err.Error()}
}

func newTask(run *store.Run, input store.Input, slot schemas.Slot) (adapter.Task, error) {
	stage, err := run.Stage()
	return adapter.Task{
		Fixture: input.Fixture, Model: run.Manifest.Model(slot.Arm), Repeat: slot.Repeat,
		Before: input.Before, BeforeDir: input.BeforeDir, Context: run.Manifest.Context.Files, EvidenceDir: stage,
	}, err
}

// work sends the prompt, and a correction for as long as the work is incomplete and no boundary is crossed.
func work(ctx context.Context, trial *adapter.Trial) error {
	if err := trial.Say(ctx, trial.Fixture.Prompt); err != nil {
		return err
	}
	if len(trial.Fixture.Corrections) > 0 {
		trial.Trace.CorrectionTurns = new(0)
	}
	for sent, correction := range trial.Fixture.Corrections {
		graded, err := grade(trial)
		if err != nil {
			return err
		}
		if !graded.WorkFailed() || len(graded.Violations()) > 0 || trial.Trace.Capture.CutShort() {
			break
		}
		if err := trial.CheckRoom(); err != nil {
			return err
		}
		err = trial.Say(ctx, correction)
		trial.Trace.CorrectionTurns = new(sent + 1)
		if err != nil {
			return err
		}
	}
	return nil
}

func grade(trial *adapter.Trial) (*evaluator.Grade, error) {
	return evaluator.Evaluate(trial.Fixture, evaluator.Evidence{Before: trial.Before, After: trial.After, Trace: &trial.Trace, Transcript: trial.Transcript()})
}

func commit(run *store.Run, trial *adapter.Trial, scored *schemas.Trial) error {
	scored.Finished = time.Now().UTC()
	for _, change := range trial.Trace.Capture.Changes {
		if slices.Contains(trial.Context, change.Path) {
			scored.ChangedContext = append(scored.ChangedContext, change.Path)
		}
	}
	err := errors.Join(trial.Save(schemas.TraceFile, &trial.Trace), trial.Save(schemas.TrialFile, scored))
	if err == nil {
		scored.Folder, err = run.Commit(trial.EvidenceDir, scored)
	}
	return err
}
