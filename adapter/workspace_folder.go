package adapter

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/vaultgate/migrate/internal/process"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

const (
	// The agent sees this name in its working directory, so it says nothing of tests.
	workspacePrefix = "vault-workbench-"
	// A workspace's owner holds this file, and the system lets go of it however the owner ends.
	workspaceLock = ".lock"
)

// workspacesIn lists the workspaces in a temporary folder, whoever made them.
func workspacesIn(temp string) []string {
	var dirs []string
	items, _ := os.ReadDir(temp) // A folder that cannot be listed shows none.
	for _, item := range items {
		number, hasPrefix := strings.CutPrefix(item.Name(), workspacePrefix)
		if hasPrefix && item.IsDir() && strings.Trim(number, "0123456789") == "" {
			dirs = append(dirs, filepath.Join(temp, item.Name()))
		}
	}
	return dirs
}

// claimFolder makes the workspace's folder, and locks it.
func (w *Workspace) claimFolder() error {
	temp, err := usableTempDir()
	if err != nil {
		return err
	}
	temp = w.withRoomForSockets(w.withPlainName(temp))
	removeAbandonedWorkspaces(temp)
	for {
		w.dir, err = os.MkdirTemp(temp, workspacePrefix)
		if err != nil {
			return TempDirError(temp, "cannot be written to ("+causeOf(err)+")")
		}
		w.lock = flock.New(filepath.Join(w.dir, workspaceLock))
		lockErr := w.lock.Lock()
		if _, err := os.Stat(w.dir); err == nil {
			return w.checkFolder(lockErr)
		}
		_ = w.lock.Unlock() // Another process took it for abandoned, and removed it before it was locked.
	}
}

// checkFolder gives up a new folder in which no trial could work.
func (w *Workspace) checkFolder(lockErr error) error {
	if lockErr != nil {
		return errors.Join(TempDirError(filepath.Dir(w.dir), "cannot hold a lock ("+causeOf(lockErr)+")"), w.Close())
	}
	if err := checkRunsPrograms(w.dir); err != nil {
		return errors.Join(err, w.Close())
	}
	return nil
}

// removeAbandonedWorkspaces ends the processes and removes the work copies that killed runs left.
func removeAbandonedWorkspaces(temp string) {
	for _, dir := range workspacesIn(temp) {
		lock := flock.New(filepath.Join(dir, workspaceLock))
		if abandoned, _ := lock.TryLock(); abandoned {
			process.KillWithin(dir)
			_ = tree.Remove(dir) // What cannot be removed is in nobody's way.
			_ = lock.Unlock()
		}
	}
}

// Close removes the folder.
func (w *Workspace) Close() error {
	_ = w.lock.Unlock() // Windows cannot remove a file that is held.
	return tree.Remove(w.dir)
}
