package tree

import (
	"io/fs"
	"os"
	"path/filepath"
)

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
		info, err := item.Info()
		if err == nil && info.Mode()&need != need {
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
