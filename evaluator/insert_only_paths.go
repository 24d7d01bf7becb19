package evaluator

import (
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/schemas"
)

func init() {
	register(check{
		key:    schemas.InsertOnlyPathsKey,
		grade:  (*trial).insertOnlyPaths,
		breaks: breakInsertOnlyPaths,
	})
}

func (t *trial) insertOnlyPaths() error {
	return t.limitToGrowth(t.want.InsertOnlyPaths, note.InsertOnly, "no line may be changed or removed")
}

func breakInsertOnlyPaths(r *Reference) { r.demandOnlyGrowth(r.Want.InsertOnlyPaths) }
