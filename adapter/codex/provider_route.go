package codex

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/cloud"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/adapter/internal/userconfig"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

const (
	execKeyVariable = "CODEX_API_KEY"
	keyVariable     = "OPENAI_API_KEY"
	baseURLVariable = "OPENAI_BASE_URL"
	// providerKey holds the key of any other provider than OpenAI, wherever the user keeps it.
	providerKey = "MODEL_PROVIDER_KEY"
	// providerHeader starts the name of each variable that holds one of its headers.
	providerHeader = "MODEL_PROVIDER_HEADER_"
)

// localPorts are those of the providers that the CLI knows on this machine.
var localPorts = map[string]string{"ollama": "11434", "lmstudio": "1234"}

// Route implements [adapter.Router]. The CLI takes no route from a vault's settings.
func (harness) Route(user *adapter.User, _ tree.Tree) (adapter.Route, error) {
	folder, err := filepath.Abs(cmp.Or(user.Env["CODEX_HOME"], filepath.Join(user.Home(), stateFolder)))
	if err != nil {
		return adapter.Route{}, err
	}
	config, err := readRouteConfig(user, folder)
	if err != nil {
		return adapter.Route{}, err
	}
	user, err = withOwnDotenv(user, folder)
	if err != nil {
		return adapter.Route{}, err
	}
	route := adapter.Route{Env: user.Variables(adapter.NetworkVariables()...)}
	route.Env["CODEX_HOME"] = folder
	id := cmp.Or(config.Provider, "openai")
	chosen, isDefined := config.Providers[id]
	switch {
	case id == "openai":
		config.goToOpenAI(user, &route)
	case strings.HasPrefix(id, "amazon-bedrock"):
		err = chosen.goToBedrock(id, user, &route)
	case isDefined:
		err = config.goTo(id, chosen, user, &route)
	case localPorts[id] != "":
		address := "http://localhost:" + cmp.Or(user.Env["CODEX_OSS_PORT"], localPorts[id]) + "/v1"
		err = config.goTo(id, provider{BaseURL: cmp.Or(user.Env["CODEX_OSS_BASE_URL"], address)}, user, &route)
	default:
		err = fmt.Errorf("the model_provider %q is not defined in %s; define it under model_providers",
			id, filepath.Join(folder, "config.toml"))
	}
	if err != nil {
		return adapter.Route{}, err
	}
	return route, checkAddresses(append(route.Addresses, route.Env[baseURLVariable]))
}

// checkAddresses refuses one that holds a credential, since the CLI is given each on its command line.
func checkAddresses(addresses []string) error {
	for _, address := range addresses {
		if holdsCredential(address) {
			return fmt.Errorf("the base URL of codex at %s holds a password or a key, which a trial would show on its "+
				"command line; define the server under model_providers in config.toml, and move that to env_key or "+
				"http_headers", adapter.HostOf(address))
		}
	}
	return nil
}

func holdsCredential(address string) bool {
	_, query, _ := strings.Cut(address, "?")
	for parameter := range strings.SplitSeq(query, "&") {
		name, _, _ := strings.Cut(parameter, "=")
		if userconfig.NamesCredential(name) {
			return true
		}
	}
	parsed, err := url.Parse(address) // A sign in a password can keep it from parsing.
	return strings.Contains(address, "@") && (err != nil || parsed.User != nil || parsed.Host == "")
}

// goToOpenAI leads to the built-in provider, at its own address or the user's.
func (c routeConfig) goToOpenAI(user *adapter.User, route *adapter.Route) {
	address := cmp.Or(c.BaseURL, user.Env[baseURLVariable])
	maps.Copy(route.Env, user.Variables("OPENAI_ORGANIZATION", "OPENAI_PROJECT"))
	if address != "" {
		route.Env[baseURLVariable] = address
	}
	route.Server = adapter.HostOf(address)
	c.useLogin(user, route)

	// The CLI itself never sends OPENAI_API_KEY. It is taken for the server that the environment names beside it,
	// and for OpenAI's own where the user has no login.
	isPaired := c.BaseURL == "" && address != "" && route.Credential != execKeyVariable
	isLastResort := address == "" && route.Credential == "" && !c.mayUseKeyring()
	if user.Env[keyVariable] != "" && (isPaired || isLastResort) {
		route.Env[keyVariable] = user.Env[keyVariable]
		route.Credential = keyVariable
	}
	route.Keyless = route.Credential == "" && address != "" && !c.mayUseKeyring()
	route.API = &adapter.API{URL: address, KeyVariable: keyVariable}
	if route.Credential == execKeyVariable {
		route.API.KeyVariable = execKeyVariable
	}
}

// mayUseKeyring says that the user can have a login that we cannot see.
func (c routeConfig) mayUseKeyring() bool { return c.Store == "keyring" || c.Store == "auto" }

// useLogin signs in as `codex exec` does: with its own variable, or else with what `codex login` stored.
func (c routeConfig) useLogin(user *adapter.User, route *adapter.Route) {
	maps.Copy(route.Env, user.Variables(execKeyVariable))
	route.Hidden = append(route.Hidden, execKeyVariable, keyVariable)
	route.Credential = cmp.Or(user.FirstSet(execKeyVariable), loginName(route.Env))
	if c.AccountURL != "" {
		route.Settings = append(route.Settings, "chatgpt_base_url="+quote(c.AccountURL))
		route.Addresses = append(route.Addresses, c.AccountURL)
	}
}

// goTo leads to a provider that the user defined. Its credentials go in variables, never in the settings.
func (c routeConfig) goTo(id string, p provider, user *adapter.User, route *adapter.Route) error {
	if slices.ContainsFunc(slices.Collect(maps.Keys(p.Query)), userconfig.NamesCredential) {
		return fmt.Errorf("the provider %q of codex has a credential in its query_params, "+
			"which a trial would show on its command line; move it to env_key or http_headers", id)
	}
	route.Server = id
	if p.BaseURL != "" {
		route.Server += " at " + adapter.HostOf(p.BaseURL)
	}
	route.Addresses = append(route.Addresses, p.BaseURL)
	defined := p.definition(id)
	headers := p.headersFor(user, route)
	defined["env_http_headers"] = headers.String()
	switch {
	case p.KeyVariable != "" || p.Token != "" || p.Auth.Command != "":
		defined["env_key"] = quote(providerKey)
		p.useOwnKey(id, user, route)
	case p.UsesLogin:
		defined["requires_openai_auth"] = "true"
		c.useLogin(user, route)
		route.Keyless = route.Credential == "" && !c.mayUseKeyring()
	default:
		route.Keyless = true
	}
	route.OwnLogin = defined["requires_openai_auth"] == ""
	route.Settings = append(route.Settings, `model_provider="direct"`, "model_providers.direct="+defined.String())
	if route.OwnLogin && len(p.Query) == 0 && len(headers) == 0 {
		route.API = &adapter.API{URL: p.BaseURL, KeyVariable: providerKey}
	}
	return nil
}

// definition is all of the provider's settings but those for signing in. The CLI knows Azure by its name or address.
func (p provider) definition(id string) table {
	defined := table{"name": quote(cmp.Or(p.Name, id)), "request_max_retries": "1", "stream_max_retries": "2"}
	if p.BaseURL != "" {
		defined["base_url"] = quote(p.BaseURL)
	}
	if p.Wire != "" {
		defined["wire_api"] = quote(p.Wire)
	}
	if p.IdleMillis != 0 {
		defined["stream_idle_timeout_ms"] = fmt.Sprint(p.IdleMillis)
	}
	query := table{}
	for name, value := range p.Query {
		query[name] = quote(value)
	}
	if len(query) > 0 {
		defined["query_params"] = query.String()
	}
	return defined
}

// headersFor puts each header's value in a variable, since it may be a key, and says which.
func (p provider) headersFor(user *adapter.User, route *adapter.Route) table {
	values := map[string]string{}
	maps.Copy(values, p.Headers)
	for header, variable := range p.HeaderVariables {
		values[header] = cmp.Or(user.Env[variable], values[header])
	}
	headers := table{}
	for i, header := range slices.Sorted(maps.Keys(values)) {
		variable := fmt.Sprint(providerHeader, i)
		headers[header] = quote(variable)
		route.Env[variable] = values[header]
		if userconfig.NamesCredential(header) || userconfig.NamesCredential(p.HeaderVariables[header]) {
			route.Hidden = append(route.Hidden, variable)
		}
	}
	return headers
}

func (p provider) useOwnKey(id string, user *adapter.User, route *adapter.Route) {
	route.Hidden = append(route.Hidden, providerKey)
	switch {
	case p.KeyVariable != "" && user.Env[p.KeyVariable] == "":
		route.SignIn = func(context.Context, adapter.Turn) (adapter.Grant, error) {
			return adapter.Grant{}, stream.Faultf(adapter.Fatal,
				"the provider %q of codex takes its key from %s, which is not set; export it", id, p.KeyVariable)
		}
	case p.KeyVariable != "":
		route.Credential = p.KeyVariable
		route.Env[providerKey] = user.Env[p.KeyVariable]
	case p.Token != "":
		route.Credential = "the token in config.toml"
		route.Env[providerKey] = p.Token
	default:
		route.Credential = "the auth command in config.toml"
		route.SignIn = func(ctx context.Context, _ adapter.Turn) (adapter.Grant, error) {
			key, err := user.Run(ctx, adapter.Helper{
				Name:    route.Credential,
				Command: append([]string{p.Auth.Command}, p.Auth.Args...),
				Dir:     p.Auth.Dir,
				Remedy:  "run it yourself to see why",
			})
			return adapter.Grant{Env: map[string]string{providerKey: key}}, err
		}
	}
}

// goToBedrock leads to the built-in provider, which takes few settings.
func (p provider) goToBedrock(id string, user *adapter.User, route *adapter.Route) error {
	login, err := cloud.FindAWS(user, cmp.Or(p.AWS.Profile, user.Env[cloud.AWSProfile]))
	if err != nil {
		return err
	}
	maps.Copy(route.Env, login.Variables())
	route.Server = "Amazon Bedrock"
	route.Credential = login.Name()
	route.OwnLogin = true
	route.Hidden = cloud.AWSCredentials
	route.Addresses = []string{p.BaseURL}
	route.SignIn = login.SignIn
	route.Settings = []string{"model_provider=" + quote(id)}
	if region := cmp.Or(p.AWS.Region, route.Env["AWS_REGION"]); region != "" {
		route.Settings = append(route.Settings, "model_providers."+id+".aws.region="+quote(region))
	}
	if p.BaseURL != "" {
		route.Server += " at " + adapter.HostOf(p.BaseURL)
		route.Settings = append(route.Settings, "model_providers."+id+".base_url="+quote(p.BaseURL))
	}
	return nil
}
