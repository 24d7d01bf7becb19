package adapter

// clis stands in for what the harnesses say of themselves, until callers pass that down.
var clis = []Info{
	{
		Contract:     "CLAUDE.md",
		StateFolders: []string{".claude"},
		Login:        LoginFile{Variable: "CLAUDE_CONFIG_DIR", Path: ".credentials.json"},
		Vault:        VaultFiles{Personal: []string{".claude/settings.local.json"}},
	},
	{Contract: "AGENTS.md", StateFolders: []string{".codex"}, Login: LoginFile{Variable: "CODEX_HOME", Path: "auth.json"}},
	{
		Contract:     "GEMINI.md",
		StateFolders: []string{".gemini"},
		Login:        LoginFile{Variable: "GEMINI_CLI_HOME", Path: ".gemini/oauth_creds.json"},
	},
	{Contract: "AGENTS.md", Login: LoginFile{Variable: "XDG_DATA_HOME", Path: "opencode/auth.json"}},
}
