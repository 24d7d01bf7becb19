package opencode_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/opencode"
	"github.com/vaultgate/migrate/internal/dev/conformance"
)

// userHome stands in for the user's home folder, and returns the path of its auth.json.
func userHome(t *testing.T, logins string) string {
	home := t.TempDir()
	t.Setenv("XDG_DATA_HOME", home)
	t.Setenv("XDG_CACHE_HOME", home)
	path := filepath.Join(home, "opencode", "auth.json")
	if logins != "" {
		write(t, path, logins)
	}
	return path
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func newTurn(t *testing.T, model string) adapter.Turn {
	home := t.TempDir()
	write(t, filepath.Join(home, "vault", "AGENTS.md"), "Be tidy.\n")
	return adapter.Turn{Number: 1, Model: model, Home: home, Work: filepath.Join(home, "vault"), Env: map[string]string{}}
}

func launch(t *testing.T, turn adapter.Turn) (adapter.Launch, string) {
	t.Helper()
	launch, err := opencode.New().Launch(turn)
	if err != nil {
		t.Fatal(err)
	}
	return launch, strings.Join(launch.Env, "\n") + "\n"
}

func subscription(access string, life time.Duration) string {
	return fmt.Sprintf(`{"openai": {"type": "oauth", "access": %q, "refresh": "rotating", "expires": %d},
		"github-copilot": {"type": "oauth", "access": "", "refresh": "lasting", "expires": 0},
		"anthropic": {"type": "api", "key": "stored-key"}}`, access, time.Now().Add(life).UnixMilli())
}

func TestOneCredentialReachesATurn(t *testing.T) {
	userHome(t, subscription("current", time.Hour))
	for model, want := range map[string]string{
		"openai/m":         "current",
		"github-copilot/m": "lasting",
		"anthropic/m":      "stored-key",
	} {
		turn := newTurn(t, model)
		got, env := launch(t, turn)
		for _, secret := range []string{"current", "rotating", "lasting", "stored-key"} {
			if strings.Contains(env, secret) != (secret == want) || slices.Contains(got.Secrets, secret) != (secret == want) {
				t.Errorf("%s: want only %q, got the secrets %q in\n%s", model, want, got.Secrets, env)
			}
		}
	}

	turn := newTurn(t, "anthropic/m")
	turn.Env = map[string]string{"ANTHROPIC_API_KEY": "a", "OPENAI_API_KEY": "b"}
	got, env := launch(t, turn)
	if len(got.Secrets) > 0 || !slices.Contains(got.Env, "OPENAI_API_KEY=") || strings.Contains(env, "ANTHROPIC_API_KEY") {
		t.Errorf("with two keys, got\n%s", env)
	}
	login := adapter.Credential(opencode.New())
	if !strings.HasSuffix(login, "anthropic, github-copilot, openai") {
		t.Errorf("got the login %q", login)
	}
}

func TestExpiredLogin(t *testing.T) {
	path := userHome(t, subscription("stale", -time.Hour))
	turn := newTurn(t, "openai/m")
	turn.AsUser = func(adapter.Launch) (adapter.Output, error) {
		return adapter.Output{Stderr: strings.NewReader("Token refresh failed: 401")}, nil
	}
	_, err := opencode.New().Launch(turn)
	conformance.WantFault(t, err, adapter.Fatal, "opencode auth login")

	turn.AsUser = func(launch adapter.Launch) (adapter.Output, error) {
		if launch.Stdin != "" || strings.Contains(strings.Join(launch.Env, " "), turn.Home) {
			t.Errorf("the unconfined CLI got a prompt, or a file that the agent can write: %+v", launch)
		}
		write(t, path, subscription("renewed", time.Hour))
		return adapter.Output{}, nil
	}
	if got, _ := launch(t, turn); !slices.Equal(got.Secrets, []string{"renewed"}) {
		t.Errorf("got the secrets %q", got.Secrets)
	}
}

func TestRefusals(t *testing.T) {
	userHome(t, "")
	for text, change := range map[string]func(*adapter.Turn){
		"OPENAI_API_KEY":  func(turn *adapter.Turn) { turn.Env = nil },
		"OPENAI_BASE_URL": func(turn *adapter.Turn) { turn.Model = "compatible/m" },
		`no tool "Bash"`:  func(turn *adapter.Turn) { turn.Tools = []string{"Bash"} },
		"no sandbox":      func(turn *adapter.Turn) { turn.OwnSandbox = true },
		"merge them": func(turn *adapter.Turn) {
			write(t, filepath.Join(turn.Work, "opencode.json"), "{}")
			write(t, filepath.Join(turn.Work, "opencode.jsonc"), "{}")
		},
	} {
		turn := newTurn(t, "openai/m")
		turn.Env["OPENAI_API_KEY"] = "key"
		change(&turn)
		_, err := opencode.New().Launch(turn)
		conformance.WantFault(t, err, adapter.Fatal, text)
	}
}

func TestLinksInTheHomeAreNotFollowed(t *testing.T) {
	userHome(t, subscription("current", time.Hour))
	turn, outside := newTurn(t, "openai/m"), t.TempDir()
	write(t, filepath.Join(outside, "kept"), "{}")
	for _, name := range []string{".config", ".git"} {
		if err := os.Symlink(outside, filepath.Join(turn.Home, name)); err != nil {
			t.Skip(err)
		}
	}
	launch(t, turn)
	if entries, _ := os.ReadDir(outside); len(entries) != 1 {
		t.Errorf("the folder outside now holds %v", entries)
	}
	for name, target := range map[string]string{"opencode.json": filepath.Join(outside, "kept"), ".opencode": outside} {
		turn := newTurn(t, "openai/m")
		if err := os.Symlink(target, filepath.Join(turn.Work, name)); err != nil {
			t.Fatal(err)
		}
		if _, err := opencode.New().Launch(turn); err == nil {
			t.Errorf("settings were read through the link %s", name)
		}
	}
}
