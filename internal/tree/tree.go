// Package tree lists folders and compares them by their bytes. It never follows
// a link, and never takes a file's size and time as proof that it is unchanged.
package tree

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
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

// Read lists everything in source. File contents are read only when asked for.
func Read(source fs.FS) (Tree, error) {
	t := Tree{}
	return t, t.add(source, ".", ".")
}

func (t Tree) add(source fs.FS, folder, folderKey string) error {
	items, err := fs.ReadDir(source, folder)
	if err != nil {
		return err
	}
	if len(t)+len(items) > maxEntries {
		return fmt.Errorf("%v holds more than the limit of %d files", source, maxEntries)
	}
	for _, item := range items {
		entry := Entry{Kind: Special, source: source, name: join(folder, item.Name())}
		key := t.keyFor(folderKey, item.Name(), items)
		if key == entry.name {
			key = entry.name // Share the bytes.
		}
		switch mode := item.Type(); {
		case mode.IsRegular():
			entry.Kind = File
		case mode.IsDir():
			entry.Kind = Folder
			err = t.add(source, entry.name, key)
		case mode&fs.ModeSymlink != 0:
			entry.Kind = Link
			entry.Target, err = fs.ReadLink(source, entry.name)
		}
		if err != nil {
			return err
		}
		t[key] = entry
	}
	return nil
}

// join is [path.Join] for parts that are known to be clean.
func join(folder, name string) string {
	if folder == "." {
		return name
	}
	return folder + "/" + name
}

// keyFor composes a name's accents, unless that would hide one file behind another.
func (t Tree) keyFor(folder, name string, siblings []fs.DirEntry) string {
	valid := strings.ToValidUTF8(name, "\uFFFD")
	composed := norm.NFC.String(valid)
	if composed == name {
		return join(folder, name)
	}
	taken := func(candidate string) bool {
		_, found := slices.BinarySearchFunc(siblings, candidate, func(e fs.DirEntry, n string) int { return strings.Compare(e.Name(), n) })
		return found && candidate != name || t[path.Join(folder, candidate)].Kind != Absent
	}
	if !taken(composed) {
		return path.Join(folder, composed)
	}
	for taken(valid) {
		valid = "\uFFFD" + valid
	}
	return path.Join(folder, valid)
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
