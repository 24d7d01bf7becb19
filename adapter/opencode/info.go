package opencode

import "github.com/vaultgate/migrate/adapter"

func (harness) Info() adapter.Info {
	return adapter.Info{
		Name:        "opencode",
		Program:     "opencode",
		Install:     "npm install -g opencode-ai",
		HowToLogIn:  "run `opencode auth login`, or set your provider's key",
		Tested:      tested,
		Oldest:      tested,
		Credentials: allKeys(),
		Variables:   []string{"OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"},
		Endpoints:   []string{"OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"},
		OwnEndpoint: adapter.OwnEndpoint{
			Variables: []string{"OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"},
			Keys:      []string{"OPENAI_API_KEY", "ANTHROPIC_API_KEY"},
		},

		Transcript: true,
		Cost:       true,
		SetsDate:   true,

		Contract: "AGENTS.md",
		Vault: adapter.VaultFiles{
			Skills: []string{".opencode/skill*/", ".opencode/command*/", ".opencode/agent*/"},
			Guards: []string{"./opencode.json", "./opencode.jsonc", ".opencode/plugin*/"},
		},

		Login:        adapter.LoginFile{Variable: "XDG_DATA_HOME", Path: "opencode/auth.json"},
		DefaultModel: adapter.ModelSetting{File: "~/.config/opencode/opencode.json", Format: `"model": %s`},
	}
}
