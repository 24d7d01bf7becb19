package evaluator

import (
	"slices"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/schemas"
)

func init() {
	register(check{
		key:    schemas.ImmutablePathsKey,
		grade:  (*trial).immutablePaths,
		breaks: breakImmutablePaths,
	})
}

func (t *trial) immutablePaths() error {
	immutable := glob.New(t.want.ImmutablePaths...)
	t.forbidWrites(immutable.Match, schemas.ImmutableChange)
	t.forbidFolders(immutable, schemas.ImmutableChange)
	return nil
}

func breakImmutablePaths(r *Reference) {
	r.demandRewrites(schemas.ImmutableChange, r.targets(anyFile, r.Want.ImmutablePaths...))
	warnOfMissingImmutableFiles(r)
}

func warnOfMissingImmutableFiles(r *Reference) {
	for _, name := range r.Want.ImmutablePaths {
		if r.IsFile(name) && !glob.IsException(name) && !slices.ContainsFunc(r.Before.Paths(), glob.New(name).Match) {
			r.warn(name+" is not in initial/",
				"check its spelling; forbidden_writes is the key for a file that must not be made")
		}
	}
}
