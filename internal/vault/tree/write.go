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
)

// Write lays the tree out under dir, leaving out special files. Programs come out
// executable, since neither embedding nor every checkout keeps that bit.
func (t Tree) Write(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(t)) {
		if err := t[name].writeAt(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	// Links come last, so that nothing is written through one.
	for name, target := range t.Links() {
		err := os.Symlink(target, filepath.Join(dir, name))
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// writeAt makes a file or a folder. For any other entry it makes only the folders above.
func (e Entry) writeAt(target string) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	switch e.Kind {
	case Folder:
		return os.MkdirAll(target, 0o755)
	case File:
		return e.writeFile(target)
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
	content := bufio.NewReader(from)
	start, _ := content.Peek(2) // A shorter file is no script.
	mode := fs.FileMode(0o644)
	if string(start) == "#!" || info.Mode()&0o100 != 0 {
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
