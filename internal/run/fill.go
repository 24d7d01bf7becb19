package run

import (
	"context"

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
	r := &runner{
		pace:        spec.Pace,
		attempter:   trials.Attempter,
		run:         run,
		remote:      trials.Remote,
		limitRaised: spec.limitRaised,
		critical:    map[string][]*schemas.Trial{},
	}
	if err := r.countEarlier(stored); err != nil {
		return nil, err
	}
	open := pending(run.Manifest, stored)
	if err := console.announceTrials(run, stored, len(open)); err != nil {
		return nil, err
	}
	progress := report.StartProgress(console.Messages)
	r.observe = func(trial *schemas.Trial, final bool) {
		trials.Stored(trial)
		progress.Observe(trial, final)
	}
	var stopped *stop
	if run.Manifest.Rounds == nil {
		progress.Expect(len(open))
		stopped, err = r.fill(ctx, open)
	} else {
		stopped, err = r.fillRounds(ctx, progress)
	}
	progress.Close()
	if stopped != nil {
		console.announceStop(run.Dir, stopped)
	}
	console.Terminal().Blank()
	return r.maySpend, err
}
