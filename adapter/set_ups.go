package adapter

import (
	"path/filepath"

	"github.com/vaultgate/migrate/internal/vault/tree"
)

// PrepareVaultSandbox readies the workspace for vaults that need the CLI's sandbox. No trial may be under way,
// since it moves to another folder if the path of its own is too long for that sandbox.
func (w *Workspace) PrepareVaultSandbox(vaults []tree.Tree) error {
	for _, vault := range vaults {
		encloses, err := w.enclosesFor(vault)
		if err != nil {
			return err
		}
		w.enclosesSome = w.enclosesSome || encloses
	}
	temp := filepath.Dir(w.dir)
	if !w.enclosesSome || w.withRoomForSockets(temp) == temp {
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
	if !w.enclosesSome {
		return []*Workspace{w}
	}
	enclosing := w.Twin(w.Endpoint, w.Timeout)
	enclosing.EnclosesAll = true
	return []*Workspace{w, enclosing}
}
