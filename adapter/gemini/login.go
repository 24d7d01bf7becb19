package gemini

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/adapter/internal/stream"
)

const (
	loginFile = ".gemini/oauth_creds.json"
	loginHint = "set GEMINI_API_KEY, or run `gemini` and sign in with Google; " +
		"`migrate doctor` names the route that your settings choose"
	// A token lasts an hour, and a turn cannot renew it.
	leastTokenLife = 30 * time.Minute
)

// credentials is the CLI's cached Google login.
type credentials struct {
	Access  string  `json:"access_token,omitempty"`
	Refresh string  `json:"refresh_token"`
	Expiry  float64 `json:"expiry_date,omitzero"` // in milliseconds
}

func (c credentials) timeLeft() time.Duration { return time.Until(time.UnixMilli(int64(c.Expiry))) }

// loadCredentials gives none for a file that is missing or damaged.
func loadCredentials(home string) credentials {
	data, err := os.ReadFile(filepath.Join(home, loginFile))
	if err != nil {
		return credentials{}
	}
	var c credentials
	if err := json.Unmarshal(data, &c); err != nil {
		return credentials{}
	}
	return c
}

func userCredentials(env map[string]string) credentials {
	userHome, _ := os.UserHomeDir()
	home := cmp.Or(env["GEMINI_CLI_HOME"], userHome)
	if home == "" {
		return credentials{}
	}
	return loadCredentials(home)
}

func loginName(env map[string]string) string {
	if userCredentials(env).Refresh == "" {
		return ""
	}
	return "Google account"
}

// subscription is the access token that a run's trials share. They never get the refresh token.
type subscription struct {
	mu      sync.Mutex
	current credentials
}

func (s *subscription) accessToken(turn adapter.Turn) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current.timeLeft() >= leastTokenLife {
		return s.current.Access, nil
	}
	renewed, err := renew(turn)
	if err != nil {
		return "", err
	}
	s.current = renewed
	return renewed.Access, nil
}

// renew has the CLI get an access token from a copy of the user's refresh token, which Google does not rotate.
// The copy lies beside the trial's home, out of the agent's reach,
// so none of the user's own files is loaded or changed.
func renew(turn adapter.Turn) (credentials, error) {
	refresh := userCredentials(turn.Env).Refresh
	if refresh == "" {
		return credentials{}, stream.Faultf(adapter.Fatal, "gemini has no credential; %s", loginHint)
	}
	login, err := json.Marshal(credentials{Refresh: refresh})
	if err != nil {
		return credentials{}, err
	}
	home, err := os.MkdirTemp(filepath.Dir(turn.Home), "login")
	if err != nil {
		return credentials{}, err
	}
	defer os.RemoveAll(home)
	if err := configure(adapter.Turn{Home: home}); err != nil {
		return credentials{}, err
	}
	if err := setup.WriteFiles(home, map[string]string{loginFile: string(login)}); err != nil {
		return credentials{}, err
	}
	// This signs in and exits, without asking a model anything. Only its debug output says why it could not.
	signIn := adapter.Launch{Args: []string{"--list-extensions", "--debug"}, Env: environment(home, false)}
	output, err := turn.AsUser(signIn)
	if err != nil {
		return credentials{}, fmt.Errorf("renewing gemini's login: %w", err)
	}
	renewed := loadCredentials(home)
	if renewed.Access != "" {
		return renewed, nil
	}
	said, _ := stream.Stderr(output)
	if strings.Contains(said, "invalid_grant") {
		return credentials{}, stream.Faultf(adapter.Fatal, "gemini's login has expired or was revoked; %s", loginHint)
	}
	return credentials{}, stream.Faultf(adapter.Transient,
		"gemini could not renew its login (exit %d); check the network, or %s", output.ExitCode, loginHint)
}
