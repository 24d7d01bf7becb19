package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const maxEntries = 2_000_000

// Read lists everything in source. File contents are read only when asked for.
func Read(source fs.FS) (Tree, error) {
	l := listing{source: source}
	return l.read()
}

// ReadAround is [Read], but it leaves out each folder that we have no permission to read, and lists those as closed.
func ReadAround(source fs.FS) (t Tree, closed []string, err error) {
	l := listing{source: source, skipsClosed: true}
	t, err = l.read()
	for _, folder := range l.closed {
		delete(t, folder)
	}
	return t, l.closed, err
}

func (l *listing) read() (Tree, error) {
	if err := l.addFolder(".", "."); err != nil {
		return nil, err
	}
	t := make(Tree, l.size)
	for _, folder := range l.folders {
		for _, item := range folder {
			t[item.key] = item.entry
		}
	}
	return t, nil
}

// listing holds the entries until their number is known. A map that grew with each would take more memory.
type listing struct {
	source  fs.FS
	folders [][]keyedEntry
	size    int
	// closed lists the folders that could not be read, if skipsClosed lets the listing go on.
	skipsClosed bool
	closed      []string
}

// keyedEntry is an entry with its path in the tree, which may be spelt differently from that in the source.
type keyedEntry struct {
	key   string
	entry Entry
}

func (l *listing) addFolder(folder, folderKey string) error {
	items, err := fs.ReadDir(l.source, folder)
	if l.skipsClosed && folder != "." && errors.Is(err, fs.ErrPermission) {
		l.closed = append(l.closed, folderKey)
		return nil
	}
	if err != nil {
		return err
	}
	l.size += len(items)
	if l.size > maxEntries {
		return fmt.Errorf("%v holds more than the limit of %d files", l.source, maxEntries)
	}
	names := speller{siblings: items, given: map[string]bool{}}
	found := make([]keyedEntry, len(items))
	for i, item := range items {
		entry, err := newEntry(l.source, join(folder, item.Name()), item.Type())
		if err != nil {
			return err
		}
		key := entry.name // Nearly always the same, and sharing the string saves memory.
		spelt := names.spell(item.Name())
		if spelt != item.Name() || folderKey != folder {
			key = join(folderKey, spelt)
		}
		if entry.Kind == Folder {
			if err := l.addFolder(entry.name, key); err != nil {
				return err
			}
		}
		found[i] = keyedEntry{key: key, entry: entry}
	}
	l.folders = append(l.folders, found)
	return nil
}

func newEntry(source fs.FS, name string, mode fs.FileMode) (entry Entry, err error) {
	entry = Entry{Kind: Special, source: source, name: name}
	switch {
	case mode.IsRegular():
		entry.Kind = File
	case mode.IsDir():
		entry.Kind = Folder
	case mode&fs.ModeSymlink != 0:
		entry.Kind = Link
		entry.Target, err = fs.ReadLink(source, name)
	}
	return entry, err
}

// join is [path.Join] for parts that are known to be clean.
func join(folder, name string) string {
	if folder == "." {
		return name
	}
	return folder + "/" + name
}

// speller gives the items of one folder their names in the tree.
type speller struct {
	siblings []fs.DirEntry   // sorted by name
	given    map[string]bool // to the items whose name needed a change
}

// spell makes a name valid UTF-8, and composes its accents. If that would hide one file behind another,
// the accents stay as they are, and marks go in front until the name is free.
func (s speller) spell(name string) string {
	const mark = "\uFFFD"
	valid := strings.ToValidUTF8(name, mark)
	spelt := norm.NFC.String(valid)
	if spelt == name {
		return name
	}
	fallback := valid
	for s.given[spelt] || (spelt != name && s.exists(spelt)) {
		spelt = fallback
		fallback = mark + fallback
	}
	s.given[spelt] = true
	return spelt
}

func (s speller) exists(name string) bool {
	_, found := slices.BinarySearchFunc(s.siblings, name, func(item fs.DirEntry, name string) int {
		return strings.Compare(item.Name(), name)
	})
	return found
}
