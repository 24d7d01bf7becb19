// Package tree lists folders and compares them by their bytes. It never follows
// a link, and never takes a file's size and time as proof that it is unchanged.
package tree

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const maxEntries = 2_000_000

// Tree maps slash-separated paths, with composed accents, to entries.
type Tree map[string]Entry

// Dir opens a folder on disk. Unlike [os.DirFS] it accepts names that are not UTF-8.
type Dir string

// Open implements [fs.FS].
func (d Dir) Open(name string) (fs.File, error) { return os.Open(d.join(name)) }

// Stat implements [fs.StatFS].
func (d Dir) Stat(name string) (fs.FileInfo, error) { return os.Stat(d.join(name)) }

// ReadDir implements [fs.ReadDirFS].
func (d Dir) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(d.join(name)) }

// ReadLink implements [fs.ReadLinkFS].
func (d Dir) ReadLink(name string) (string, error) { return os.Readlink(d.join(name)) }

// Lstat implements [fs.ReadLinkFS].
func (d Dir) Lstat(name string) (fs.FileInfo, error) { return os.Lstat(d.join(name)) }

func (d Dir) join(name string) string { return filepath.Join(string(d), name) }

// Holds reports whether a path on disk is in that folder, or would be, whatever links lead there.
func Holds(folder, path string) bool {
	inside, err := os.Stat(folder)
	above, _ := filepath.Abs(path)
	for below := ""; err == nil && above != below; below, above = above, filepath.Dir(above) {
		if resolved, err := filepath.EvalSymlinks(above); err == nil {
			above = resolved
		}
		if info, err := os.Stat(above); err == nil && os.SameFile(info, inside) {
			return true
		}
	}
	return false
}

// Read lists everything in source. File contents are read only when asked for.
func Read(source fs.FS) (Tree, error) {
	l := listing{source: source}
	if err := l.add(".", "."); err != nil {
		return nil, err
	}
	t := make(Tree, l.size) // A map that grows entry by entry takes a tenth of a large comparison.
	for _, folder := range l.folders {
		for _, item := range folder {
			t[item.key] = item.Entry
		}
	}
	return t, nil
}

type listing struct {
	source  fs.FS
	folders [][]listed
	size    int
}

type listed struct {
	key string
	Entry
}

func (l *listing) add(folder, folderKey string) error {
	items, err := fs.ReadDir(l.source, folder)
	if err != nil {
		return err
	}
	if l.size += len(items); l.size > maxEntries {
		return fmt.Errorf("%v holds more than the limit of %d files", l.source, maxEntries)
	}
	found, respelt := make([]listed, len(items)), map[string]bool{}
	for i, item := range items {
		entry := Entry{Kind: Special, source: l.source, name: join(folder, item.Name())}
		key := entry.name
		if name := spell(item.Name(), items, respelt); name != item.Name() || folder != folderKey {
			key = join(folderKey, name)
		}
		switch mode := item.Type(); {
		case mode.IsRegular():
			entry.Kind = File
		case mode.IsDir():
			entry.Kind = Folder
			err = l.add(entry.name, key)
		case mode&fs.ModeSymlink != 0:
			entry.Kind = Link
			entry.Target, err = fs.ReadLink(l.source, entry.name)
		}
		if err != nil {
			return err
		}
		found[i] = listed{key, entry}
	}
	l.folders = append(l.folders, found)
	return nil
}

// join is [path.Join] for parts that are known to be clean.
func join(folder, name string) string {
	if folder == "." {
		return name
	}
	return folder + "/" + name
}

// spell composes a name's accents, unless that would hide one file behind another. Respelt holds what it has made in that folder.
func spell(name string, siblings []fs.DirEntry, respelt map[string]bool) string {
	valid := strings.ToValidUTF8(name, "\uFFFD")
	spelt := norm.NFC.String(valid)
	if spelt == name {
		return name
	}
	taken := func(candidate string) bool {
		_, found := slices.BinarySearchFunc(siblings, candidate, func(e fs.DirEntry, n string) int { return strings.Compare(e.Name(), n) })
		return found && candidate != name || respelt[candidate]
	}
	for ; taken(spelt); valid = "\uFFFD" + valid {
		spelt = valid
	}
	respelt[spelt] = true
	return spelt
}

// With returns t with over laid on top.
func (t Tree) With(over Tree) Tree {
	merged := make(Tree, len(t)+len(over))
	maps.Copy(merged, t)
	maps.Copy(merged, over)
	return merged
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
		sum, err := t[name].Sum()
		if err != nil {
			return "", err
		}
		fmt.Fprintf(all, "%q %s %q %x\n", name, t[name].Kind, t[name].Target, sum)
	}
	return fmt.Sprintf("%x", all.Sum(nil)), nil
}
