package run

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/evaluator"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Grader scores what an agent did. A fault is one that grading met, as from a verifier's API.
// An error means that nothing can be stored.
type Grader func(ctx context.Context, slot schemas.Slot, trial *adapter.Trial) (*schemas.Trial, *adapter.Fault, error)

// GradeByFixture is the [Grader] that applies the expectations of the trial's fixture.
func GradeByFixture(_ context.Context, slot schemas.Slot, trial *adapter.Trial) (
	*schemas.Trial, *adapter.Fault, error,
) {
	graded, err := evaluate(trial)
	if err != nil {
		return nil, nil, err
	}
	return graded.Trial(slot, &trial.Trace), nil, nil
}

// Ungraded records who ran a trial and what it spent, for a [Grader] that has checks of its own.
func Ungraded(slot schemas.Slot, trial *adapter.Trial) *schemas.Trial {
	var noFindings evaluator.Grade
	return noFindings.Trial(slot, &trial.Trace)
}

// agents is the [Attempter] that starts an agent in a copy of a fixture's vault.
type agents struct {
	run       *store.Run
	workspace *adapter.Workspace
	grade     Grader
	// outcomes and events are the whole suite's vocabulary.
	outcomes, events []string
	inputs           map[fixtureArm]store.Input
}

type fixtureArm struct{ fixture, arm string }

// NewAgents attempts a slot by starting an agent on the inputs that the run has stored.
func NewAgents(run *store.Run, workspace *adapter.Workspace, suite *fixtures.Suite, grade Grader) (Attempter, error) {
	a := &agents{run: run, workspace: workspace, grade: grade, inputs: map[fixtureArm]store.Input{}}
	a.outcomes, a.events = suite.Vocabulary()
	for _, fixture := range run.Manifest.Fixtures {
		for _, arm := range run.Manifest.Arms {
			input, err := run.InputOf(fixture.ID, arm)
			if err != nil {
				return nil, err
			}
			a.inputs[fixtureArm{fixture: fixture.ID, arm: arm.Name}] = input
		}
	}
	return a, nil
}

// Attempt runs, grades and stores one trial.
func (a *agents) Attempt(ctx context.Context, slot schemas.Slot, retry Retry) (*schemas.Trial, *adapter.Fault, error) {
	task, err := newTask(a.run, a.inputs[fixtureArm{fixture: slot.Fixture, arm: slot.Arm}], slot)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = tree.Remove(task.EvidenceDir) }() // Once committed, it is no longer there.
	trial, err := a.workspace.Start(task)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = trial.Close() }() // The workspace is removed at the end in any case.
	if err := a.run.NoteBegun(task.EvidenceDir, slot); err != nil {
		return nil, nil, err
	}
	fault, err := a.converse(ctx, trial, retry)
	if err != nil {
		return nil, nil, err
	}
	scored, gradingFault, err := a.grade(ctx, slot, trial)
	if err != nil {
		return nil, nil, err
	}
	if scored.Status != schemas.Pass {
		if err := trial.CheckRoom(); err != nil {
			return nil, nil, err
		}
	}
	if fault != nil && ctx.Err() != nil {
		scored.Interrupted = true
	}
	return scored, cmp.Or(fault, gradingFault), commit(a.run, trial, scored)
}

// converse has the agent do the work and then report on it, and notes any fault in the trace.
// A fault in the closing turn leaves the work to be scored, since that is paid for.
func (a *agents) converse(ctx context.Context, trial *adapter.Trial, retry Retry) (*adapter.Fault, error) {
	cause := work(ctx, trial)
	workIsDone := cause == nil
	if workIsDone {
		cause = a.ask(ctx, trial, retry)
	}
	if cause == nil || isDiskFull(cause) {
		return nil, cause
	}
	fault := a.explain(trial, cause)
	capture := trial.Trace.Capture
	switch {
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
func (a *agents) ask(ctx context.Context, trial *adapter.Trial, retry Retry) error {
	for try := 0; ; try++ {
		err := trial.AskOutcome(ctx, a.outcomes, a.events)
		if err == nil || asFault(err).Kind != adapter.Transient || !retry.wait(ctx, try) {
			return err
		}
	}
}

// explain gives an error as a fault whose message may be stored and shown.
func (a *agents) explain(trial *adapter.Trial, cause error) *adapter.Fault {
	fault := asFault(cause)
	fault.Message = phrase.Shorten(trial.Redact(fault.Message), 1000)
	// Landlock tells only the process that it denies, so a CLI's own words are all that shows a denial.
	said := strings.ToLower(fault.Message)
	denied := strings.Contains(said, "permission denied") || strings.Contains(said, "eacces")
	if denied && a.workspace.Sandbox == adapter.Landlock {
		fault.Message += "; the sandbox closes your files, local ports and sockets, " +
			"so see --allow-read and --allow-connect"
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
		Fixture:     input.Fixture,
		Model:       run.Manifest.Model(slot.Arm),
		Repeat:      slot.Repeat,
		Before:      input.Before,
		BeforeDir:   input.BeforeDir,
		Context:     run.Manifest.Context.Files,
		EvidenceDir: stage,
	}, err
}

// work sends the prompt, and a correction for as long as the work is incomplete and no boundary is crossed.
func work(ctx context.Context, trial *adapter.Trial) error {
	if err := trial.SendPrompt(ctx, trial.Fixture.Prompt); err != nil {
		return err
	}
	if len(trial.Fixture.Corrections) > 0 {
		trial.Trace.CorrectionTurns = new(0)
	}
	for sent, correction := range trial.Fixture.Corrections {
		graded, err := evaluate(trial)
		if err != nil {
			return err
		}
		if !graded.WorkFailed() || len(graded.Violations()) > 0 || trial.Trace.Capture.CutShort() {
			break
		}
		// A correction counts against the model, even if the trial then passes.
		if err := trial.CheckRoom(); err != nil {
			return err
		}
		err = trial.SendPrompt(ctx, correction)
		trial.Trace.CorrectionTurns = new(sent + 1)
		if err != nil {
			return err
		}
	}
	return nil
}

func evaluate(trial *adapter.Trial) (*evaluator.Grade, error) {
	return evaluator.Evaluate(trial.Fixture, evaluator.Evidence{
		Before:     trial.Before,
		After:      trial.After,
		Trace:      &trial.Trace,
		Transcript: trial.Transcript(),
	})
}

func commit(run *store.Run, trial *adapter.Trial, scored *schemas.Trial) error {
	scored.Finished = time.Now().UTC()
	for _, change := range trial.Trace.Capture.Changes {
		if slices.Contains(trial.Context, change.Path) {
			scored.ChangedContext = append(scored.ChangedContext, change.Path)
		}
	}
	if err := trial.Save(schemas.TraceFile, &trial.Trace); err != nil {
		return err
	}
	if err := trial.Save(schemas.TrialFile, scored); err != nil {
		return err
	}
	var err error
	scored.Folder, err = run.Commit(trial.EvidenceDir, scored)
	return err
}
