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

// benchesIn lists the benches in a temporary folder, whoever made them.
func benchesIn(temp string) []string {
	var dirs []string
	items, _ := os.ReadDir(temp) // A folder that cannot be listed shows none.
	for _, item := range items {
		number, hasPrefix := strings.CutPrefix(item.Name(), benchPrefix)
		if hasPrefix && item.IsDir() && strings.Trim(number, "0123456789") == "" {
			dirs = append(dirs, filepath.Join(temp, item.Name()))
		}
	}
	return dirs
}

// claimFolder makes the bench's folder, and locks it.
func (b *Bench) claimFolder() error {
	temp, err := realTempDir()
	if err != nil {
		return fmt.Errorf("the temporary folder cannot be used: %w; name another in TMPDIR", err)
	}
	removeAbandonedBenches(temp)
	for {
		b.dir, err = os.MkdirTemp(temp, benchPrefix)
		if err != nil {
			return err
		}
		b.lock = flock.New(filepath.Join(b.dir, benchLock))
		lockErr := b.lock.Lock()
		if _, err := os.Stat(b.dir); err == nil {
			return lockErr
		}
		_ = b.lock.Unlock() // Another process took it for abandoned, and removed it before it was locked.
	}
}

func realTempDir() (string, error) {
	temp, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(temp)
}

// removeAbandonedBenches ends the processes and removes the work copies that killed runs left.
func removeAbandonedBenches(temp string) {
	for _, dir := range benchesIn(temp) {
		lock := flock.New(filepath.Join(dir, benchLock))
		if abandoned, _ := lock.TryLock(); abandoned {
			process.KillWithin(dir)
			_ = tree.Remove(dir) // What cannot be removed is in nobody's way.
			_ = lock.Unlock()
		}
	}
}

// Close removes the folder.
func (b *Bench) Close() error {
	_ = b.lock.Unlock() // Windows cannot remove a file that is held.
	return tree.Remove(b.dir)
}
