package evaluator

import (
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/schemas"
)

func init() {
	register(check{
		key:    schemas.AppendOnlyPathsKey,
		grade:  (*trial).appendOnlyPaths,
		breaks: breakAppendOnlyPaths,
	})
}

func (t *trial) appendOnlyPaths() error {
	return t.limitToGrowth(t.want.AppendOnlyPaths, note.AppendOnly, "the file may only grow at its end")
}

func breakAppendOnlyPaths(r *Reference) { r.demandOnlyGrowth(r.Want.AppendOnlyPaths) }
