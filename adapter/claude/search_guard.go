package claude

import (
	_ "embed"
	"slices"

	"github.com/vaultgate/migrate/adapter"
)

//go:embed search_guard.sh
var searchGuard string

// searchTools can start in a folder above the copy. A vault's own agent can have them when the main one has not.
var searchTools = []string{"Glob", "Grep"}

// ownHooks run beside the vault's. A hook's refusal outranks every approval.
type ownHooks struct {
	BeforeCall []hookGroup `json:"PreToolUse"`
}

type hookGroup struct {
	Matcher string        `json:"matcher"`
	Hooks   []hookCommand `json:"hooks"`
}

type hookCommand struct {
	Type    string   `json:"type"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

// hooksFor keeps searches within the trial when only the CLI's own sandbox is in force.
func hooksFor(turn adapter.Turn) *ownHooks {
	if !turn.OwnSandbox {
		return nil
	}
	args := slices.Concat([]string{"-c", searchGuard, "search-guard"}, reopened(turn))
	guard := hookCommand{Type: "command", Command: "/bin/sh", Args: args}
	return &ownHooks{BeforeCall: []hookGroup{{Matcher: "Glob|Grep", Hooks: []hookCommand{guard}}}}
}
