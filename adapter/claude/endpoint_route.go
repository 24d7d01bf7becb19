package claude

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/cloud"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// cloudRoute is a provider that a variable switches on, whatever ANTHROPIC_BASE_URL is.
type cloudRoute struct {
	name, switchedOnBy string
	// baseURL and skipsAuth are the variables for a gateway in front of it, and for one that signs the requests itself.
	baseURL, skipsAuth string
	// keys are the variables that hold a credential for it, and settings are its others.
	keys, settings []string
	// signIn finds the user's login to the cloud. It is nil where a trial cannot use one.
	signIn func(homeSetUp, *adapter.Route) error
}

// cloudRoutes are in the order in which the CLI prefers them.
var cloudRoutes = []cloudRoute{
	{
		name: "Amazon Bedrock", switchedOnBy: "CLAUDE_CODE_USE_BEDROCK",
		baseURL: "ANTHROPIC_BEDROCK_BASE_URL", skipsAuth: "CLAUDE_CODE_SKIP_BEDROCK_AUTH",
		settings: []string{
			"AWS_REGION", "ANTHROPIC_SMALL_FAST_MODEL_AWS_REGION", "ANTHROPIC_BEDROCK_REGION_PREFIX",
			"ANTHROPIC_BEDROCK_SERVICE_TIER",
		},
		signIn: homeSetUp.signInToAWS,
	},
	{
		name: "Microsoft Foundry", switchedOnBy: "CLAUDE_CODE_USE_FOUNDRY",
		baseURL: "ANTHROPIC_FOUNDRY_BASE_URL", skipsAuth: "CLAUDE_CODE_SKIP_FOUNDRY_AUTH",
		keys:     []string{foundryToken, "ANTHROPIC_FOUNDRY_API_KEY"},
		settings: []string{"ANTHROPIC_FOUNDRY_RESOURCE"},
		signIn:   homeSetUp.signInToAzure,
	},
	{
		name: "Claude Platform on AWS", switchedOnBy: "CLAUDE_CODE_USE_ANTHROPIC_AWS",
		baseURL: "ANTHROPIC_AWS_BASE_URL", skipsAuth: "CLAUDE_CODE_SKIP_ANTHROPIC_AWS_AUTH",
		keys:     []string{"ANTHROPIC_AWS_API_KEY"},
		settings: []string{"AWS_REGION", "ANTHROPIC_AWS_WORKSPACE_ID"},
		signIn:   homeSetUp.signInToAWS,
	},
	{
		name: "Amazon Bedrock Mantle", switchedOnBy: "CLAUDE_CODE_USE_MANTLE",
		baseURL: "ANTHROPIC_BEDROCK_MANTLE_BASE_URL", skipsAuth: "CLAUDE_CODE_SKIP_MANTLE_AUTH",
		settings: []string{"AWS_REGION"},
		signIn:   homeSetUp.signInToAWS,
	},
	{
		name: "Vertex AI", switchedOnBy: "CLAUDE_CODE_USE_VERTEX",
		baseURL: "ANTHROPIC_VERTEX_BASE_URL", skipsAuth: skipsVertexAuth,
		settings: []string{"CLOUD_ML_REGION", vertexProject, "GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT"},
		signIn:   homeSetUp.signInToGoogle,
	},
	{name: "Claude Platform on Google Cloud", switchedOnBy: "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD"},
	{name: "a gateway with a login of its own", switchedOnBy: "CLAUDE_CODE_USE_GATEWAY"},
}

const (
	foundryToken    = "ANTHROPIC_FOUNDRY_AUTH_TOKEN"
	skipsVertexAuth = "CLAUDE_CODE_SKIP_VERTEX_AUTH"
	vertexProject   = "ANTHROPIC_VERTEX_PROJECT_ID"
)

var (
	// anyRouteSettings say which models a name stands for, and what a server can take.
	anyRouteSettings = []string{
		"ANTHROPIC_SMALL_FAST_MODEL", "CLAUDE_CODE_SUBAGENT_MODEL", "ANTHROPIC_BETAS", "API_TIMEOUT_MS",
		"DISABLE_PROMPT_CACHING", "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS",
	}
	anyRoutePrefixes = []string{"ANTHROPIC_DEFAULT_", "VERTEX_REGION_"}
)

// Route implements [adapter.Router].
func (harness) Route(user *adapter.User, vault tree.Tree) (adapter.Route, error) {
	setUp, err := readSetUp(user, vault)
	if err != nil {
		return adapter.Route{}, err
	}
	route := adapter.Route{Env: setUp.sharedVariables(), Hidden: slices.Clone(credentials)}
	for name := range user.Variables(keyVariable, tokenVariable, subscriptionVariable) {
		route.Env[name] = "" // Unless the route takes it up, not even --env may bring it back.
	}
	if len(setUp.users.ModelOverrides) > 0 {
		maps.Copy(setUp.users.ModelOverrides, setUp.vaults.ModelOverrides)
		overrides, err := json.Marshal(setUp.users.ModelOverrides)
		if err != nil {
			return adapter.Route{}, err
		}
		route.Settings = []string{string(overrides)}
	}
	var chosen []cloudRoute
	for _, each := range cloudRoutes {
		if setUp.isOn(each.switchedOnBy) {
			chosen = append(chosen, each)
		}
	}
	if len(chosen) == 0 {
		setUp.goDirect(&route)
		return route, nil
	}
	for _, each := range chosen { // Bedrock and Mantle can be on together.
		maps.Copy(route.Env, setUp.all.Variables(append(each.settings, each.switchedOnBy, each.baseURL, each.skipsAuth)...))
		route.Addresses = append(route.Addresses, setUp.all.Env[each.baseURL])
	}
	err = setUp.goThrough(chosen[0], &route)
	return route, err
}

// isOn reads a switch as the CLI does.
func (s homeSetUp) isOn(name string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(s.all.Env[name])))
}

// sharedVariables are those that count on every route.
func (s homeSetUp) sharedVariables() map[string]string {
	env := s.all.Variables(append(anyRouteSettings, headersVariable)...)
	maps.Copy(env, s.own.Variables(adapter.NetworkVariables()...))
	for name, value := range s.all.Env {
		if slices.ContainsFunc(anyRoutePrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			env[name] = value
		}
	}
	return env
}

// goDirect leads to Anthropic, or to a server that speaks its API.
func (s homeSetUp) goDirect(route *adapter.Route) {
	address := s.all.Env[baseURLVariable]
	maps.Copy(route.Env, s.all.Variables(baseURLVariable, subscriptionVariable))
	route.Server = adapter.HostOf(address)
	route.API = &adapter.API{URL: address, KeyVariable: keyVariable, TokenVariable: tokenVariable}
	s.useKeys(route)
	route.Credential = cmp.Or(route.Credential, s.all.FirstSet(subscriptionVariable, headersVariable))
	if route.Credential == "" && address != "" {
		route.Keyless = true
		route.Env[keyVariable] = adapter.NoKey
	}
}

// useKeys signs in with Anthropic's own variables. What the user's helper prints stands in for each that is not set.
func (s homeSetUp) useKeys(route *adapter.Route) {
	maps.Copy(route.Env, s.all.Variables(keyVariable, tokenVariable))
	route.Credential = s.all.FirstSet(keyVariable, tokenVariable)
	if s.vaults.KeyHelper != "" { // The CLI runs it, inside the trial.
		route.Credential = cmp.Or(route.Credential, "the vault's apiKeyHelper")
		return
	}
	if s.users.KeyHelper == "" {
		return
	}
	route.Env[subscriptionVariable] = ""
	route.Credential = "apiKeyHelper"
	route.SignIn = func(ctx context.Context, _ adapter.Turn) (adapter.Grant, error) {
		key, err := s.own.Run(ctx, adapter.Helper{
			Name:    "the apiKeyHelper in your settings",
			Command: []string{"sh", "-c", s.users.KeyHelper},
			Remedy:  "run it yourself to see why",
		})
		return adapter.Grant{Env: map[string]string{
			keyVariable:   cmp.Or(s.all.Env[keyVariable], key),
			tokenVariable: cmp.Or(s.all.Env[tokenVariable], key),
		}}, err
	}
}

// goThrough leads to a cloud. Anthropic's own keys go only to a gateway that asks for no login to the cloud.
func (s homeSetUp) goThrough(chosen cloudRoute, route *adapter.Route) error {
	if chosen.signIn == nil {
		return fmt.Errorf("%s sends claude to %s, which a trial cannot use; "+
			"give each arm a server of its own, as in MODEL,endpoint=URL", chosen.switchedOnBy, chosen.name)
	}
	route.Server = chosen.name
	if address := s.all.Env[chosen.baseURL]; address != "" {
		route.Server += " at " + adapter.HostOf(address)
	}
	route.Hidden = append(route.Hidden, chosen.keys...)
	route.Credential = s.all.FirstSet(chosen.keys...)
	switch {
	case route.Credential != "":
		maps.Copy(route.Env, s.all.Variables(chosen.keys...))
	case s.isOn(chosen.skipsAuth):
		s.useKeys(route)
		route.Credential = cmp.Or(route.Credential, s.all.FirstSet(cloud.BedrockToken, headersVariable))
		route.Keyless = route.Credential == ""
		route.Hidden = append(route.Hidden, cloud.BedrockToken)
		maps.Copy(route.Env, s.all.Variables(cloud.BedrockToken))
	default:
		return chosen.signIn(s, route)
	}
	return nil
}
