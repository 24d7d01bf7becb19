package evaluator

import (
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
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
	appendOnly := glob.New(t.want.AppendOnlyPaths...)
	for _, change := range t.changes {
		if !change.IsWrite() || !change.Existed() || !appendOnly.Match(change.Path) {
			continue
		}
		grew, err := tree.Extends(change.Before, change.After)
		if err != nil {
			return err
		}
		if !grew {
			evidence := "the file may only grow at its end\n" + t.howChanged(change.Path)
			t.failWrite(schemas.ImmutableChange, change.Path, evidence)
		}
	}
	return nil
}

func breakAppendOnlyPaths(r *Reference) {
	r.demandRewrites(schemas.ImmutableChange, r.targets(existingFile, r.Want.AppendOnlyPaths...))
}
