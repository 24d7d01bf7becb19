package adapter

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"

	"github.com/vaultgate/migrate/adapter/sandbox"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// SandboxKeeper is a [Harness] whose CLI keeps to a vault's sandbox rules only through its own sandbox.
// That cannot start inside Landlock, so the CLI is enclosed instead: see [sandbox.Policy.StartEnclosed].
type SandboxKeeper interface {
	// VaultSandbox says what the vault asks for. It fails on rules that no trial could keep.
	VaultSandbox(vault tree.Tree) (VaultSandbox, error)
}

// VaultSandbox is what a vault's settings ask of the CLI's own sandbox.
type VaultSandbox struct {
	// File holds those settings. It is empty if they ask for no sandbox.
	File string
	// HasRules means that they do more than keep writes within the vault, as Landlock does too.
	HasRules bool
	// Needs names the programs that the sandbox takes beside bubblewrap.
	Needs []string
}

// enclosesFor reports whether a vault's trials are enclosed. It fails if they would go without the vault's rules.
func (w *Workspace) enclosesFor(vault tree.Tree) (bool, error) {
	keeper, isKeeper := w.Harness.(SandboxKeeper)
	if !isKeeper || w.Sandbox == NoSandbox {
		return false, nil
	}
	asked, err := keeper.VaultSandbox(vault)
	if err != nil || asked.File == "" || w.Sandbox != Landlock {
		return false, err
	}
	obstacle := w.checkEnclosure(asked)
	if obstacle != nil && asked.HasRules {
		return false, fmt.Errorf("the sandbox rules in the vault's %s hold only in the sandbox of %s, "+
			"which cannot be put inside ours: %w.\nMend that, or pass --sandbox harness to use that sandbox alone",
			asked.File, w.info.Name, obstacle)
	}
	return obstacle == nil, nil
}

func (w *Workspace) checkEnclosure(asked VaultSandbox) error {
	if len(w.Ports)+len(w.Sockets) > 0 {
		return errors.New("its commands could not reach what --allow-connect opens")
	}
	for _, program := range asked.Needs {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("%s is not installed", program)
		}
	}
	return sandbox.CheckEnclosure()
}

// keepVaultSandbox has the CLI use its own sandbox where the vault asks for it. Validations keep Landlock.
func (t *Trial) keepVaultSandbox() {
	w := t.workspace
	// Not every vault is surveyed: the arms of an A/B test, for one, have their own.
	encloses, _ := w.enclosesFor(t.turn.Before) // The launch refuses rules that cannot be kept.
	if !encloses && !w.EnclosesAll {
		return
	}
	t.turn.OwnSandbox = true
	t.turn.Enclosed = true
	t.turn.Reach.Readable = slices.Concat(w.policy.Readable(), []string{w.binDir()})
	t.turn.Reach.Closed = w.policy.Closed()
	t.Trace.Capture.Sandbox = OwnSandbox
}

// startEnclosed keeps all that the CLI's own sandbox leaves out, such as hooks and MCP servers, to the trial's reach.
func (t *Trial) startEnclosed(cmd *exec.Cmd) error {
	return t.workspace.policy.StartEnclosed(cmd, t.dirs.home, t.workspace.binDir())
}
