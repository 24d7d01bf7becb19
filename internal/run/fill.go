package run

import (
	"context"
	"fmt"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

// Trials is how a job's slots are filled.
type Trials struct {
	Attempter
	// Remote means that a vendor serves them.
	Remote bool
	// Stored is told of each attempt once it is stored, one at a time.
	Stored func(*schemas.Trial)
}

// MaySpend counts calls that were made beside the trials, and reports whether the run may spend more.
type MaySpend func(calls []schemas.Call) bool

// Fill runs the open slots of a locked run, and shows its progress. An orderly stop is no error.
func Fill(ctx context.Context, run *store.Run, spec *Spec, trials Trials, console Console) (MaySpend, error) {
	stored, err := run.Trials() // Only now, under the lock, is the list certain.
	if err != nil {
		return nil, err
	}
	open := pending(run.Manifest, stored)
	console.Terminal().Line(doc.Plain, fmt.Sprintf("Running %d trials into %s", len(open), run.Dir))
	progress := report.StartProgress(console.Messages, len(open))
	r := &runner{
		pace:        spec.Pace,
		attempter:   trials.Attempter,
		run:         run,
		remote:      trials.Remote,
		limitRaised: spec.limitRaised,
		observe: func(trial *schemas.Trial, final bool) {
			trials.Stored(trial)
			progress.Observe(trial, final)
		},
	}
	stopped, err := r.fill(ctx, open, stored)
	progress.Close()
	if stopped != nil {
		console.announceStop(run.Dir, stopped)
	}
	console.Terminal().Blank()
	return r.maySpend, err
}
