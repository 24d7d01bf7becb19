package run

import (
	"context"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/evaluator"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Grader scores what an agent did. A fault is one that grading met, as from a verifier's API.
// An error means that nothing can be stored.
type Grader func(ctx context.Context, slot schemas.Slot, trial *adapter.Trial) (*schemas.Trial, *adapter.Fault, error)

// GradeByFixture is the [Grader] that applies the expectations of the trial's fixture. It asks no questions.
func GradeByFixture(_ context.Context, slot schemas.Slot, trial *adapter.Trial) (
	*schemas.Trial, *adapter.Fault, error,
) {
	scored, err := score(slot, trial.Fixture, evidenceOf(trial))
	return scored, nil, err
}

// Ungraded records who ran a trial and what it spent, for a [Grader] that has checks of its own.
func Ungraded(slot schemas.Slot, trial *adapter.Trial) *schemas.Trial {
	var noFindings evaluator.Grade
	return noFindings.Trial(slot, &trial.Trace)
}

// score grades a trial for a run, and notes the questions that its grade leaves out.
func score(slot schemas.Slot, fixture *schemas.Fixture, evidence evaluator.Evidence) (*schemas.Trial, error) {
	graded, err := evaluator.Evaluate(fixture, evidence)
	if err != nil {
		return nil, err
	}
	scored := graded.Trial(slot, evidence.Trace)
	scored.Unasked, err = evaluator.Unasked(fixture, evidence)
	return scored, err
}

// scoreAgain is score for a stored trial, from which it keeps what is no part of the grade.
func scoreAgain(stored *schemas.Trial, fixture *schemas.Fixture, evidence evaluator.Evidence) (*schemas.Trial, error) {
	trial, err := score(stored.Slot, fixture, evidence)
	if err != nil {
		return nil, err
	}
	trial.Finished = stored.Finished
	trial.Folder = stored.Folder
	trial.ChangedContext = stored.ChangedContext
	trial.Interrupted = stored.Interrupted
	trial.LogHash = stored.LogHash
	trial.CaptureHash = stored.CaptureHash
	trial.ServedModels = stored.ServedModels
	trial.Verification = stored.Verification
	return trial, nil
}

func evidenceOf(trial *adapter.Trial) evaluator.Evidence {
	return evaluator.Evidence{
		Before:     trial.Before,
		After:      trial.After,
		Trace:      &trial.Trace,
		Transcript: trial.Transcript(),
	}
}

func storedEvidence(run *store.Run, trial *schemas.Trial, before tree.Tree) (evaluator.Evidence, error) {
	stored, err := run.Evidence(trial, before)
	return evaluator.Evidence{
		Before:     before,
		After:      stored.After,
		Trace:      stored.Trace,
		Transcript: stored.Transcript,
		Answers:    trial.Answers(),
	}, err
}
