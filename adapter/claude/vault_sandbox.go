package claude

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/adapter/internal/vaultconfig"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// refusalPhrases are how a program says that the sandbox kept it from a file.
var refusalPhrases = []string{"read-only file system", "operation not permitted", "permission denied"}

// ReplacesLandlock implements [adapter.SandboxKeeper].
func (harness) ReplacesLandlock(turn adapter.Turn) bool {
	vault, err := readVaultSettings(turn.Before)
	return err == nil && vault.Sandbox.Enabled && needsLandlock(turn, vault) == ""
}

// needsLandlock names something that the CLI's own sandbox would not confine or let through as Landlock does, or is "".
func needsLandlock(turn adapter.Turn, vault vaultSettings) string {
	switch {
	case len(vault.Hooks) > 0 || hasHooksInExtensions(turn.Before):
		return "the vault's hooks"
	case vault.KeyHelper != "":
		return "the vault's apiKeyHelper"
	case len(turn.Reach.MCP) > 0:
		return "the servers of --allow-mcp"
	case len(turn.Reach.Ports) > 0 || len(turn.Reach.Sockets) > 0:
		return "--allow-connect"
	}
	return ""
}

// hasHooksInExtensions reports whether a skill, command or agent may bring hooks of its own.
func hasHooksInExtensions(vault tree.Tree) bool {
	for name, entry := range vault {
		if !strings.Contains("/"+name, "/.claude/") {
			continue
		}
		if entry.Kind == tree.Link { // It may lead to a folder of them.
			return true
		}
		if !note.IsNote(name) {
			continue
		}
		text, _ := vaultconfig.InTree(vault)(name) // The CLI cannot read it either.
		front, _ := note.Split(text)
		if strings.Contains(string(front), "hooks") {
			return true
		}
	}
	return false
}

// checkVaultSandbox refuses to run an agent without the sandbox that it has at home.
func checkVaultSandbox(turn adapter.Turn, vault vaultSettings) error {
	if !vault.Sandbox.Enabled || turn.OwnSandbox || turn.Unconfined {
		return nil
	}
	return stream.Faultf(adapter.Fatal, "the vault's %s turns on the sandbox of claude, which cannot start inside "+
		"Landlock, and Landlock is needed for %s; pass --sandbox harness to use the sandbox of claude alone",
		vaultSettingsFile, needsLandlock(turn, vault))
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
