package codex_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/codex"
	"github.com/vaultgate/migrate/internal/dev/conformance"
)

// newTurn is the turn of a user who has no credential yet.
func newTurn(t *testing.T) adapter.Turn {
	return adapter.Turn{Number: 1, Home: t.TempDir(), Env: map[string]string{"CODEX_HOME": t.TempDir()}}
}

func usersFile(turn adapter.Turn) string { return filepath.Join(turn.Env["CODEX_HOME"], "auth.json") }

// logIn gives the user a dummy login, and returns its access token.
func logIn(t *testing.T, turn adapter.Turn, life time.Duration) string {
	t.Helper()
	claims := fmt.Appendf(nil, `{"exp":%d}`, time.Now().Add(life).Unix())
	token := "e30." + base64.RawURLEncoding.EncodeToString(claims) + ".unsigned"
	stored := fmt.Appendf(nil,
		`{"OPENAI_API_KEY":null,"tokens":{"access_token":%q,"refresh_token":"dummy-refresh"}}`, token)
	must(t, os.WriteFile(usersFile(turn), stored, 0o600))
	return token
}

func TestLaunchRefuses(t *testing.T) {
	harness, turn := codex.New(), newTurn(t)
	_, err := harness.Launch(turn)
	conformance.WantFault(t, err, adapter.Fatal, "keyring")
	if login := conformance.Credential(t, harness, turn.Env); login != "" {
		t.Errorf("found %q", login)
	}
	_, err = harness.Launch(adapter.Turn{Effort: "utmost"})
	conformance.WantFault(t, err, adapter.Fatal, "low, medium")
	_, err = harness.Launch(adapter.Turn{Tools: []string{"shell"}})
	conformance.WantFault(t, err, adapter.Fatal, "--tools")
}

func TestOrderOfKeys(t *testing.T) {
	turn := newTurn(t)
	must(t, os.WriteFile(usersFile(turn), []byte(`{"auth_mode":"apikey","OPENAI_API_KEY":"stored"}`), 0o600))
	for _, name := range []string{"stored", "OPENAI_API_KEY", "CODEX_API_KEY"} {
		turn.Env[name] = name
		launch, err := codex.New().Launch(turn)
		if !slices.Contains(launch.Env, "CODEX_API_KEY="+name) ||
			slices.Contains(launch.Secrets, name) != (name == "stored") {
			t.Errorf("%s gave %q with secrets %q (%v)", name, launch.Env, launch.Secrets, err)
		}
	}
}

func TestLoginIsLentWithoutItsRefreshToken(t *testing.T) {
	turn := newTurn(t)
	token := logIn(t, turn, time.Hour)
	lent := filepath.Join(turn.Home, ".codex", "auth.json")
	must(t, os.Mkdir(filepath.Dir(lent), 0o700))
	must(t, os.Symlink(usersFile(turn), lent))
	launch, err := codex.New().Launch(turn)
	must(t, err)
	copied, _ := os.ReadFile(lent)
	kept, _ := os.ReadFile(usersFile(turn))
	if !strings.Contains(string(copied), token) || strings.Contains(string(copied), "dummy-refresh") ||
		!strings.Contains(string(kept), "dummy-refresh") {
		t.Errorf("the trial has %s, and the user %s", copied, kept)
	}
	login := conformance.Credential(t, codex.New(), turn.Env)
	if login != "ChatGPT login" || !slices.Contains(launch.Secrets, token) {
		t.Errorf("got %q with secrets %q", login, launch.Secrets)
	}
	must(t, os.RemoveAll(filepath.Dir(lent)))
	must(t, os.Symlink(turn.Env["CODEX_HOME"], filepath.Dir(lent)))
	_, err = codex.New().Launch(turn)
	if after, _ := os.ReadFile(usersFile(turn)); err == nil || string(after) != string(kept) {
		t.Errorf("a link to the user's folder gave %v, and left them %s", err, after)
	}
}

func TestLoginRunsOut(t *testing.T) {
	turn := newTurn(t)
	turn.AsUser = func(adapter.Launch) (adapter.Output, error) { return adapter.Output{}, nil }
	logIn(t, turn, -time.Hour)
	_, err := codex.New().Launch(turn)
	conformance.WantFault(t, err, adapter.Fatal, "did not renew")

	refused := conformance.Recording(t, "error-401")
	refused.Turn = turn
	for _, c := range []struct {
		life     time.Duration
		replaced bool
		kind     adapter.FaultKind
	}{
		{time.Hour, false, adapter.Fatal},
		{time.Hour, true, adapter.Transient},
		{50 * time.Second, false, adapter.Transient},
	} {
		logIn(t, turn, c.life)
		_, err = codex.New().Launch(turn)
		if must(t, err); c.replaced {
			logIn(t, turn, 2*time.Hour)
		}
		_, _, err = refused.Read(codex.New())
		conformance.WantFault(t, err, c.kind, "401")
	}
}
