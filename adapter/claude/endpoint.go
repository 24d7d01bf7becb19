package claude

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/cloud"
)

const login = "set ANTHROPIC_API_KEY, " +
	"or with a subscription run `claude setup-token` and set CLAUDE_CODE_OAUTH_TOKEN; " +
	"`migrate doctor` names the route that your settings choose"

const (
	baseURLVariable      = "ANTHROPIC_BASE_URL"
	keyVariable          = "ANTHROPIC_API_KEY"
	tokenVariable        = "ANTHROPIC_AUTH_TOKEN"
	subscriptionVariable = "CLAUDE_CODE_OAUTH_TOKEN"
	headersVariable      = "ANTHROPIC_CUSTOM_HEADERS"
)

var credentials = []string{keyVariable, tokenVariable, subscriptionVariable, headersVariable}

// pinRoute keeps the vault's settings, which outrank the environment, from undoing the turn's route.
func (s *settings) pinRoute(turn adapter.Turn) {
	if turn.OwnEndpoint {
		s.pinEndpoint(turn)
		return
	}
	for _, overrides := range turn.Route.Settings {
		s.ModelOverrides = jsontext.Value(overrides)
	}
	if turn.Route.SignIn != nil && slices.Contains(turn.Route.Hidden, cloud.BedrockToken) {
		s.Env[cloud.AWSProfile] = "" // The trial has the profile's keys, and not its files.
	}
}

// pinEndpoint keeps them from replacing an arm's own endpoint, or sending it a key.
func (s *settings) pinEndpoint(turn adapter.Turn) {
	s.KeyHelper = new("")
	s.ProxyHelper = new("")
	s.Env[baseURLVariable] = turn.Env[baseURLVariable]
	for _, each := range cloudRoutes {
		s.Env[each.switchedOnBy] = ""
	}
	for _, name := range slices.Concat(credentials, adapter.ProxyVariables()) {
		if value := turn.Env[name]; value == "" || value == adapter.NoKey {
			s.Env[name] = value
		}
	}
	hasToken := turn.Env[tokenVariable] != "" || turn.Env[subscriptionVariable] != ""
	if hasToken && turn.Env[keyVariable] == adapter.NoKey {
		s.Env[keyVariable] = ""
	}
}

// hiddenVariables names those that the agent's shell must not get.
func hiddenVariables(turn adapter.Turn) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(credentials, turn.Route.Hidden))))
}
