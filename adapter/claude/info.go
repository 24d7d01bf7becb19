package claude

import "github.com/vaultgate/migrate/adapter"

func (harness) Info() adapter.Info {
	return adapter.Info{
		Name:    "claude",
		Program: "claude",
		Install: "npm install -g @anthropic-ai/claude-code",
		Tested:  tested,
		// An older CLI could ignore the isolating settings without a word.
		Oldest:        tested,
		Contract:      "CLAUDE.md",
		Credentials:   credentials,
		Variables:     []string{"ANTHROPIC_BASE_URL"},
		Endpoints:     []string{"ANTHROPIC_BASE_URL"},
		Transcript:    true,
		Cost:          true,
		CostOnSIGTERM: true,
		Sandbox:       true,

		SandboxLeavesOpen: sandboxLeavesOpen,
	}
}
