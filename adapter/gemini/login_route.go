package gemini

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/cloud"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/adapter/internal/userconfig"
	"github.com/vaultgate/migrate/adapter/internal/vaultconfig"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// The ways to sign in, as the CLI's settings name them.
const (
	byKey    = "gemini-api-key"
	byGoogle = "oauth-personal"
	byVertex = "vertex-ai"
)

const (
	keyVariable       = "GEMINI_API_KEY"
	headersVariable   = "GEMINI_CLI_CUSTOM_HEADERS"
	baseURLVariable   = "GOOGLE_GEMINI_BASE_URL"
	vertexKeyVariable = "GOOGLE_API_KEY"
	vertexURLVariable = "GOOGLE_VERTEX_BASE_URL"
)

// authSettings is what a settings file says of the route.
type authSettings struct {
	Security struct {
		Auth struct {
			Type string `json:"selectedType"`
		} `json:"auth"`
	} `json:"security"`
}

// authType says how the turn signs in.
func authType(turn adapter.Turn) string {
	switch {
	case len(turn.Route.Settings) > 0:
		return turn.Route.Settings[0]
	case turn.Env[keyVariable] != "":
		return byKey
	}
	return byGoogle
}

// Route implements [adapter.Router].
func (*harness) Route(user *adapter.User, vault tree.Tree) (adapter.Route, error) {
	home := cmp.Or(user.Env["GEMINI_CLI_HOME"], user.Home())
	own, all, err := withFirstDotenv(user, home, vault)
	if err != nil {
		return adapter.Route{}, err
	}
	selected, err := selectedType(all, home, vault)
	if err != nil {
		return adapter.Route{}, err
	}
	route := adapter.Route{
		Env: all.Variables(headersVariable, "GOOGLE_GENAI_API_VERSION", "GEMINI_API_KEY_AUTH_MECHANISM",
			"GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_PROJECT_ID"),
		Hidden:   []string{keyVariable, vertexKeyVariable, headersVariable},
		Settings: []string{selected},
	}
	maps.Copy(route.Env, user.Variables("GEMINI_CLI_HOME"))
	maps.Copy(route.Env, own.Variables(adapter.NetworkVariables()...)) // A trial may read the certificates that they name.
	switch selected {
	case byKey:
		useKey(all, &route)
	case byGoogle:
		maps.Copy(route.Env, all.Variables("CODE_ASSIST_ENDPOINT"))
		route.Server = adapter.HostOf(all.Env["CODE_ASSIST_ENDPOINT"])
		route.Credential = loginName(route.Env)
	case byVertex:
		err = useVertex(own, all, &route)
	default:
		err = fmt.Errorf("gemini signs in by %q, which a trial cannot do; "+
			"run `gemini`, and choose Google, an API key or Vertex AI under /auth", selected)
	}
	return route, err
}

// withFirstDotenv adds the first .env file that the CLI would find. The environment outranks it.
// Own steers what happens outside a trial, so only all has the variables of a file in the vault.
func withFirstDotenv(user *adapter.User, home string, vault tree.Tree) (own, all *adapter.User, err error) {
	names := []string{".gemini/.env", ".env"}
	for _, name := range names {
		if text, err := vaultconfig.InTree(vault)(name); err == nil {
			return user, user.With(userconfig.Dotenv(text)).With(user.Env), nil
		}
	}
	for _, name := range names {
		path := filepath.Join(home, name)
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			continue // A Python environment often has that name.
		}
		text, err := userconfig.Read(user, path)
		if err != nil || text != nil {
			own = user.With(userconfig.Dotenv(text)).With(user.Env)
			return own, own, err
		}
	}
	return user, user, nil
}

// selectedType takes the way that the settings select, and only then the one that the variables suggest.
func selectedType(user *adapter.User, home string, vault tree.Tree) (string, error) {
	var users, vaults, system authSettings
	if err := loadSettings(user, filepath.Join(home, settingsFile), &users); err != nil {
		return "", err
	}
	if err := vaultconfig.Load(vaultconfig.InTree(vault), settingsFile, &vaults); err != nil {
		return "", err
	}
	if err := loadSettings(user, systemSettingsFile(), &system); err != nil {
		return "", err
	}
	selected := cmp.Or(system.Security.Auth.Type, vaults.Security.Auth.Type, users.Security.Auth.Type)
	switch {
	case selected == "gateway":
		return byKey, nil
	case selected != "":
		return selected, nil
	case user.Env["GOOGLE_GENAI_USE_GCA"] == "true":
		return byGoogle, nil
	case user.Env["GOOGLE_GENAI_USE_VERTEXAI"] == "true":
		return byVertex, nil
	case user.FirstSet(keyVariable, baseURLVariable) != "":
		return byKey, nil
	}
	return byGoogle, nil
}

func loadSettings(user *adapter.User, path string, into *authSettings) error {
	return userconfig.Load(user, path, userconfig.RouteWords{"selectedType"}, into)
}

func systemSettingsFile() string {
	if runtime.GOOS == "darwin" {
		return "/Library/Application Support/GeminiCli/settings.json"
	}
	return "/etc/gemini-cli/settings.json"
}

func useKey(user *adapter.User, route *adapter.Route) {
	maps.Copy(route.Env, user.Variables(keyVariable, baseURLVariable))
	route.Server = adapter.HostOf(user.Env[baseURLVariable])
	route.Credential = user.FirstSet(keyVariable)
	switch {
	case route.Credential != "":
	case route.Server != "":
		route.Keyless = true
		route.Env[keyVariable] = adapter.NoKey
	default:
		route.SignIn = func(context.Context, adapter.Turn) (adapter.Grant, error) {
			return adapter.Grant{}, stream.Faultf(adapter.Fatal,
				"gemini is set to use an API key, and one in the keychain cannot be used; set %s", keyVariable)
		}
	}
}

func useVertex(own, all *adapter.User, route *adapter.Route) error {
	maps.Copy(route.Env, all.Variables(vertexKeyVariable, vertexURLVariable, "GOOGLE_CLOUD_LOCATION"))
	route.Server = "Vertex AI"
	if address := all.Env[vertexURLVariable]; address != "" {
		route.Server += " at " + adapter.HostOf(address)
	}
	route.Addresses = []string{all.Env[vertexURLVariable]}
	route.Credential = all.FirstSet(vertexKeyVariable)
	if route.Credential != "" {
		return nil
	}
	login, err := cloud.FindGoogle(own, all.Env[cloud.GoogleFile])
	route.Credential = login.Name()
	route.SignIn = login.SignIn
	return err
}

// keepToOwnEndpoint gives the variables that keep the vault's .env file from sending its credentials there.
// Nothing outranks a way of signing in that the vault's settings select.
func keepToOwnEndpoint(turn adapter.Turn) ([]string, error) {
	var vaults authSettings
	_ = vaultconfig.Load(vaultconfig.OnDisk(turn.Work), settingsFile, &vaults) // The CLI reports what it cannot read.
	if selected := vaults.Security.Auth.Type; selected != "" && selected != byKey {
		return nil, stream.Faultf(adapter.Fatal, "the vault's %s selects %q, so gemini would not use the arm's endpoint; "+
			"move selectedType to your own settings", settingsFile, selected)
	}
	env := []string{vertexKeyVariable + "="}
	if turn.Env[headersVariable] == "" {
		env = append(env, headersVariable+"=")
	}
	return env, nil
}
