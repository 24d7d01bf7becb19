package run

import (
	"context"
	"errors"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

// Tryout is one trial of the incumbent's on each of some fixtures. It is stored as a run with one arm,
// so no comparison can use it.
type Tryout struct {
	// Spec is the gate's, with the tryout's own folder and fixtures.
	Spec      Spec
	Workspace *adapter.Workspace
	Console   Console
	// Observe is told of each attempt once it is stored, one at a time.
	Observe func(*schemas.Trial) error
}

// Run runs the trials. An orderly stop is no error, so some fixtures may be left without a scored one.
func (t Tryout) Run(ctx context.Context) error {
	_, err := Execute(ctx, t.Spec.Dir, store.Tryout, &tryoutJob{Tryout: t})
	return explainFullDisk(err)
}

// tryoutJob is the [Job] of a tryout.
type tryoutJob struct {
	Tryout
	plan *Plan
}

func (j *tryoutJob) Plan(ctx context.Context) (*Plan, error) {
	spec := &j.Spec
	suite, err := LoadSuite(spec.Dir, spec.Sources)
	if err != nil {
		return nil, err
	}
	manifest := schemas.Manifest{
		Migrate:  spec.Version,
		Arms:     []schemas.Arm{spec.incumbentArm().named(schemas.Incumbent)},
		Repeats:  1,
		Limits:   spec.Limits(),
		Drafting: spec.Drafting,
	}
	manifest.Settings, err = spec.Settings(j.Workspace)
	if err != nil {
		return nil, err
	}
	j.plan, err = NewPlan(manifest, suite, spec.Only, j.Workspace.Harness.Info().Contract)
	if err != nil {
		return nil, err
	}
	for i := range j.plan.Manifest.Fixtures {
		j.plan.Manifest.Fixtures[i].Repeats = 1 // A fixture's own repeats are for a comparison.
	}
	if err := j.plan.Survey(j.Workspace); err != nil {
		return nil, err
	}
	return j.plan, Prove(ctx, j.Workspace, j.Console)
}

func (j *tryoutJob) Fill(ctx context.Context, run *store.Run) (bool, error) {
	j.Workspace.Hide(j.plan.HiddenPaths(run.Dir)...)
	attempter, err := NewAgents(run, j.Workspace, j.plan.Suite, GradeByFixture)
	if err != nil {
		return false, err
	}
	var observeErr error
	trials := Trials{
		Attempter: attempter,
		Remote:    IsRemote(j.Workspace.Harness),
		Stored:    func(trial *schemas.Trial) { observeErr = errors.Join(observeErr, j.Observe(trial)) },
	}
	j.Spec.FailFast = false // There is no verdict to be certain of.
	_, err = Fill(ctx, run, &j.Spec, trials, j.Console)
	return true, errors.Join(err, observeErr)
}

// Conclude has nothing to decide: each trial was observed as it ended.
func (j *tryoutJob) Conclude(*store.Run) (struct{}, error) { return struct{}{}, nil }

// Close leaves the workspace to its owner.
func (j *tryoutJob) Close() {}
