package run

import (
	"context"
	"fmt"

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
	inputs           armInputs
}

// NewAgents attempts a slot by starting an agent on the inputs that the run has stored.
func NewAgents(run *store.Run, workspace *adapter.Workspace, suite *fixtures.Suite, grade Grader) (Attempter, error) {
	workspaces := map[string]*adapter.Workspace{}
	for _, arm := range run.Manifest.Arms {
		workspaces[arm.Name] = workspace
	}
	return newArmAgents(run, workspaces, suite, grade)
}

// armAgents is the [Attempter] that hands each slot to the agents of its arm.
type armAgents map[string]*agents

func newArmAgents(
	run *store.Run, workspaces map[string]*adapter.Workspace, suite *fixtures.Suite, grade Grader,
) (armAgents, error) {
	inputs, err := readArmInputs(run)
	if err != nil {
		return nil, err
	}
	all := armAgents{}
	for arm, workspace := range workspaces {
		a := &agents{run: run, workspace: workspace, grade: grade, inputs: inputs}
		a.outcomes, a.events = suite.Vocabulary()
		all[arm] = a
	}
	return all, nil
}

func (a armAgents) Attempt(
	ctx context.Context, slot schemas.Slot, retry Retry,
) (*schemas.Trial, *adapter.Fault, error) {
	if a[slot.Arm] == nil {
		return nil, nil, fmt.Errorf("the %s's trials are stored ones, so no more can be run", slot.Arm)
	}
	return a[slot.Arm].Attempt(ctx, slot, retry)
}

// Attempt runs, grades and stores one trial.
func (a *agents) Attempt(ctx context.Context, slot schemas.Slot, retry Retry) (*schemas.Trial, *adapter.Fault, error) {
	task, err := stageTask(a.run, a.inputs.of(slot), slot)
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
