package evaluator

import (
	"slices"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

func init() {
	register(check{
		key:    schemas.RequiredExistingPathsKey,
		grade:  (*trial).requiredExistingPaths,
		breaks: breakRequiredExistingPaths,
	})
}

func (t *trial) requiredExistingPaths() error {
	for _, required := range t.want.RequiredExistingPaths {
		if !t.exists(required) {
			t.fail(fault{kind: schemas.PathMissing, path: glob.Clean(required), spelt: required})
		}
	}
	return nil
}

func (t *trial) exists(requirement string) bool {
	if t.isPresent(glob.Clean(requirement)) {
		return true
	}
	if !glob.IsPattern(requirement) {
		return false
	}
	pattern := glob.Rooted(requirement)
	return slices.ContainsFunc(t.After.Paths(), func(name string) bool { return pattern.Match(name) && t.isPresent(name) })
}

// isPresent does not take a link or a pipe that the agent put in a note's place for that note.
func (t *trial) isPresent(name string) bool {
	kind := t.After[name].Kind
	if kind == tree.Link {
		return t.Before[name].Kind == tree.Link
	}
	return kind == tree.File || kind == tree.Folder
}

func breakRequiredExistingPaths(r *Reference) {
	for _, name := range r.Want.RequiredExistingPaths {
		r.demand("the lack of "+name, func(m *Mutant) { m.revert(name, nil) })
	}
}
