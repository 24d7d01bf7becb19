package opencode

import (
	"cmp"
	_ "embed"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
)

//go:embed renew.js
var renewPlugin string

// loginVariable gives a turn its login, in place of auth.json.
const loginVariable = "OPENCODE_AUTH_CONTENT"

// vendorKeys are passed on without --env.
var vendorKeys = map[string]string{
	"openai":     "OPENAI_API_KEY",
	compatible:   "OPENAI_API_KEY",
	"anthropic":  "ANTHROPIC_API_KEY",
	"google":     "GOOGLE_GENERATIVE_AI_API_KEY",
	"openrouter": "OPENROUTER_API_KEY",
	"opencode":   "OPENCODE_API_KEY",
	"xai":        "XAI_API_KEY",
	"deepseek":   "DEEPSEEK_API_KEY",
	"mistral":    "MISTRAL_API_KEY",
	"groq":       "GROQ_API_KEY",
}

func allKeys() []string { return slices.Compact(slices.Sorted(maps.Values(vendorKeys))) }

// howToSignIn completes a fault's message.
func howToSignIn(provider string) string {
	if provider == compatible {
		return "set OPENAI_API_KEY to the key of the server at OPENAI_BASE_URL"
	}
	key := cmp.Or(vendorKeys[provider], "the provider's key and name it with --env")
	return "run `opencode auth login`, or set " + key
}

// login is an entry of the CLI's auth.json.
type login struct {
	Type          string            `json:"type"`
	Key           string            `json:"key,omitempty"`
	Metadata      map[string]string `json:"metadata,omitempty"`
	Access        string            `json:"access"`
	Refresh       string            `json:"refresh"`
	Expires       int64             `json:"expires"`
	AccountID     string            `json:"accountId,omitempty"`
	EnterpriseURL string            `json:"enterpriseUrl,omitempty"`
}

func (l login) expired() bool { return l.Expires != 0 && l.Expires < time.Now().UnixMilli() }

func authFile() string { return userFile("XDG_DATA_HOME", ".local/share", "auth.json") }

func storedLogins() (map[string]login, error) {
	var logins map[string]login
	// The CLI rewrites the file in place, so another trial's renewal can leave it empty for a moment.
	for range 5 {
		data, err := os.ReadFile(authFile())
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		if err == nil && json.Unmarshal(data, &logins) == nil {
			return logins, nil
		}
		time.Sleep(50 * time.Millisecond)
	}
	// A decoder's error could quote a credential.
	return nil, stream.Faultf(adapter.Fatal, "cannot read OpenCode's auth.json; check it with `opencode auth list`")
}

func loginName() string {
	logins, _ := storedLogins() // Launch reports a file that cannot be read.
	if len(logins) == 0 {
		return ""
	}
	return "OpenCode's login to " + strings.Join(slices.Sorted(maps.Keys(logins)), ", ")
}

// blankOtherKeys gives the variables that take away the keys of all other providers.
func blankOtherKeys(turn adapter.Turn, provider string) []string {
	key, known := vendorKeys[provider]
	if !known {
		return nil // A provider that the vault defines may use any of them.
	}
	var env []string
	for _, other := range allKeys() {
		if other != key && turn.Env[other] != "" {
			env = append(env, other+"=")
		}
	}
	return env
}

// turnLogin is a stored login as a turn gets it.
type turnLogin struct {
	env     []string
	secrets []string
	// expires is when the access token does, in Unix milliseconds, or 0.
	expires int64
}

// signIn gives the turn one provider's stored login. It gives nothing if the key is in the environment.
func signIn(turn adapter.Turn, provider string) (turnLogin, error) {
	key := vendorKeys[provider]
	if turn.Env[key] != "" || provider == compatible {
		return turnLogin{}, nil
	}
	logins, err := storedLogins()
	if err != nil {
		return turnLogin{}, err
	}
	stored, found := logins[provider]
	switch {
	case !found && (key == "" || turn.Env[routeVariable] != ""):
		return turnLogin{}, nil // A provider that settings define may have its own key, or need none.
	case !found:
		return turnLogin{}, stream.Faultf(adapter.Fatal,
			"opencode has no credential for %s, the provider of %s; %s", provider, turn.Model, howToSignIn(provider))
	case !stored.rotates(provider):
		return stored.forTurn(provider)
	}
	if stored.expired() {
		stored, err = renew(turn, provider)
		if err != nil {
			return turnLogin{}, err
		}
	}
	return stored.withoutRefresh(provider)
}

// rotates reports whether the refresh token is spent by its first use.
// Copilot's so-called refresh token is the one that it sends, and never changes.
func (l login) rotates(provider string) bool {
	return l.Type == "oauth" && !strings.HasPrefix(provider, "github-copilot")
}

// withoutRefresh gives a turn the access token alone. The CLI is told that it lasts, so that it tries no renewal.
func (l login) withoutRefresh(provider string) (turnLogin, error) {
	expires := l.Expires
	l.Refresh = ""
	l.Expires = time.Now().AddDate(1, 0, 0).UnixMilli()
	given, err := l.forTurn(provider)
	given.expires = expires
	return given, err
}

func (l login) forTurn(provider string) (turnLogin, error) {
	content, err := json.Marshal(map[string]login{provider: l})
	if err != nil {
		return turnLogin{}, err
	}
	isEmpty := func(secret string) bool { return secret == "" }
	return turnLogin{
		env:     []string{loginVariable + "=" + string(content)},
		secrets: slices.DeleteFunc([]string{l.Key, l.Access, l.Refresh}, isEmpty),
	}, nil
}

// renew has the user's own CLI refresh the login. It does so only if the token in its
// file has expired, so of several trials that ask in turn, the first alone spends one.
func renew(turn adapter.Turn, provider string) (login, error) {
	// What runs unconfined must lie where no agent can write.
	config, err := os.MkdirTemp("", "opencode-")
	if err != nil {
		return login{}, err
	}
	defer os.RemoveAll(config)
	dir := filepath.Join(config, "opencode")
	if err := installPlugin(dir, renewPlugin); err != nil {
		return login{}, err
	}
	own := settingsWithPlugin(filepath.Join(dir, pluginFile), pluginOptions{Provider: provider})
	settingsVariable, err := own.variable()
	if err != nil {
		return login{}, err
	}
	env := []string{
		settingsVariable,
		"XDG_CONFIG_HOME=" + config,
		"XDG_DATA_HOME=" + filepath.Dir(filepath.Dir(authFile())),
		"OPENCODE_DB=:memory:",
	}
	output, err := turn.AsUser(adapter.Launch{Args: []string{"models"}, Env: slices.Concat(quiet, env)})
	if err != nil {
		return login{}, err
	}
	logins, err := storedLogins()
	if err != nil {
		return login{}, err
	}
	if renewed, found := logins[provider]; found && !renewed.expired() {
		return renewed, nil
	}
	said, _ := stream.Stderr(output)
	return login{}, stream.Faultf(adapter.Fatal,
		"the login to %s has expired, and opencode did not renew it (%.200q); %s", provider, said, howToSignIn(provider))
}
