package activity

import (
	"slices"

	"github.com/vaultgate/migrate/schemas"
)

// accountedTools touch no file of the vault's, or have their work shown in other steps or gaps.
// They come on top of [harmlessTools].
var accountedTools = []string{
	// Claude Code
	"Skill", "SlashCommand", "KillBash", "PowerShell",
	// Codex
	scriptTool, "list_mcp_resources", "list_mcp_resource_templates",
	// Gemini CLI
	"update_topic", "write_todos", "google_web_search", "web_fetch", "ask_user", "activate_skill", "invoke_agent",
	"enter_plan_mode", "exit_plan_mode",
	// OpenCode
	"todowrite", "todoread", "webfetch", "websearch", "codesearch", "question", "skill", "task",
}

// HasUnknownEffect reports whether a tool ran that may have read or changed files without its step showing so.
func HasUnknownEffect(step schemas.Step) bool {
	if step.Kind != schemas.ToolStep || step.Blocked || step.Failed {
		return false
	}
	return !slices.Contains(harmlessTools, step.Tool) && !slices.Contains(accountedTools, step.Tool)
}
