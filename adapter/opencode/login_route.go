package opencode

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/cloud"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

//go:embed login_route.js
var routePlugin string

// routeVariable holds a [pluginRoute].
const routeVariable = "OPENCODE_ROUTE"

// pluginRoute is what login_route.js is told.
type pluginRoute struct {
	Provider string `json:"provider"`
	// Layers are that provider's settings. Each outranks those before it.
	Layers      []jsontext.Value `json:"layers"`
	OwnEndpoint bool             `json:"ownEndpoint"`
}

// baseURLs name the variable that sends a provider elsewhere.
var baseURLs = map[string]string{
	"openai": "OPENAI_BASE_URL", compatible: "OPENAI_BASE_URL", "anthropic": "ANTHROPIC_BASE_URL",
}

// otherKeys and otherSettings are the variables of built-in providers that only that provider's turns get.
var (
	otherKeys = map[string][]string{
		"azure":                    {"AZURE_API_KEY"},
		"azure-cognitive-services": {"AZURE_COGNITIVE_SERVICES_API_KEY"},
		"lmstudio":                 {"LMSTUDIO_API_KEY"},
	}
	otherSettings = map[string][]string{
		"azure":                    {"AZURE_RESOURCE_NAME"},
		"azure-cognitive-services": {"AZURE_COGNITIVE_SERVICES_RESOURCE_NAME"},
	}
	vertexSettings = []string{
		"GOOGLE_VERTEX_PROJECT", "GOOGLE_CLOUD_PROJECT", "GCP_PROJECT", "GCLOUD_PROJECT",
		"GOOGLE_VERTEX_LOCATION", "GOOGLE_CLOUD_LOCATION", "VERTEX_LOCATION",
	}
)

const (
	bedrock     = "amazon-bedrock"
	lmStudioURL = "http://127.0.0.1:1234/v1"
)

// configured is a provider as all the settings together define it.
type configured struct {
	providerSettings
	layers []jsontext.Value
}

// providers are all that the user's own CLI would know from settings, by name. A model's name chooses one.
type providers struct {
	user   *adapter.User
	byName map[string]configured
}

// Route implements [adapter.Router].
func (harness) Route(user *adapter.User, vault tree.Tree) (adapter.Route, error) {
	known, err := findProviders(user, vault)
	if err != nil {
		return adapter.Route{}, err
	}
	route := adapter.Route{
		Env:    user.Variables(append(allKeys(), slices.Collect(maps.Values(baseURLs))...)...),
		Hidden: slices.Concat(allKeys(), cloud.AWSCredentials),
		SignIn: known.signIn,
	}
	for _, name := range slices.Sorted(maps.Keys(otherKeys)) {
		route.Hidden = append(route.Hidden, otherKeys[name]...)
	}
	for _, name := range slices.Sorted(maps.Keys(known.byName)) {
		route.Addresses = append(route.Addresses, known.addressesOf(name)...)
		route.Hidden = append(route.Hidden, known.byName[name].Keys...)
	}
	if len(route.Addresses) > 0 {
		route.Addresses = append(route.Addresses, "") // Any other provider is at its vendor's.
	}
	if user.Env["LMSTUDIO_API_KEY"] != "" {
		route.Addresses = append(route.Addresses, lmStudioURL, "")
	}
	servers := known.servers()
	if len(servers) > 0 {
		route.Server = "the model's provider (" + strings.Join(servers, ", ") + ")"
	}
	route.Credential = cmp.Or(loginName(), user.FirstSet(route.Hidden...), known.keyName())
	route.Keyless = route.Credential == "" && len(servers) > 0
	return route, nil
}

func findProviders(user *adapter.User, vault tree.Tree) (providers, error) {
	layers, err := providerLayers(user, vault)
	if err != nil {
		return providers{}, err
	}
	known := providers{user: user, byName: map[string]configured{}}
	for _, layer := range layers {
		for name, entry := range layer.Providers {
			provider := known.byName[name]
			if stream.Decode(entry, &provider.providerSettings) != nil {
				return providers{}, fmt.Errorf("the provider %q in opencode's settings is not valid; repair it", name)
			}
			provider.layers = append(provider.layers, entry)
			known.byName[name] = provider
		}
	}
	return known, nil
}

// addressesOf gives those of a provider that the settings name.
func (p providers) addressesOf(name string) []string {
	addresses := p.byName[name].addresses()
	if name == "lmstudio" && len(addresses) == 0 {
		return []string{lmStudioURL}
	}
	return addresses
}

// servers names each provider that the settings or the environment send elsewhere, with each of its hosts.
func (p providers) servers() []string {
	var servers []string
	for _, name := range slices.Sorted(maps.Keys(p.byName)) {
		for _, address := range p.addressesOf(name) { // Each of its models can have its own.
			server := name + " at " + adapter.HostOf(address)
			if !slices.Contains(servers, server) {
				servers = append(servers, server)
			}
		}
	}
	for _, name := range []string{"anthropic", "openai"} {
		address := p.user.Env[baseURLs[name]]
		if address != "" && len(p.addressesOf(name)) == 0 {
			servers = append(servers, name+" at "+adapter.HostOf(address))
		}
	}
	return servers
}

// keyName is empty unless the settings hold a key.
func (p providers) keyName() string {
	for _, provider := range p.byName {
		if provider.Options.Key != "" {
			return "a key in opencode.json"
		}
	}
	return ""
}

// signIn gives a turn the settings and the credentials of its own provider, and of no other.
func (p providers) signIn(ctx context.Context, turn adapter.Turn) (adapter.Grant, error) {
	name, _ := splitModel(turn)
	provider := p.byName[name]
	grant, err := p.signInToCloud(ctx, name, turn)
	if err != nil {
		return adapter.Grant{}, err
	}
	maps.Copy(grant.Env, p.user.Variables(slices.Concat(otherKeys[name], otherSettings[name], provider.Keys)...))
	grant.Secrets = append(grant.Secrets, provider.secrets()...)

	// The CLI prefers a stored login. A key is still taken for the server that the environment names beside it.
	logins, err := storedLogins()
	if err != nil {
		return adapter.Grant{}, err
	}
	_, isStored := logins[name]
	key := vendorKeys[name]
	if isStored && key != "" && p.user.Env[baseURLs[name]] == "" {
		grant.Env[key] = ""
	}
	if len(provider.layers) == 0 {
		return grant, nil
	}
	layers := provider.layers
	if name == bedrock {
		layers = append(slices.Clone(layers), jsontext.Value(`{"options": {"profile": ""}}`)) // It has the keys.
	}
	grant.Env[routeVariable], err = pluginRoute{Provider: name, Layers: layers}.text()
	return grant, err
}

// ownEndpointVariables keep the vault's settings from replacing an arm's own endpoint.
func ownEndpointVariables(turn adapter.Turn) ([]string, error) {
	if !turn.OwnEndpoint {
		return nil, nil
	}
	name, _ := splitModel(turn)
	text, err := pluginRoute{Provider: name, OwnEndpoint: true}.text()
	return []string{routeVariable + "=" + text}, err
}

// hiddenVariables names those that the agent's shell must not get.
func hiddenVariables(turn adapter.Turn) []string {
	isUnused := func(name string) bool { return turn.Env[name] == "" }
	used := slices.DeleteFunc(slices.Clone(turn.Route.Hidden), isUnused)
	return slices.Concat(allKeys(), used, []string{loginVariable, routeVariable, cloud.GoogleFile})
}

func (r pluginRoute) text() (string, error) {
	text, err := json.Marshal(r, jsontext.AllowDuplicateNames(true))
	return string(text), err
}

// signInToCloud gives nothing for any other provider, nor for one that has a key of its own.
func (p providers) signInToCloud(ctx context.Context, name string, turn adapter.Turn) (adapter.Grant, error) {
	options := p.byName[name].Options
	logins, _ := storedLogins() // The caller reports a file that cannot be read.
	_, isStored := logins[name]
	switch {
	case name == bedrock:
		login, err := cloud.FindAWS(p.user, cmp.Or(options.Profile, p.user.Env[cloud.AWSProfile]))
		if err != nil || isStored || options.Key != "" {
			return adapter.Grant{Env: login.Variables()}, err
		}
		grant, err := login.SignIn(ctx, turn)
		if err == nil {
			maps.Copy(grant.Env, login.Variables())
		}
		return grant, err
	case strings.HasPrefix(name, "google-vertex"):
		login, err := cloud.FindGoogle(p.user, "")
		if err != nil {
			return adapter.Grant{}, err
		}
		grant, err := login.SignIn(ctx, turn)
		if err == nil {
			maps.Copy(grant.Env, p.user.Variables(vertexSettings...))
		}
		return grant, err
	}
	return adapter.Grant{Env: map[string]string{}}, nil
}
