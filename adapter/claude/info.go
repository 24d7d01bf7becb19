package claude

import "github.com/vaultgate/migrate/adapter"

func (harness) Info() adapter.Info {
	return adapter.Info{
		Name:    "claude",
		Program: "claude",
		Install: "npm install -g @anthropic-ai/claude-code",
		HowToLogIn: "with a subscription run `claude setup-token` and set CLAUDE_CODE_OAUTH_TOKEN, " +
			"or set ANTHROPIC_API_KEY",
		Tested:      tested,
		Oldest:      oldest,
		Credentials: credentials,
		Variables:   []string{"ANTHROPIC_BASE_URL"},
		Endpoints:   []string{"ANTHROPIC_BASE_URL"},
		OwnEndpoint: adapter.OwnEndpoint{
			Variables: []string{"ANTHROPIC_BASE_URL"},
			Keys:      []string{"ANTHROPIC_API_KEY"},
			SignIn:    besideManagedRoute,
		},
		VendorAPI: "anthropic",

		Transcript:    true,
		Cost:          true,
		CostOnSIGTERM: true,
		SetsDate:      true,
		Sandbox:       true,

		Contract: "CLAUDE.md",
		Vault: adapter.VaultFiles{
			Rules:     []string{".claude/CLAUDE.md", ".claude/rules/"},
			Skills:    []string{".claude/skills/", ".claude/commands/", ".claude/agents/"},
			Guards:    []string{".claude/settings.json", ".claude/hooks/", "./.mcp.json"},
			Personal:  []string{".claude/settings.local.json"},
			Checkouts: []string{".claude/worktrees/"},
		},
		Hooks: adapter.HookSettings{
			Files:         []string{vaultSettingsFile},
			RootVariables: []string{"CLAUDE_PROJECT_DIR"},
		},

		StateFolders: []string{".claude"},
		Login:        adapter.LoginFile{Variable: "CLAUDE_CONFIG_DIR", Path: ".credentials.json"},
		Logs: adapter.Logs{
			State:          ".claude",
			Variable:       "CLAUDE_CONFIG_DIR",
			Folder:         "projects",
			SubagentFolder: "subagents",
		},
		DefaultModel: adapter.ModelSetting{File: "~/.claude/settings.json", Format: `"model": %s`},
	}
}
