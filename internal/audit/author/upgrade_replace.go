package author

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/vaultgate/migrate/internal/vault/tree"
)

// ReplaceCopy puts files in the place of a fixture that [Upgrade] has just written.
// They may be read from that folder, so it stays until they are all written.
func ReplaceCopy(dir string, files tree.Tree) error {
	scratch, err := os.MkdirTemp(filepath.Dir(dir), ".repair-")
	if err != nil {
		return err
	}
	defer func() { _ = tree.Remove(scratch) }()
	fresh := filepath.Join(scratch, "new")
	old := filepath.Join(scratch, "old")
	if err := files.Write(fresh); err != nil {
		return err
	}
	if err := os.Rename(dir, old); err != nil {
		return err
	}
	if err := os.Rename(fresh, dir); err != nil {
		return errors.Join(err, os.Rename(old, dir))
	}
	return nil
}
