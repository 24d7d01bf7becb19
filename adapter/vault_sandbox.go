package adapter

import "slices"

// SandboxKeeper is a [Harness] whose CLI keeps to a vault's sandbox rules only through its own sandbox,
// which cannot start inside Landlock.
type SandboxKeeper interface {
	// ReplacesLandlock reports whether the turn's vault has such rules,
	// and the CLI's own sandbox would leave nothing open that Landlock closes.
	ReplacesLandlock(turn Turn) bool
}

// keepVaultSandbox puts the CLI's own sandbox in Landlock's place where the vault needs it. Validations keep Landlock.
func (t *Trial) keepVaultSandbox() {
	w := t.workspace
	keeper, isKeeper := w.Harness.(SandboxKeeper)
	if w.Sandbox != Landlock || !isKeeper || !keeper.ReplacesLandlock(t.turn) {
		return
	}
	t.turn.OwnSandbox = true
	t.turn.Reach.Readable = slices.Concat(w.policy.Readable(), []string{w.binDir()})
	t.turn.Reach.Closed = w.policy.Closed()
	t.Trace.Capture.Sandbox = OwnSandbox
}
