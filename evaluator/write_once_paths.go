package evaluator

import (
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

func init() {
	register(check{
		key:    schemas.WriteOncePathsKey,
		grade:  (*trial).writeOncePaths,
		breaks: breakWriteOncePaths,
	})
}

func (t *trial) writeOncePaths() error {
	writeOnce := glob.New(t.want.WriteOncePaths...)
	existing := map[string]bool{}
	for name, entry := range t.Before {
		if entry.Kind != tree.Folder && writeOnce.Match(name) {
			existing[glob.Fold(name)] = true
		}
	}
	t.forbidWrites(func(name string) bool { return existing[glob.Fold(name)] }, schemas.ImmutableChange)
	return nil
}

func breakWriteOncePaths(r *Reference) {
	r.demandRewrites(schemas.ImmutableChange, r.targets(existingFile, r.Want.WriteOncePaths...))
}
