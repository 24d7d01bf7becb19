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
	howToLogIn = "run `codex login`, or set CODEX_API_KEY or OPENAI_API_KEY; " +
		"`migrate doctor` names the route that your settings choose"
	loginFile = "auth.json"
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

func loginName(env map[string]string) string {
	stored, err := usersLogin(env)
	if err != nil {
		return ""
	}
	if stored.subscribed() {
		return "ChatGPT login"
	}
	return "API key stored by `codex login`"
}

func givenKey(turn adapter.Turn) string {
	return cmp.Or(turn.Env["CODEX_API_KEY"], turn.Env["OPENAI_API_KEY"])
}

func needsNoLogin(turn adapter.Turn) bool { return turn.Route.OwnLogin || turn.Route.Keyless }

// signIn gives nothing on a route that needs no login.
// Otherwise it returns an API key, or else puts a copy of the user's ChatGPT login in the turn's home.
func signIn(turn adapter.Turn) (key string, secrets []string, err error) {
	if err := os.MkdirAll(filepath.Join(turn.Home, stateFolder), 0o700); err != nil {
		return "", nil, err
	}
	key = givenKey(turn)
	if key != "" || needsNoLogin(turn) {
		return key, nil, nil
	}
	stored, err := currentLogin(turn)
	if err != nil {
		return "", nil, err
	}
	secrets = []string{stored.APIKey, stored.Tokens.ID, stored.Tokens.Access, stored.Tokens.Refresh}
	if !stored.subscribed() {
		return stored.APIKey, secrets, nil
	}
	if err := copyLogin(stored, turn.Home); err != nil {
		return "", nil, err
	}
	return "", secrets, nil
}

// copyLogin leaves out the refresh token, which works only once: it is the user's own CLI that renews.
func copyLogin(copied login, home string) error {
	copied.Mode = "chatgptAuthTokens"
	copied.APIKey = ""
	copied.Tokens.Refresh = ""
	data, err := json.Marshal(copied)
	if err != nil {
		return err
	}
	return setup.WriteFiles(home, map[string]string{filepath.Join(stateFolder, loginFile): string(data)})
}

// currentLogin gives the user's login, renewed if that is due.
func currentLogin(turn adapter.Turn) (login, error) {
	stored, err := usersLogin(turn.Env)
	if err != nil {
		return login{}, err
	}
	if stored.expiresWithin(renewalWindow) {
		return renewLogin(turn)
	}
	return stored, nil
}

// renewLogin has the user's own CLI renew their login.
func renewLogin(turn adapter.Turn) (login, error) {
	folder, err := usersFolder(turn.Env)
	if err != nil {
		return login{}, err
	}
	// Listing the models is the least that makes it renew. It does nothing if another trial got there first.
	output, err := turn.AsUser(adapter.Launch{
		Args: []string{
			"debug", "models",
			`--config=model_provider="openai"`,
			`--config=cli_auth_credentials_store="file"`,
		},
		Env: []string{"CODEX_HOME=" + folder},
	})
	if err != nil {
		return login{}, err
	}
	renewed, err := usersLogin(turn.Env)
	if err != nil {
		return login{}, err
	}
	if renewed.expiresWithin(0) {
		return login{}, stream.Faultf(adapter.Fatal,
			"the ChatGPT login has expired, and codex (exit status %d) did not renew it; "+
				"check the network, or run `codex login`", output.ExitCode)
	}
	return renewed, nil
}

// loginLapsed reports whether a turn's copy of the login ran out, or was replaced, while it was in use.
func loginLapsed(turn adapter.Turn) bool {
	if turn.Home == "" || givenKey(turn) != "" || needsNoLogin(turn) {
		return false
	}
	current, err := usersLogin(turn.Env)
	if err != nil {
		return false
	}
	data, err := setup.ReadFile(turn.Home, filepath.Join(stateFolder, loginFile))
	if err != nil {
		return false
	}
	var copied login
	if err := json.Unmarshal(data, &copied); err != nil {
		return false
	}
	return copied.expiresWithin(time.Minute) || copied.Tokens.Access != current.Tokens.Access
}

func usersFolder(env map[string]string) (string, error) {
	if folder := env["CODEX_HOME"]; folder != "" {
		return filepath.Abs(folder)
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(home, stateFolder), nil
}

func usersLogin(env map[string]string) (login, error) {
	folder, err := usersFolder(env)
	if err != nil {
		return login{}, stream.Faultf(adapter.Fatal, "codex has no credential (%v); %s", err, howToLogIn)
	}
	path := filepath.Join(folder, loginFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return login{}, stream.Faultf(adapter.Fatal,
			"codex has no API key, and no login in %s; %s. A login in the keyring cannot be used: "+
				`set cli_auth_credentials_store = "file" in %s and log in again`,
			path, howToLogIn, filepath.Join(folder, "config.toml"))
	}
	if err != nil {
		return login{}, stream.Faultf(adapter.Fatal, "cannot read the login of codex: %v; %s", err, howToLogIn)
	}
	var stored login
	if err := json.Unmarshal(data, &stored); err != nil {
		// This is not fatal, since the CLI may be halfway through writing it.
		return login{}, fmt.Errorf("%s is damaged; %s", path, howToLogIn)
	}
	if !stored.subscribed() && stored.APIKey == "" {
		return login{}, stream.Faultf(adapter.Fatal,
			"%s holds neither a ChatGPT login nor an API key; %s", path, howToLogIn)
	}
	return stored, nil
}

func (l login) subscribed() bool { return l.Mode != "apikey" && l.Tokens.Access != "" }

// expiresWithin is false for an API key, and for a token that does not say when it expires.
func (l login) expiresWithin(span time.Duration) bool {
	if !l.subscribed() {
		return false
	}
	expiry, known := tokenExpiry(l.Tokens.Access)
	return known && time.Until(expiry) < span
}

// tokenExpiry reads a JSON Web Token, which is a header, claims and a signature with dots between them.
func tokenExpiry(token string) (expiry time.Time, known bool) {
	_, rest, _ := strings.Cut(token, ".")
	encoded, _, _ := strings.Cut(rest, ".")
	data, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil {
		return time.Time{}, false
	}
	var claims struct {
		Expiry int64 `json:"exp"`
	}
	if err := json.Unmarshal(data, &claims); err != nil || claims.Expiry == 0 {
		return time.Time{}, false
	}
	return time.Unix(claims.Expiry, 0), true
}
