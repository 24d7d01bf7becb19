package codex

import "github.com/vaultgate/migrate/adapter"

func (harness) Info() adapter.Info {
	return adapter.Info{
		Name:        "codex",
		Program:     "codex",
		Install:     "npm install -g @openai/codex",
		HowToLogIn:  "run `codex login`, or set CODEX_API_KEY",
		Tested:      tested,
		Oldest:      oldest,
		ModelFamily: "gpt-6-astra",
		Credentials: []string{"CODEX_API_KEY", "OPENAI_API_KEY"},
		Variables:   []string{"OPENAI_BASE_URL", "OPENAI_ORGANIZATION", "OPENAI_PROJECT", "CODEX_HOME"},
		Endpoints:   []string{"OPENAI_BASE_URL"},
		OwnEndpoint: adapter.OwnEndpoint{
			Variables: []string{"OPENAI_BASE_URL"},
			Keys:      []string{"OPENAI_API_KEY"},
		},
		VendorAPI: "openai",

		Transcript:        true,
		Sandbox:           true,
		SandboxLeavesOpen: sandboxLeavesOpen,

		Contract: "AGENTS.md",
		Vault: adapter.VaultFiles{
			OtherContracts: []string{"AGENTS.override.md"},
			Skills:         []string{".codex/skills/"},
			Guards:         []string{".codex/config.toml", ".codex/hooks.json", ".codex/hooks/", ".codex/rules/"},
		},
		Hooks: adapter.HookSettings{Files: []string{".codex/hooks.json", ".codex/config.toml"}},

		StateFolders: []string{".codex"},
		Login:        adapter.LoginFile{Variable: "CODEX_HOME", Path: "auth.json"},
		Logs:         adapter.Logs{State: ".codex", Variable: "CODEX_HOME", Folder: "sessions", Archive: "archived_sessions"},
		DefaultModel: adapter.ModelSetting{File: "~/.codex/config.toml", Format: `model = %s`},
	}
}
