package gemini

import "github.com/vaultgate/migrate/adapter"

func (*harness) Info() adapter.Info {
	return adapter.Info{
		Name:        "gemini",
		Program:     program,
		Install:     "npm install -g @google/gemini-cli",
		HowToLogIn:  "run `gemini` and choose Google, or set GEMINI_API_KEY",
		Tested:      tested,
		Oldest:      tested,
		Credentials: []string{"GEMINI_API_KEY", "GEMINI_CLI_CUSTOM_HEADERS"},
		Variables: []string{
			"GOOGLE_GEMINI_BASE_URL", "GOOGLE_GENAI_API_VERSION", "GEMINI_API_KEY_AUTH_MECHANISM",
			"CODE_ASSIST_ENDPOINT", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_PROJECT_ID", "GEMINI_CLI_HOME",
		},
		Endpoints: []string{"GOOGLE_GEMINI_BASE_URL", "CODE_ASSIST_ENDPOINT"},
		OwnEndpoint: adapter.OwnEndpoint{
			Variables: []string{"GOOGLE_GEMINI_BASE_URL"},
			Keys:      []string{"GEMINI_API_KEY"},
		},

		Transcript:        true,
		Sandbox:           true,
		SandboxLeavesOpen: sandboxLeavesOpen(),

		Contract: "GEMINI.md",
		Vault: adapter.VaultFiles{
			Skills: []string{".gemini/skills/", ".gemini/commands/"},
			Guards: []string{".gemini/settings.json", ".gemini/hooks/", ".gemini/policies/"},
		},
		Hooks: adapter.HookSettings{
			Files:         []string{".gemini/settings.json"},
			RootVariables: []string{"GEMINI_PROJECT_DIR", "GEMINI_CWD", "CLAUDE_PROJECT_DIR"},
		},

		StateFolders: []string{".gemini"},
		Login:        adapter.LoginFile{Variable: "GEMINI_CLI_HOME", Path: ".gemini/oauth_creds.json"},
		DefaultModel: adapter.ModelSetting{File: "~/.gemini/settings.json", Format: `"model": {"name": %s}`},
	}
}
