package adapter

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/vaultgate/migrate/internal/process"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

const (
	// The agent sees this name in its working directory, so it says nothing of tests.
	benchPrefix = "vault-workbench-"
	// A bench's owner holds this file, and the system lets go of it however the owner ends.
	benchLock = ".lock"
)

// benches lists the benches in a temporary folder, whoever made them.
func benches(temp string) []string {
	var dirs []string
	items, _ := os.ReadDir(temp) // A folder that cannot be listed shows none.
	for _, item := range items {
		if number, found := strings.CutPrefix(item.Name(), benchPrefix); found && item.IsDir() && strings.Trim(number, "0123456789") == "" {
			dirs = append(dirs, filepath.Join(temp, item.Name()))
		}
	}
	return dirs
}

// claimFolder makes the bench's folder, having first ended the processes and removed the work copies that killed runs left.
func (b *Bench) claimFolder() error {
	temp, err := filepath.Abs(os.TempDir())
	if err == nil {
		temp, err = filepath.EvalSymlinks(temp)
	}
	if err != nil {
		return fmt.Errorf("the temporary folder cannot be used: %w; name another in TMPDIR", err)
	}
	for _, dir := range benches(temp) {
		lock := flock.New(filepath.Join(dir, benchLock))
		if abandoned, _ := lock.TryLock(); abandoned {
			process.KillWithin(dir)
			_ = tree.Remove(dir) // What cannot be removed is in nobody's way.
			_ = lock.Unlock()
		}
	}
	for {
		if b.dir, err = os.MkdirTemp(temp, benchPrefix); err != nil {
			return err
		}
		b.lock = flock.New(filepath.Join(b.dir, benchLock))
		err = b.lock.Lock()
		if _, gone := os.Stat(b.dir); gone == nil {
			return err
		}
		_ = b.lock.Unlock() // Another process swept it away before it was locked.
	}
}

// Close removes the folder.
func (b *Bench) Close() error {
	_ = b.lock.Unlock() // Windows cannot remove a file that is held.
	return tree.Remove(b.dir)
}
