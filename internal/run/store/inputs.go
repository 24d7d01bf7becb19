package store

import (
	"path/filepath"

	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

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

// Input reads a stored fixture.
func (r *Run) Input(id string) (Input, error) { return r.InputOf(id, schemas.Arm{}) }

// InputOf is Input with one arm's own before-state.
func (r *Run) InputOf(id string, arm schemas.Arm) (Input, error) {
	input := Input{Fixture: &schemas.Fixture{}, BeforeDir: r.path(fixturesDir, id, "before")}
	if arm.Treated {
		input.BeforeDir = r.path(fixturesDir, id, "treated")
	}
	if err := schemas.ReadFile(r.path(fixturesDir, id, "fixture.json"), input.Fixture); err != nil {
		return input, err
	}
	var err error
	input.Before, err = tree.Read(tree.Dir(input.BeforeDir))
	return input, err
}
