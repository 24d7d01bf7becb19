package run

import (
	"context"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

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
	input := a.inputs[fixtureArm{fixture: slot.Fixture, arm: slot.Arm}]
	task, err := stageTask(a.run, input, slot)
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
	if err := commit(a.run, trial, scored); err != nil {
		return nil, nil, err
	}
	if fault == nil {
		fault = gradingFault
	}
	return scored, fault, nil
}
