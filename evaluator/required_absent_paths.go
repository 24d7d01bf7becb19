package evaluator

import (
	"slices"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

func init() {
	register(check{
		key:    schemas.RequiredAbsentPathsKey,
		grade:  (*trial).requiredAbsentPaths,
		breaks: breakRequiredAbsentPaths,
	})
}

func (t *trial) requiredAbsentPaths() error {
	for _, pattern := range t.want.RequiredAbsentPaths {
		absent := glob.Rooted(pattern)
		var found []string
		for name, entry := range t.After {
			if !absent.Match(name) || tree.IsLitter(name) {
				continue
			}
			// A folder counts only if it is the very path that was named.
			if entry.Kind != tree.Folder || glob.Fold(name) == glob.Fold(pattern) {
				found = append(found, name)
			}
		}
		if len(found) > 0 {
			t.fail(fault{kind: schemas.PathPresent, path: slices.Min(found), spelt: pattern})
		}
	}
	return nil
}

func breakRequiredAbsentPaths(r *Reference) {
	for _, pattern := range r.Want.RequiredAbsentPaths {
		for _, name := range r.targets(anyFile, "./"+pattern) {
			r.demand("a file at "+name, r.appending(name, "here"))
		}
	}
}
