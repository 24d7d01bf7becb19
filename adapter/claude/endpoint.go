package claude

import (
	"slices"

	"github.com/vaultgate/migrate/adapter"
)

const login = "set ANTHROPIC_API_KEY, or with a subscription run `claude setup-token` and set CLAUDE_CODE_OAUTH_TOKEN"

var credentials = []string{
	"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS",
}

// cloudSwitches send the CLI to a cloud's own server, whatever its base URL is.
var cloudSwitches = []string{"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"}

// pinEndpoint keeps the vault's settings, which outrank the environment, from replacing an arm's own endpoint
// or sending it a key. The settings go on the command line, so they never get a real key.
func (s *settings) pinEndpoint(turn adapter.Turn) {
	s.KeyHelper = new("")
	s.Env["ANTHROPIC_BASE_URL"] = turn.Env["ANTHROPIC_BASE_URL"]
	for _, name := range cloudSwitches {
		s.Env[name] = ""
	}
	for _, name := range credentials {
		if value := turn.Env[name]; value == "" || value == adapter.NoKey {
			s.Env[name] = value
		}
	}
	hasToken := turn.Env["ANTHROPIC_AUTH_TOKEN"] != "" || turn.Env["CLAUDE_CODE_OAUTH_TOKEN"] != ""
	if hasToken && turn.Env["ANTHROPIC_API_KEY"] == adapter.NoKey {
		s.Env["ANTHROPIC_API_KEY"] = ""
	}
}

// routeSettings are the route's share of the settings.
type routeSettings struct{}

// pinRoute keeps the vault's settings from undoing the turn's route.
func (s *settings) pinRoute(turn adapter.Turn) {
	if turn.OwnEndpoint {
		s.pinEndpoint(turn)
	}
}

// hiddenVariables names those that the agent's shell must not get.
func hiddenVariables(turn adapter.Turn) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(credentials, turn.Route.Hidden))))
}
