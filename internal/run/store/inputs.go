package store

import (
	"path/filepath"

	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

const candidateTree = "before-candidate"

// Input is a fixture as a run keeps it, with the tree that its trials start from.
type Input struct {
	Fixture   *schemas.Fixture
	Before    tree.Tree
	BeforeDir string
}

// SaveInput stores a fixture, so that the run can be graded and shown without its suite.
func (r *Run) SaveInput(fixture *schemas.Fixture, before tree.Tree) error {
	dir := r.path(fixturesDir, fixture.ID)
	if err := tree.Remove(dir); err != nil {
		return err
	}
	if err := before.Write(filepath.Join(dir, "before")); err != nil {
		return err
	}
	return WriteDocument(filepath.Join(dir, "fixture.json"), fixture)
}

// SaveTreated stores the tree that a saved fixture's trials start from when they have the rule.
func (r *Run) SaveTreated(id string, before tree.Tree) error {
	return before.Write(r.path(fixturesDir, id, "treated"))
}

// SaveCandidateTree stores the tree that a saved fixture's candidate starts from, where it has its own.
func (r *Run) SaveCandidateTree(id string, before tree.Tree) error {
	dir := r.path(fixturesDir, id, candidateTree)
	if err := tree.Remove(dir); err != nil {
		return err
	}
	return before.Write(dir)
}

// CopyInput brings a fixture of a gate over from another run, with the tree of each arm.
func (r *Run) CopyInput(from *Run, id string) error {
	input, err := from.Input(id)
	if err != nil {
		return err
	}
	if err := r.SaveInput(input.Fixture, input.Before); err != nil {
		return err
	}
	if !from.Manifest.HasCandidateTrees() {
		return nil
	}
	input, err = from.InputOf(id, from.Manifest.Arm(schemas.Candidate))
	if err != nil {
		return err
	}
	return r.SaveCandidateTree(id, input.Before)
}

// InputFor reads the fixture of a slot, with the tree that its arm starts from.
func (r *Run) InputFor(slot schemas.Slot) (Input, error) {
	return r.InputOf(slot.Fixture, r.Manifest.Arm(slot.Arm))
}

// Input reads a stored fixture. In a gate its tree is the incumbent's.
func (r *Run) Input(id string) (Input, error) { return r.InputOf(id, schemas.Arm{}) }

// InputOf is Input with one arm's own before-state.
func (r *Run) InputOf(id string, arm schemas.Arm) (Input, error) {
	input := Input{Fixture: &schemas.Fixture{}, BeforeDir: r.BeforeDir(id, arm)}
	if err := schemas.ReadFile(r.path(fixturesDir, id, "fixture.json"), input.Fixture); err != nil {
		return input, err
	}
	var err error
	input.Before, err = tree.Read(tree.Dir(input.BeforeDir))
	return input, err
}

// BeforeDir is the folder of the tree that an arm starts a fixture from.
func (r *Run) BeforeDir(id string, arm schemas.Arm) string {
	switch {
	case arm.Treated:
		return r.path(fixturesDir, id, "treated")
	case arm.Name == schemas.Candidate && r.Manifest.HasCandidateTrees():
		return r.path(fixturesDir, id, candidateTree)
	}
	return r.path(fixturesDir, id, "before")
}
