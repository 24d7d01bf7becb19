// Package run holds a run's life: it is planned, locked, filled with trials and concluded. [Execute] takes
// those steps in order, and a resume takes them again with a [Spec] from the run's manifest. A stored run can
// also be merged, amended and graded again.
//
// Capturing a trial is the adapter's job, grading it and giving the verdict the evaluator's, and the layout
// on disk the store's. Reading flags is the command's.
package run

import (
	"context"

	"github.com/vaultgate/migrate/internal/run/store"
)

// Job is what differs between a gate, an A/B run and an import. T is its conclusion.
type Job[T any] interface {
	// Plan finds out all that can be known before anything is written or spent. A nil plan keeps the run's own.
	Plan(ctx context.Context) (*Plan, error)
	// Fill adds trials to the locked run. Started says that it may have stored some, even if it then failed.
	Fill(ctx context.Context, run *store.Run) (started bool, err error)
	// Conclude decides the run, and brings up to date what follows from the verdict.
	Conclude(run *store.Run) (T, error)
	// Close removes what Plan set up, however far that got.
	Close()
}

// Execute takes the run in dir through its life, whether it is new or resumed.
func Execute[T any](ctx context.Context, dir string, kind store.Kind, job Job[T]) (T, error) {
	var none T
	defer job.Close()
	plan, err := job.Plan(ctx)
	if err != nil {
		return none, err
	}
	run, err := kind.Acquire(dir)
	if err != nil {
		return none, err
	}
	defer run.Release()
	if plan != nil {
		if err := plan.begin(run); err != nil {
			return none, err
		}
	}
	started, err := job.Fill(ctx, run)
	if err != nil {
		if started {
			// The saved reports must not be stale. What stopped the run may stop this too, and is the error to show.
			_, _ = job.Conclude(run)
		}
		return none, err
	}
	return job.Conclude(run)
}

// Amend changes a stored run under its lock, and concludes it again.
func Amend[T any](
	dir string, kind store.Kind, change func(*store.Run) error, conclude func(*store.Run) (T, error),
) (T, error) {
	var none T
	run, err := kind.Edit(dir)
	if err != nil {
		return none, err
	}
	defer run.Release()
	if err := change(run); err != nil {
		return none, err
	}
	return conclude(run)
}
