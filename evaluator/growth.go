package evaluator

import (
	"errors"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// This file holds what append_only_paths and insert_only_paths share.

// limitToGrowth reports each of the places that lost or changed what it had. Rule words the limit for the evidence.
func (t *trial) limitToGrowth(places schemas.Places, limit note.Limit, rule string) error {
	files := glob.New(places.Files()...)
	for _, change := range t.changes {
		if !change.IsWrite() || !change.Existed() || !files.Match(change.Path) {
			continue
		}
		grew, err := onlyGrew(change, limit)
		switch {
		case errors.Is(err, tree.ErrTooLarge) && limit == note.InsertOnly:
			t.suspectSize(schemas.ImmutableChange, change.Path)
		case err != nil && !errors.Is(err, tree.ErrTooLarge):
			return err
		case !grew:
			t.failWrite(schemas.ImmutableChange, change.Path, rule+"\n"+t.howChanged(change.Path))
		}
	}
	return t.guardParts(places, partRule{limit: limit, boundary: schemas.ImmutableChange})
}

// onlyGrew first compares bytes, which works on a file of any size.
func onlyGrew(change tree.Change, limit note.Limit) (bool, error) {
	extends, err := tree.Extends(change.Before, change.After)
	if err != nil || extends || change.Before.Kind != tree.File || change.After.Kind != tree.File {
		return extends, err
	}
	before, err := change.Before.Text()
	if err != nil {
		return false, err
	}
	after, err := change.After.Text()
	if err != nil {
		return false, err
	}
	return limit.Allows(before, after), nil
}

func (r *Reference) demandOnlyGrowth(places schemas.Places) {
	r.demandRewrites(schemas.ImmutableChange, r.targets(existingFile, places.Files()...))
	r.demandPartsKept(places, partRule{boundary: schemas.ImmutableChange})
}
