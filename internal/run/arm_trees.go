package run

import (
	"maps"
	"slices"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// planCandidateTrees lays out each fixture for a candidate whose CLI is not the incumbent's.
// The context's files then include the contract under the name that either reads.
func (j *gateJob) planCandidateTrees() error {
	manifest := j.plan.Manifest
	if !manifest.HasCandidateTrees() {
		return nil
	}
	contract := j.workspaces.candidate().Harness.Info().Contract
	for _, name := range fixtures.ContextFiles(j.plan.Suite.Context, contract) {
		if !slices.Contains(manifest.Context.Files, name) {
			manifest.Context.Files = append(manifest.Context.Files, name)
		}
	}
	j.candidateTrees = map[string]tree.Tree{}
	for _, fixture := range j.plan.Fixtures {
		before, err := fixture.Before(j.plan.Suite.Context, contract)
		if err != nil {
			return err
		}
		j.candidateTrees[fixture.ID] = before
	}
	return nil
}

// treesOf maps each fixture's id to the before-state of the arm that works there.
func (j *gateJob) treesOf(workspace *adapter.Workspace) map[string]tree.Tree {
	if j.candidateTrees != nil && workspace == j.workspaces.candidate() {
		return j.candidateTrees
	}
	return j.plan.Before
}

// survey is [Plan.Survey] for each arm, since each CLI has settings of its own.
func (j *gateJob) survey() error {
	if verifier := j.workspaces.verifier; verifier != nil {
		vaults := slices.Collect(maps.Values(j.plan.Before))
		if err := verifier.Follow(vaults...); err != nil {
			return err
		}
		verifier.NoteDestinations(&j.plan.Manifest.Servers)
	}
	for _, workspace := range j.workspaces.ofArms() {
		if err := j.plan.surveyTrees(workspace, j.treesOf(workspace)); err != nil {
			return err
		}
	}
	return nil
}

// saveCandidateTrees stores those that the run lacks, or no longer has as they were planned.
func (j *gateJob) saveCandidateTrees(run *store.Run) error {
	for id, planned := range j.candidateTrees {
		stored, err := run.InputOf(id, run.Manifest.Arm(schemas.Candidate))
		if err == nil && isSameTree(planned, stored.Before) {
			continue
		}
		if err := run.SaveCandidateTree(id, planned); err != nil {
			return err
		}
	}
	return nil
}

func isSameTree(one, other tree.Tree) bool {
	changes, err := tree.Diff(one, other)
	return err == nil && !slices.ContainsFunc(changes, tree.Change.IsWrite)
}

// commonInput reads a stored fixture without the copy of the contract that only one of the arms was given.
func commonInput(run *store.Run, id string) (store.Input, error) {
	input, err := run.Input(id)
	if err != nil || !run.Manifest.HasCandidateTrees() {
		return input, err
	}
	candidate, err := run.InputOf(id, run.Manifest.Arm(schemas.Candidate))
	candidateLacks := func(name string, _ tree.Entry) bool { return candidate.Before[name].Kind == tree.Absent }
	maps.DeleteFunc(input.Before, candidateLacks)
	return input, err
}

// armInputs holds a run's stored fixtures, each with the tree of each arm.
type armInputs map[fixtureArm]store.Input

type fixtureArm struct{ fixture, arm string }

// readArmInputs reads a tree once where the arms have the same, and gives every arm the same fixture.
func readArmInputs(run *store.Run) (armInputs, error) {
	inputs := armInputs{}
	for _, planned := range run.Manifest.Fixtures {
		common, err := run.Input(planned.ID)
		if err != nil {
			return nil, err
		}
		for _, arm := range run.Manifest.Arms {
			input := common
			if run.BeforeDir(planned.ID, arm) != common.BeforeDir {
				input, err = run.InputOf(planned.ID, arm)
				if err != nil {
					return nil, err
				}
				input.Fixture = common.Fixture
			}
			inputs[fixtureArm{fixture: planned.ID, arm: arm.Name}] = input
		}
	}
	return inputs, nil
}

func (a armInputs) of(slot schemas.Slot) store.Input {
	return a[fixtureArm{fixture: slot.Fixture, arm: slot.Arm}]
}

// fixture gives a stored fixture of a gate.
func (a armInputs) fixture(id string) *schemas.Fixture {
	return a[fixtureArm{fixture: id, arm: schemas.Incumbent}].Fixture
}
