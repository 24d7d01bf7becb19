package codex

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/adapter/internal/stream"
)

const (
	howToLogIn = "set CODEX_API_KEY or OPENAI_API_KEY, or unset both and run `codex login`"
	loginFile  = "auth.json"
	// The CLI renews a token only when it has this long left.
	renewalWindow = 5 * time.Minute
)

// login is the CLI's auth.json.
type login struct {
	Mode   string `json:"auth_mode"`
	APIKey string `json:"OPENAI_API_KEY,omitempty"`
	Tokens struct {
		ID      string `json:"id_token"`
		Access  string `json:"access_token"`
		Refresh string `json:"refresh_token"`
		Account string `json:"account_id,omitempty"`
	} `json:"tokens"`
	Refreshed string `json:"last_refresh,omitempty"`
}

func (harness) Login(env map[string]string) string {
	switch stored, err := usersLogin(env); {
	case err != nil:
		return ""
	case stored.subscribed():
		return "ChatGPT login"
	}
	return "API key stored by `codex login`"
}

func givenKey(turn adapter.Turn) string {
	return cmp.Or(turn.Env["CODEX_API_KEY"], turn.Env["OPENAI_API_KEY"])
}

// signIn returns an API key, or else puts the user's ChatGPT login in the turn's home.
// A refresh token works only once, so the copy has none: it is the user's own CLI that renews.
func signIn(turn adapter.Turn) (key string, secrets []string, err error) {
	if err := os.MkdirAll(filepath.Join(turn.Home, stateFolder), 0o700); err != nil || givenKey(turn) != "" {
		return givenKey(turn), nil, err
	}
	stored, err := currentLogin(turn)
	if err != nil {
		return "", nil, err
	}
	secrets = []string{stored.APIKey, stored.Tokens.ID, stored.Tokens.Access, stored.Tokens.Refresh}
	if !stored.subscribed() {
		return stored.APIKey, secrets, nil
	}
	stored.Mode, stored.APIKey, stored.Tokens.Refresh = "chatgptAuthTokens", "", ""
	data, err := json.Marshal(stored)
	return "", secrets, cmp.Or(err, setup.WriteFiles(turn.Home, map[string]string{filepath.Join(stateFolder, loginFile): string(data)}))
}

// currentLogin has the CLI renew the user's login if that is due.
func currentLogin(turn adapter.Turn) (login, error) {
	stored, err := usersLogin(turn.Env)
	if err != nil || !stored.expiresWithin(renewalWindow) {
		return stored, err
	}
	folder, err := usersFolder(turn.Env)
	if err != nil {
		return stored, err
	}
	// Listing the models is the least that makes it renew. It does nothing if another trial got there first.
	output, err := turn.AsUser(adapter.Launch{
		Args: []string{"debug", "models", `--config=model_provider="openai"`, `--config=cli_auth_credentials_store="file"`},
		Env:  []string{"CODEX_HOME=" + folder},
	})
	if err != nil {
		return stored, err
	}
	if stored, err = usersLogin(turn.Env); err == nil && stored.expiresWithin(0) {
		err = stream.Faultf(adapter.Fatal, "the ChatGPT login has expired, and codex (exit status %d) did not renew it; check the network, or run `codex login`", output.ExitCode)
	}
	return stored, err
}

// loginLapsed reports whether a turn's copy of the login ran out, or was replaced, while it was in use.
func loginLapsed(turn adapter.Turn) bool {
	if turn.Home == "" || givenKey(turn) != "" {
		return false
	}
	var lent login
	data, _ := setup.ReadFile(turn.Home, filepath.Join(stateFolder, loginFile))
	current, err := usersLogin(turn.Env)
	return err == nil && json.Unmarshal(data, &lent) == nil && (lent.expiresWithin(time.Minute) || lent.Tokens.Access != current.Tokens.Access)
}

func usersFolder(env map[string]string) (string, error) {
	if folder := env["CODEX_HOME"]; folder != "" {
		return filepath.Abs(folder)
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, stateFolder), err
}

func usersLogin(env map[string]string) (stored login, err error) {
	folder, err := usersFolder(env)
	if err != nil {
		return stored, stream.Faultf(adapter.Fatal, "codex has no credential (%v); %s", err, howToLogIn)
	}
	path := filepath.Join(folder, loginFile)
	data, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return stored, stream.Faultf(adapter.Fatal, "codex has no API key, and no login in %s; %s. A login in the keyring cannot be used: "+
			`set cli_auth_credentials_store = "file" in %s and log in again`, path, howToLogIn, filepath.Join(folder, "config.toml"))
	case err != nil:
		return stored, stream.Faultf(adapter.Fatal, "cannot read the login of codex: %v; %s", err, howToLogIn)
	case json.Unmarshal(data, &stored) != nil: // not fatal, since the CLI may be halfway through writing it
		return stored, fmt.Errorf("%s is damaged; %s", path, howToLogIn)
	case !stored.subscribed() && stored.APIKey == "":
		return stored, stream.Faultf(adapter.Fatal, "%s holds neither a ChatGPT login nor an API key; %s", path, howToLogIn)
	}
	return stored, nil
}

func (l login) subscribed() bool { return l.Mode != "apikey" && l.Tokens.Access != "" }

// expiresWithin is false for a token that does not say when it expires.
func (l login) expiresWithin(span time.Duration) bool {
	_, rest, _ := strings.Cut(l.Tokens.Access, ".")
	payload, _, _ := strings.Cut(rest, ".")
	var claims struct {
		Expiry int64 `json:"exp"`
	}
	data, err := base64.RawURLEncoding.DecodeString(payload)
	return l.subscribed() && err == nil && json.Unmarshal(data, &claims) == nil && claims.Expiry != 0 && time.Until(time.Unix(claims.Expiry, 0)) < span
}
