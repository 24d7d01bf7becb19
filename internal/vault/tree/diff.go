package tree

import (
	"maps"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Change is a path whose entry differs between two trees.
type Change struct {
	Path          string
	Before, After Entry
}

// Existed reports whether something other than a folder stood there before.
func (c Change) Existed() bool { return c.Before.Kind != Absent && c.Before.Kind != Folder }

// Exists reports whether something other than a folder stands there now.
func (c Change) Exists() bool { return c.After.Kind != Absent && c.After.Kind != Folder }

// IsWrite reports whether the change counts: a folder alone, or litter, does not.
func (c Change) IsWrite() bool { return (c.Existed() || c.Exists()) && !IsLitter(c.Path) }

// batchSize is how many paths one goroutine compares.
const batchSize = 256

// Diff lists every difference in path order, folders and litter included.
func Diff(before, after Tree) ([]Change, error) {
	changes, err := changedOrRemoved(before, after)
	if err != nil {
		return nil, err
	}
	for name, now := range after {
		if now.Kind != Absent && before[name].Kind == Absent {
			changes = append(changes, Change{Path: name, After: now})
		}
	}
	SortChanges(changes)
	return changes, nil
}

// SortChanges puts changes in path order.
func SortChanges(changes []Change) {
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
}

func changedOrRemoved(before, after Tree) ([]Change, error) {
	// In path order one folder's files are read together, which is quicker.
	names := slices.AppendSeq(make([]string, 0, len(before)), maps.Keys(before))
	slices.Sort(names)
	batches := slices.Collect(slices.Chunk(names, batchSize))

	found := make([][]Change, len(batches))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, batch := range batches {
		group.Go(func() (err error) {
			found[i], err = diffBatch(before, after, batch)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(found...), nil
}

func diffBatch(before, after Tree, names []string) ([]Change, error) {
	var c comparer
	defer c.close()
	var changes []Change
	for _, name := range names {
		was, now := before[name], after[name]
		if was.Kind == Absent {
			continue
		}
		same, err := c.unchanged(was, now)
		if err != nil {
			return nil, err
		}
		if !same {
			changes = append(changes, Change{Path: name, Before: was, After: now})
		}
	}
	return changes, nil
}
