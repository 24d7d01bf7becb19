package adapter

import (
	"path/filepath"
	"slices"

	"github.com/vaultgate/migrate/internal/vault/tree"
)

// keepsOwnSandbox reports whether trials of a vault would use the CLI's sandbox in Landlock's place.
func (w *Workspace) keepsOwnSandbox(vault tree.Tree) bool {
	keeper, isKeeper := w.Harness.(SandboxKeeper)
	return isKeeper && w.Sandbox == Landlock && keeper.ReplacesLandlock(Turn{Before: vault, Reach: w.reach()})
}

// PrepareVaultSandbox readies the workspace for vaults that need the CLI's sandbox. No trial may be under way,
// since it moves to another folder if the path of its own is too long for that sandbox.
func (w *Workspace) PrepareVaultSandbox(vaults []tree.Tree) error {
	if !slices.ContainsFunc(vaults, w.keepsOwnSandbox) {
		return nil
	}
	w.alsoOwnSandbox = true
	temp := filepath.Dir(w.dir)
	if w.withRoomForSockets(temp) == temp {
		return nil
	}
	if err := w.Close(); err != nil {
		return err
	}
	if err := w.claimFolder(); err != nil {
		return err
	}
	return w.prepare()
}

// SetUps gives a workspace for each sandbox that its trials use, so that each can be proven. None is to be closed.
func (w *Workspace) SetUps() []*Workspace {
	if !w.alsoOwnSandbox {
		return []*Workspace{w}
	}
	own := w.Twin(w.Endpoint, w.Timeout)
	own.Sandbox = OwnSandbox
	return []*Workspace{w, own}
}
