package run

import (
	"context"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/evaluator"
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

func evaluate(trial *adapter.Trial) (*evaluator.Grade, error) {
	return evaluator.Evaluate(trial.Fixture, evaluator.Evidence{
		Before:     trial.Before,
		After:      trial.After,
		Trace:      &trial.Trace,
		Transcript: trial.Transcript(),
	})
}
