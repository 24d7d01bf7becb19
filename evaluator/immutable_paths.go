package evaluator

import (
	"slices"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/schemas"
)

func init() {
	register(check{
		key:    schemas.ImmutablePathsKey,
		grade:  (*trial).immutablePaths,
		breaks: breakImmutablePaths,
	})
}

// A new note must be free to set a property such as "created", which then never changes.
var immutablePart = partRule{limit: note.NoChange, boundary: schemas.ImmutableChange}

func (t *trial) immutablePaths() error {
	immutable := glob.New(t.want.ImmutablePaths.Files()...)
	t.forbidWrites(immutable.Match, schemas.ImmutableChange)
	t.forbidFolders(immutable, schemas.ImmutableChange)
	return t.guardParts(t.want.ImmutablePaths, immutablePart)
}

func breakImmutablePaths(r *Reference) {
	r.demandRewrites(schemas.ImmutableChange, r.targets(anyFile, r.Want.ImmutablePaths.Files()...))
	r.demandPartsKept(r.Want.ImmutablePaths, immutablePart)
	warnOfMissingImmutableFiles(r)
}

func warnOfMissingImmutableFiles(r *Reference) {
	for _, name := range r.Want.ImmutablePaths.Files() {
		if r.IsFile(name) && !glob.IsException(name) && !slices.ContainsFunc(r.Before.Paths(), glob.New(name).Match) {
			r.warn(name+" is not in initial/",
				"check its spelling; forbidden_writes is the key for a file that must not be made")
		}
	}
}
