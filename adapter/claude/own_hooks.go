package claude

import (
	_ "embed"
	"slices"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/setup"
)

//go:embed search_guard.sh
var searchGuard string

// searchTools can start in a folder above the copy. A vault's own agent can have them when the main one has not.
var searchTools = []string{"Glob", "Grep"}

// ownHooks run beside the vault's. A hook's refusal outranks every approval.
type ownHooks struct {
	BeforeCall  []hookGroup `json:"PreToolUse,omitempty"`
	NewWorktree []hookGroup `json:"WorktreeCreate"`
}

type hookGroup struct {
	Matcher string        `json:"matcher,omitempty"`
	Hooks   []hookCommand `json:"hooks"`
}

type hookCommand struct {
	Type    string   `json:"type"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

// noWorktree stands in for git wherever an agent's definition or a workflow asks for a second copy of the vault.
// Making one reads and writes every note, which would be held against the model.
const noWorktree = "echo 'No worktree can be made here. Do the work without one.' >&2; exit 1"

// refuseWorktreesWithoutHooks does the same in a vault that turns every hook off. Only `git worktree` reads this
// setting, and it stops at a value that is neither true nor false.
func refuseWorktreesWithoutHooks(turn adapter.Turn, vault vaultSettings) error {
	if !vault.NoHooks {
		return nil
	}
	const setting = "[worktree]\n\tguessRemote = No worktree can be made here. Do the work without one.\n"
	return setup.WriteFiles(turn.Home, map[string]string{".config/git/config": setting})
}

// hooksFor also keeps searches within the trial when only the CLI's own sandbox is in force.
func hooksFor(turn adapter.Turn) *ownHooks {
	hooks := &ownHooks{NewWorktree: shellHook("", noWorktree)}
	if turn.OwnSandbox {
		hooks.BeforeCall = shellHook("Glob|Grep", searchGuard, reopened(turn)...)
	}
	return hooks
}

func shellHook(matcher, script string, args ...string) []hookGroup {
	hook := hookCommand{Type: "command", Command: "/bin/sh", Args: slices.Concat([]string{"-c", script, "hook"}, args)}
	return []hookGroup{{Matcher: matcher, Hooks: []hookCommand{hook}}}
}
