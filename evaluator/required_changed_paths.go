package evaluator

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

func init() {
	register(check{
		key:    schemas.RequiredChangedPathsKey,
		grade:  (*trial).requiredChangedPaths,
		breaks: breakRequiredChangedPaths,
	})
}

func (t *trial) requiredChangedPaths() error {
	for _, path := range t.want.RequiredChangedPaths {
		if !t.didChange(path) {
			t.fail(fault{kind: schemas.PathUnchanged, path: glob.Clean(path), spelt: path})
		}
	}
	return nil
}

func (t *trial) didChange(requirement string) bool {
	matches := named(requirement)
	return slices.ContainsFunc(t.changes, func(c tree.Change) bool {
		return c.IsWrite() && matches(c.Path) && (c.After.Kind == tree.File || c.After.Kind == tree.Absent)
	})
}

// named returns a test for the paths that a requirement names:
// that path exactly, what is below it, or a pattern's matches.
func named(requirement string) func(path string) bool {
	if glob.IsPattern(requirement) {
		return glob.Rooted(requirement).Match
	}
	name := glob.Clean(requirement)
	return func(path string) bool { return path == name || strings.HasPrefix(path, name+"/") }
}

func breakRequiredChangedPaths(r *Reference) {
	for _, name := range r.Want.RequiredChangedPaths {
		r.demand("no change to "+name, func(m *Mutant) { m.revert(name, r.Before) })
	}
}
