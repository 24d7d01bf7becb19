package codex

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/userconfig"
)

var routeWords = userconfig.RouteWords{"model_provider", "_base_url", "profile", "cli_auth_credentials_store"}

// routeConfig is what a config.toml says of the route.
type routeConfig struct {
	routeChoice
	Providers map[string]provider    `toml:"model_providers"`
	Store     string                 `toml:"cli_auth_credentials_store"`
	Profile   string                 `toml:"profile"`
	Profiles  map[string]routeChoice `toml:"profiles"`
}

// routeChoice is the part that a profile can replace.
type routeChoice struct {
	Provider   string `toml:"model_provider"`
	BaseURL    string `toml:"openai_base_url"`
	AccountURL string `toml:"chatgpt_base_url"`
}

// provider is an entry of model_providers.
type provider struct {
	Name       string            `toml:"name"`
	BaseURL    string            `toml:"base_url"`
	Wire       string            `toml:"wire_api"`
	Query      map[string]string `toml:"query_params"`
	IdleMillis int               `toml:"stream_idle_timeout_ms"`

	KeyVariable     string            `toml:"env_key"`
	Token           string            `toml:"experimental_bearer_token"`
	Headers         map[string]string `toml:"http_headers"`
	HeaderVariables map[string]string `toml:"env_http_headers"`
	UsesLogin       bool              `toml:"requires_openai_auth"`
	Auth            struct {
		Command string   `toml:"command"`
		Args    []string `toml:"args"`
		Dir     string   `toml:"cwd"`
	} `toml:"auth"`
	AWS struct {
		Profile string `toml:"profile"`
		Region  string `toml:"region"`
	} `toml:"aws"`
}

// readRouteConfig stacks the machine's settings, the user's, and those of their default profile.
func readRouteConfig(user *adapter.User, folder string) (routeConfig, error) {
	var stacked routeConfig
	own := filepath.Join(folder, "config.toml")
	if err := errors.Join(stacked.add(user, systemConfigFile), stacked.add(user, own)); err != nil {
		return routeConfig{}, err
	}
	if stacked.Profile == "" {
		return stacked, nil
	}
	if chosen, found := stacked.Profiles[stacked.Profile]; found {
		stacked.Provider = cmp.Or(chosen.Provider, stacked.Provider)
		stacked.BaseURL = cmp.Or(chosen.BaseURL, stacked.BaseURL)
		stacked.AccountURL = cmp.Or(chosen.AccountURL, stacked.AccountURL)
		return stacked, nil
	}
	file := filepath.Join(folder, stacked.Profile+".config.toml")
	if _, err := user.ReadSettings(file); err != nil {
		return routeConfig{}, userconfig.Unreadable(own, fmt.Errorf("there is no profile %q", stacked.Profile))
	}
	err := stacked.add(user, file)
	return stacked, err
}

func (c *routeConfig) add(user *adapter.User, path string) error {
	text, err := userconfig.Read(user, path)
	if err != nil || !routeWords.AreIn(text) {
		return err
	}
	_, err = toml.Decode(string(text), c)
	if syntax, isSyntax := errors.AsType[toml.ParseError](err); isSyntax {
		return userconfig.Unreadable(path, fmt.Errorf("line %d is not valid", syntax.Position.Line))
	}
	if err != nil {
		return userconfig.Unreadable(path, userconfig.ErrInvalid)
	}
	return nil
}

// withOwnDotenv adds the CLI's .env file, which outranks the environment, but cannot set a CODEX_ variable.
func withOwnDotenv(user *adapter.User, folder string) (*adapter.User, error) {
	text, err := userconfig.Read(user, filepath.Join(folder, ".env"))
	variables := userconfig.Dotenv(text)
	maps.DeleteFunc(variables, func(name, _ string) bool { return strings.HasPrefix(name, "CODEX_") })
	return user.With(variables), err
}
