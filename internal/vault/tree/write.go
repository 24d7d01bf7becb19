package tree

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/otiai10/copy"

	"github.com/vaultgate/migrate/schemas"
)

// Write lays the tree out under dir, leaving out special files. Programs come out
// executable, since neither embedding nor every checkout keeps that bit.
func (t Tree) Write(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(t)) {
		entry, target := t[name], filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(target), 0o755)
		switch {
		case err != nil:
		case entry.Kind == Folder:
			err = os.MkdirAll(target, 0o755)
		case entry.Kind == File:
			err = entry.writeFile(target)
		}
		if err != nil {
			return err
		}
	}
	// Links come last, so that nothing is written through one.
	for name, target := range t.Links() {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

func (e Entry) writeFile(target string) error {
	from, err := e.Open()
	if err != nil {
		return err
	}
	defer from.Close()
	info, err := from.Stat()
	if err != nil {
		return err
	}
	content, mode := bufio.NewReader(from), fs.FileMode(0o644)
	if start, _ := content.Peek(2); string(start) == "#!" || info.Mode()&0o100 != 0 {
		mode = 0o755
	}
	to, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, content)
	return errors.Join(err, to.Close())
}

// Copy copies a folder that [Tree.Write] made to a new one.
func Copy(from, to string) error {
	return copy.Copy(from, to, copy.Options{PermissionControl: copy.AddPermission(0o200)})
}

// Unlock gives the owner back the right to read everything under dir, and to remove it.
func Unlock(dir string) {
	_ = filepath.WalkDir(dir, func(name string, item fs.DirEntry, _ error) error {
		if item == nil || item.Type()&fs.ModeSymlink != 0 {
			return nil
		}
		need := fs.FileMode(0o400)
		if item.IsDir() {
			need = 0o700
		}
		if info, err := item.Info(); err == nil && info.Mode()&need != need {
			_ = os.Chmod(name, info.Mode()|need) // Whoever reads it next reports what still fails.
		}
		return nil
	})
}

// Remove deletes dir even if an agent made parts of it read-only.
func Remove(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	Unlock(dir)
	return os.RemoveAll(dir)
}

// Apply rebuilds a resulting tree from t and the recorded changes, whose files lie in dir.
func (t Tree) Apply(changes []schemas.Change, dir string) Tree {
	after := t.With(nil)
	for _, change := range changes {
		if kind := Kind(max(0, slices.Index(kindNames, change.Now))); kind == Absent {
			delete(after, change.Path)
		} else {
			after[change.Path] = Entry{kind, change.Target, Dir(dir), change.Path}
		}
	}
	return after
}
