// Package claude is the harness for Claude Code. It says how to start the CLI,
// and reads its event stream or its on-disk session log. It starts no process,
// never touches the user's own login, and reads only the route to a model from their settings.
package claude

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/setup"
)

const (
	tested = "2.1.358"
	oldest = "2.1.286"
)

type harness struct{}

// New returns the Claude Code harness.
func New() adapter.Harness { return harness{} }

func (harness) Launch(turn adapter.Turn) (adapter.Launch, error) {
	if err := setup.CheckEffort("claude", turn.Effort, "low", "medium", "high", "xhigh", "max"); err != nil {
		return adapter.Launch{}, err
	}
	vault, err := readVaultSettings(turn.Before)
	if err != nil {
		return adapter.Launch{}, err
	}
	args, err := launchArgs(turn, vault)
	if err != nil {
		return adapter.Launch{}, err
	}
	if err := markStart(turn); err != nil {
		return adapter.Launch{}, err
	}
	if err := refuseWorktreesWithoutHooks(turn, vault); err != nil {
		return adapter.Launch{}, err
	}
	// The agent may print the headers one by one, as `env | sort` does.
	headers := strings.FieldsFunc(turn.Env[headersVariable], func(r rune) bool { return r == '\n' })
	return adapter.Launch{
		Args:     args,
		Env:      environment(turn),
		Stdin:    promptLine(turn.Prompt),
		FollowUp: followUpFor(turn, vault),
		Secrets:  headers,
	}, nil
}

// launchArgs also writes the files that they name.
func launchArgs(turn adapter.Turn, vault vaultSettings) ([]string, error) {
	settings, err := settingsFor(turn, vault)
	if err != nil {
		return nil, err
	}
	offer, err := toolArgs(turn)
	if err != nil {
		return nil, err
	}
	calendar, err := dateArgs(turn)
	if err != nil {
		return nil, err
	}
	args := []string{
		"--input-format=stream-json", // in every turn, since it changes what the model is told of its tools
		"--print", "--output-format=stream-json", "--verbose", "--forward-subagent-text", "--include-hook-events",
		"--model=" + turn.Model, "--permission-mode=acceptEdits",
		"--setting-sources=project", "--strict-mcp-config", "--settings=" + settings,
	}
	args = slices.Concat(args, offer, calendar)
	if turn.Effort != "" {
		args = append(args, "--effort="+turn.Effort)
	}
	if turn.Session != "" {
		args = append(args, "--resume="+turn.Session)
	}
	return args, nil
}

func environment(turn adapter.Turn) []string {
	variables := []string{
		"CLAUDE_CODE_MAX_RETRIES=2",                // by default a 401 takes three minutes to show
		"CLAUDE_CODE_NO_MODEL_FALLBACK=1",          // or an older model stands in after a 403 or 404
		"CLAUDE_CODE_DISABLE_REFUSAL_RETRY=1",      // or a model that refused gets a second try
		"CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP=1", // or a newer one stands in for an old name
		"CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS=1",   // its git status can open every note
		"CLAUDE_CODE_DISABLE_FILE_MENTIONS=1",      // an @path in the prompt would be opened in the agent's name
		"ENABLE_CLAUDEAI_MCP_SERVERS=false",        // the connectors of a subscription reach the real accounts
		"CLAUDE_CODE_DISABLE_AUTO_MEMORY=1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"CLAUDE_CODE_TMPDIR=" + turn.Home,
	}
	if turn.Date != "" {
		variables = append(variables, "CLAUDE_CODE_ENABLE_FUNCTION_HOOKS=1") // or a plugin's code may not load
	}
	return variables
}
