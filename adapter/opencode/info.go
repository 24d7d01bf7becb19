package opencode

import "github.com/vaultgate/migrate/adapter"

func (harness) Info() adapter.Info {
	return adapter.Info{
		Name:    "opencode",
		Program: "opencode",
		Install: "npm install -g opencode-ai",
		Tested:  tested,
		// An older CLI could ignore the isolating settings without a word.
		Oldest:      tested,
		Contract:    "AGENTS.md",
		Credentials: allKeys(),
		Variables:   []string{"OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"},
		Endpoints:   []string{"OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"},
		Transcript:  true,
		Cost:        true,
	}
}
