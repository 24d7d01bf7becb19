package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/vaultgate/migrate/internal/vault/tree"
)

// Acquire opens a run for writing, making its folder if need be. Only one process can hold it.
func (k Kind) Acquire(dir string) (*Run, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if err := refuseOtherFiles(dir); err != nil {
		return nil, err
	}
	// Refuse someone else's manifest.json before touching anything.
	if _, err := k.OpenOrNew(dir); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	held, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !held {
		return nil, fmt.Errorf("%s is being written by another migrate process; wait for it, or use another --out", dir)
	}
	run, err := k.takeOver(dir)
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	run.lock = lock
	return run, nil
}

// OpenOrNew is Open, except that a folder with no run gives one that has not begun.
func (k Kind) OpenOrNew(dir string) (*Run, error) {
	if !Exists(dir) && !HoldsCandidates(dir) {
		return &Run{Dir: dir}, nil
	}
	return k.Open(dir)
}

// Edit opens an existing run for writing.
func (k Kind) Edit(dir string) (*Run, error) {
	if _, err := k.Open(dir); err != nil {
		return nil, err
	}
	return k.Acquire(dir)
}

// Release lets another process write the run.
func (r *Run) Release() {
	if r.Manifest != nil {
		_ = os.Remove(r.path(partialDir)) // It stays if it holds anything for the next writer to clear.
	}
	_ = r.lock.Unlock()
}

// refuseOtherFiles accepts a folder that is empty, or that a writer has used.
func refuseOtherFiles(dir string) error {
	items, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	hasOthers := false
	for _, item := range items {
		name := item.Name()
		if name == partialDir || name == manifestFile {
			return nil
		}
		if name != lockFile && !tree.IsLitter(name) {
			hasOthers = true
		}
	}
	if hasOthers {
		return fmt.Errorf("%s holds other files and is not a run; name a new or empty folder", dir)
	}
	return nil
}

// takeOver reads a run under its lock, and tidies up after a writer that was killed.
func (k Kind) takeOver(dir string) (*Run, error) {
	run, err := k.OpenOrNew(dir)
	if err != nil {
		return nil, err
	}
	if err := run.storeAbandoned(); err != nil {
		return nil, err
	}
	if err := os.Chmod(dir, 0o700); err != nil {
		return nil, err
	}
	if err := run.clearPartial(); err != nil {
		return nil, err
	}
	return run, nil
}

// clearPartial removes what a killed writer left. The folder itself stays, to mark a run that has no manifest yet.
func (r *Run) clearPartial() error {
	if err := os.MkdirAll(r.path(partialDir), 0o700); err != nil {
		return err
	}
	items, err := os.ReadDir(r.path(partialDir))
	if err != nil {
		return err
	}
	for _, item := range items {
		if err := tree.Remove(r.path(partialDir, item.Name())); err != nil {
			return err
		}
	}
	return nil
}
