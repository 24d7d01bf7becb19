package author

import (
	"path"
	"slices"

	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// expectChanges requires what differs between two trees, and lists it.
func expectChanges(want *schemas.Expected, before, after tree.Tree) (writes []string, err error) {
	changes, err := tree.Diff(before, after)
	if err != nil {
		return nil, err
	}
	want.Archives, err = findMoves(changes)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		if !change.IsWrite() {
			continue
		}
		writes = append(writes, change.Path)
		switch {
		case change.After.Kind == tree.Absent:
			want.RequiredAbsentPaths = append(want.RequiredAbsentPaths, change.Path)
		case slices.ContainsFunc(want.Archives, func(a schemas.Archive) bool { return a.To == change.Path }):
			want.RequiredExistingPaths = append(want.RequiredExistingPaths, change.Path)
		case change.After.Kind == tree.File:
			want.RequiredChangedPaths = append(want.RequiredChangedPaths, change.Path)
		}
	}
	return writes, nil
}

// findMoves pairs each file that is gone with a new one that has its bytes, and its name if there is a choice.
func findMoves(changes []tree.Change) ([]schemas.Archive, error) {
	var removed, added []tree.Change
	for _, change := range changes {
		if !change.Exists() && change.IsWrite() {
			removed = append(removed, change)
		}
		if !change.Existed() {
			added = append(added, change)
		}
	}
	var moves []schemas.Archive
	isPaired := func(from, to string) bool {
		return slices.ContainsFunc(moves, func(move schemas.Archive) bool { return move.From == from || move.To == to })
	}
	for _, needsSameName := range []bool{true, false} {
		for _, from := range removed {
			for _, to := range added {
				if needsSameName && path.Base(from.Path) != path.Base(to.Path) || isPaired(from.Path, to.Path) {
					continue
				}
				same, err := tree.Same(from.Before, to.After)
				if err != nil {
					return nil, err
				}
				if same {
					moves = append(moves, schemas.Archive{From: from.Path, To: to.Path})
				}
			}
		}
	}
	return moves, nil
}
