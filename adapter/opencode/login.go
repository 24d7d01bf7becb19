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
	"openai": "OPENAI_API_KEY", compatible: "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY",
	"google": "GOOGLE_GENERATIVE_AI_API_KEY", "openrouter": "OPENROUTER_API_KEY", "opencode": "OPENCODE_API_KEY",
	"xai": "XAI_API_KEY", "deepseek": "DEEPSEEK_API_KEY", "mistral": "MISTRAL_API_KEY", "groq": "GROQ_API_KEY",
}

func allKeys() []string { return slices.Compact(slices.Sorted(maps.Values(vendorKeys))) }

// howToSignIn completes a fault's message.
func howToSignIn(provider string) string {
	if provider == compatible {
		return "set OPENAI_API_KEY to the key of the server at OPENAI_BASE_URL"
	}
	return "run `opencode auth login`, or set " + cmp.Or(vendorKeys[provider], "the provider's key and name it with --env")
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

func storedLogins() (logins map[string]login, err error) {
	// The CLI rewrites the file in place, so another trial's renewal can leave it empty for a moment.
	for range 5 {
		data, err := os.ReadFile(authFile())
		if errors.Is(err, fs.ErrNotExist) || err == nil && json.Unmarshal(data, &logins) == nil {
			return logins, nil
		}
		time.Sleep(50 * time.Millisecond)
	}
	// A decoder's error could quote a credential.
	return nil, stream.Faultf(adapter.Fatal, "cannot read OpenCode's auth.json; check it with `opencode auth list`")
}

func (harness) Login(map[string]string) string {
	if logins, _ := storedLogins(); len(logins) > 0 {
		return "OpenCode's login to " + strings.Join(slices.Sorted(maps.Keys(logins)), ", ")
	}
	return ""
}

// signIn gives the turn one provider's credential: the key in the environment, or else the stored login.
func signIn(turn adapter.Turn, provider string) (launch adapter.Launch, expires int64, err error) {
	key := vendorKeys[provider]
	for _, other := range allKeys() {
		// A provider that the vault defines may use any of them.
		if key != "" && other != key && turn.Env[other] != "" {
			launch.Env = append(launch.Env, other+"=")
		}
	}
	if turn.Env[key] != "" || provider == compatible {
		return launch, 0, nil
	}
	logins, err := storedLogins()
	stored, found := logins[provider]
	switch {
	case err != nil:
		return launch, 0, err
	case !found && key != "":
		return launch, 0, stream.Faultf(adapter.Fatal, "opencode has no credential for %s, the provider of %s; %s", provider, turn.Model, howToSignIn(provider))
	case !found:
		return launch, 0, nil
	}
	// Copilot's so-called refresh token is the one that it sends, and never changes. Any other is
	// spent by its first use, so a trial gets none, and must not think that its access has run out.
	if stored.Type == "oauth" && !strings.HasPrefix(provider, "github-copilot") {
		if stored.expired() {
			if stored, err = renew(turn, provider); err != nil {
				return launch, 0, err
			}
		}
		expires, stored.Refresh, stored.Expires = stored.Expires, "", time.Now().AddDate(1, 0, 0).UnixMilli()
	}
	content, err := json.Marshal(map[string]login{provider: stored})
	launch.Env = append(launch.Env, loginVariable+"="+string(content))
	launch.Secrets = slices.DeleteFunc([]string{stored.Key, stored.Access, stored.Refresh}, func(secret string) bool { return secret == "" })
	return launch, expires, err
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
	content, err := settings{Plugin: [1]plugin{{filepath.Join(dir, pluginFile), pluginOptions{Provider: provider}}}}.variable()
	if err = errors.Join(err, installPlugin(dir, renewPlugin)); err != nil {
		return login{}, err
	}
	output, err := turn.AsUser(adapter.Launch{Args: []string{"models"}, Env: slices.Concat(quiet, []string{
		content, "XDG_CONFIG_HOME=" + config, "XDG_DATA_HOME=" + filepath.Dir(filepath.Dir(authFile())), "OPENCODE_DB=:memory:",
	})})
	if err != nil {
		return login{}, err
	}
	logins, err := storedLogins()
	if renewed, found := logins[provider]; err != nil || found && !renewed.expired() {
		return renewed, err
	}
	said, _ := stream.Stderr(output)
	return login{}, stream.Faultf(adapter.Fatal, "the login to %s has expired, and opencode did not renew it (%.200q); %s", provider, said, howToSignIn(provider))
}
