package adapter

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/vaultgate/migrate/internal/process"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// trialDirs are a private vault and home folder, under a name that gives nothing away.
type trialDirs struct {
	// root holds home, which holds vault and temp.
	root, home, vault, temp string
}

func dirsAt(root string) trialDirs {
	home := filepath.Join(root, "home")
	// CLIs look for skills in every folder above the vault, and stop at the home folder.
	return trialDirs{root: root, home: home, vault: filepath.Join(home, "vault"), temp: filepath.Join(home, "tmp")}
}

func (w *Workspace) newTrialDirs() (trialDirs, error) {
	root, err := os.MkdirTemp(w.dir, "")
	if err != nil {
		return trialDirs{}, err
	}
	dirs := dirsAt(root)
	if err := os.MkdirAll(dirs.temp, 0o700); err != nil {
		return dirs, err
	}
	return dirs, os.WriteFile(filepath.Join(dirs.home, ".gitconfig"), []byte(gitSettings), 0o600)
}

// checkRoom reports a disk that is full, or so nearly that it may have been a moment ago.
// A failure on such a disk says nothing of the agent.
func (d trialDirs) checkRoom() error {
	probe := filepath.Join(d.root, "room")
	defer os.Remove(probe)
	return os.WriteFile(probe, make([]byte, 4<<20), 0o600)
}

// unlock undoes permissions that the agent took away. A vault that cannot be reached would seem to have been removed.
func (d trialDirs) unlock() {
	_ = os.Chmod(d.root, 0o700)
	_ = os.Chmod(d.home, 0o700)
	tree.Unlock(d.vault)
}

// confinedSpec describes a process that works in the vault of dirs, and is confined to them.
func (w *Workspace) confinedSpec(dirs trialDirs, variables map[string]string) process.Spec {
	spec := process.Spec{
		Dir:       dirs.vault,
		Territory: dirs.root,
		Env:       w.environment(dirs.home, variables),
		Timeout:   w.Timeout,
		Follow:    w.Unwatched,
	}
	if w.Sandbox == Landlock {
		spec.Start = func(cmd *exec.Cmd) error { return w.policy.Start(cmd, dirs.home, w.binDir()) }
	}
	return spec
}

// validationSpec is [Workspace.confinedSpec] for a process that has no sandbox of its own.
func (w *Workspace) validationSpec(dirs trialDirs) process.Spec {
	spec := w.confinedSpec(dirs, nil)
	if w.wrapsValidations() {
		spec.Start = func(cmd *exec.Cmd) error { return w.policy.StartWrapped(cmd, dirs.home, w.binDir()) }
	}
	return spec
}

// withoutForks lays files out while no process is being started. One started meanwhile would
// briefly hold a script open for writing, and running that script would fail as "text file busy".
func withoutForks(layOut func() error) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return layOut()
}
