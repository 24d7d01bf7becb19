package run

import (
	"context"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/schemas"
)

// This file has what a gate needs when its suite is yet to be drafted.

// CheckArms finds a mistake in any candidate's gate before a suite is drafted, and paid for.
// Unless it is for a dry run, it also proves each arm's set-up.
func CheckArms(ctx context.Context, specs []*Spec, console Console, dryRun bool) error {
	jobs, err := newRivalJobs("", specs, console)
	if err != nil {
		return err
	}
	defer jobs.close()
	for _, job := range jobs {
		if err := job.spec.refuseIdenticalArms(); err != nil {
			return err
		}
		if err := job.workspaces.open(job.spec); err != nil {
			return err
		}
		job.spec.hasRivals = false // Each is previewed alone, with no folder for them all.
		if dryRun {
			continue
		}
		if err := job.workspaces.prove(ctx, console); err != nil {
			return err
		}
	}
	return nil
}

// TakeSuite gives a spec the suite that was drafted for another, with what that cost.
func (s *Spec) TakeSuite(drafted *Spec) {
	s.Sources = drafted.Sources
	s.Hidden = drafted.Hidden
	s.Drafting = drafted.Drafting
	s.Tryouts = drafted.Tryouts
}

// IncumbentWorkspace prepares the place where the incumbent works before a gate.
func (s *Spec) IncumbentWorkspace() (*adapter.Workspace, error) {
	var all workspaces
	defer all.close()
	if err := all.open(s); err != nil {
		return nil, err
	}
	own := all.ofArm[schemas.Incumbent]
	delete(all.all, s.resolved(s.incumbentArm()).OwnSettings)
	own.Hide(s.Hidden...)
	return own, nil
}
