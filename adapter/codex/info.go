package codex

import "github.com/vaultgate/migrate/adapter"

func (harness) Info() adapter.Info {
	return adapter.Info{
		Name:    "codex",
		Program: "codex",
		Install: "npm install -g @openai/codex",
		Tested:  tested,
		// An older CLI could ignore the isolating settings without a word.
		Oldest:      tested,
		Contract:    "AGENTS.md",
		Credentials: []string{"CODEX_API_KEY", "OPENAI_API_KEY"},
		Variables:   []string{"OPENAI_BASE_URL", "OPENAI_ORGANIZATION", "OPENAI_PROJECT", "CODEX_HOME"},
		Endpoints:   []string{"OPENAI_BASE_URL"},
		Transcript:  true,
		Sandbox:     true,

		SandboxLeavesOpen: sandboxLeavesOpen,
	}
}
