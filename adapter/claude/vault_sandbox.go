package claude

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// refusalPhrases are how a program says that the sandbox kept it from a file.
var refusalPhrases = []string{"read-only file system", "operation not permitted", "permission denied"}

// VaultSandbox implements [adapter.SandboxKeeper].
func (harness) VaultSandbox(vault tree.Tree) (adapter.VaultSandbox, error) {
	own, err := readVaultSettings(vault)
	if err != nil || !own.Sandbox.Enabled {
		return adapter.VaultSandbox{}, err
	}
	return adapter.VaultSandbox{File: vaultSettingsFile, HasRules: own.hasSandboxRules(), Needs: []string{"socat"}}, nil
}

// checkVaultSandbox refuses to run an agent without the rules that it has at home.
func checkVaultSandbox(turn adapter.Turn, vault vaultSettings) error {
	if !vault.hasSandboxRules() || turn.OwnSandbox || turn.Unconfined {
		return nil
	}
	return stream.Faultf(adapter.Fatal, "the sandbox rules in the vault's %s hold only in the sandbox of claude; "+
		"pass --sandbox harness to use it", vaultSettingsFile)
}

// hasSandboxRules is false for a sandbox that is merely on. At home too, the CLI does without that where it must.
func (v vaultSettings) hasSandboxRules() bool {
	own := v.Sandbox
	return own.Enabled && (own.Required || v.hasFileRules() || len(own.Network)+len(own.Credentials) > 0)
}

// noteStricterSandbox leaves a gap where the trial's sandbox may have saved a file that nothing would have at home.
// The CLI applies the vault's rules on files to every command in a sandbox, and no setting stops it.
func (r *reader) noteStricterSandbox(step *schemas.Step) {
	if !r.Turn.OwnSandbox || !r.vault.hasFileRules() || !stream.Mentions(step.Output, refusalPhrases...) {
		return
	}
	if !r.vault.sandboxes(step.Command) {
		r.Gap("a command was refused a file in the trial's sandbox, and the vault would run it in none")
	}
}

// hasFileRules reports whether the vault has rules that a sandbox would apply to the shell.
func (v vaultSettings) hasFileRules() bool {
	isAboutFiles := func(rule string) bool { return stream.StartsWith(rule, "Read(", "Edit(") }
	files := v.Sandbox.Files
	return len(files.DenyRead) > 0 || len(files.DenyWrite) > 0 || slices.ContainsFunc(v.Permissions.Deny, isAboutFiles)
}

// sandboxes reports whether the vault's own settings are sure to put the command in a sandbox.
func (v vaultSettings) sandboxes(command string) bool {
	mayMatch := func(pattern string) bool {
		start, _, _ := strings.Cut(pattern, "*")
		return strings.Contains(command, strings.TrimRight(start, ": "))
	}
	return v.Sandbox.Enabled && !slices.ContainsFunc(v.Sandbox.Excluded, mayMatch)
}
