// Package tree lists folders and compares them by their bytes. It never follows
// a link, and never takes a file's size and time as proof that it is unchanged.
// It does not judge a change, nor show one to people.
package tree

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/vaultgate/migrate/schemas"
)

// Tree maps slash-separated paths, with composed accents, to entries.
type Tree map[string]Entry

// With returns t with over laid on top.
func (t Tree) With(over Tree) Tree {
	merged := make(Tree, len(t)+len(over))
	maps.Copy(merged, t)
	maps.Copy(merged, over)
	return merged
}

// Apply rebuilds a resulting tree from t and the recorded changes, whose files lie in dir.
func (t Tree) Apply(changes []schemas.Change, dir string) Tree {
	after := t.With(nil)
	for _, change := range changes {
		kind := kindNamed(change.Now)
		if kind == Absent {
			delete(after, change.Path)
		} else {
			after[change.Path] = Entry{Kind: kind, Target: change.Target, source: Dir(dir), name: change.Path}
		}
	}
	return after
}

// Paths lists the entries that are not folders, in order.
func (t Tree) Paths() []string {
	paths := make([]string, 0, len(t))
	for name, entry := range t {
		if entry.Kind != Folder {
			paths = append(paths, name)
		}
	}
	slices.Sort(paths)
	return paths
}

// Links maps each link to its text.
func (t Tree) Links() map[string]string {
	links := map[string]string{}
	for name, entry := range t {
		if entry.Kind == Link {
			links[name] = entry.Target
		}
	}
	return links
}

// Hash identifies the tree's paths and bytes. Litter does not count.
func (t Tree) Hash() (string, error) {
	all := sha256.New()
	for _, name := range slices.DeleteFunc(t.Paths(), IsLitter) {
		entry := t[name]
		sum, err := entry.Sum()
		if err != nil {
			return "", err
		}
		fmt.Fprintf(all, "%q %s %q %x\n", name, entry.Kind, entry.Target, sum)
	}
	return fmt.Sprintf("%x", all.Sum(nil)), nil
}
