package gemini_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/gemini"
	"github.com/vaultgate/migrate/internal/dev/conformance"
)

const loginFile = ".gemini/oauth_creds.json"

func newTurn(t *testing.T) adapter.Turn {
	return adapter.Turn{
		Number: 1,
		Model:  "gemini-3.8-flash",
		Home:   t.TempDir(),
		Work:   t.TempDir(),
		Env:    map[string]string{"GEMINI_API_KEY": "dummy"},
	}
}

func TestRefusedSettings(t *testing.T) {
	for text, change := range map[string]func(*adapter.Turn){
		"minimal, low":        func(turn *adapter.Turn) { turn.Effort = "max" },
		"no reasoning levels": func(turn *adapter.Turn) { turn.Effort, turn.Model = "low", "gemini-2.5-pro" },
		`no tool "Bash"`:      func(turn *adapter.Turn) { turn.Tools = []string{"Bash"} },
		"name one model":      func(turn *adapter.Turn) { turn.Model = "auto" },
		"sign in":             func(turn *adapter.Turn) { turn.Env = map[string]string{"GEMINI_CLI_HOME": t.TempDir()} },
		"would rewrite": func(turn *adapter.Turn) {
			put(t, turn.Work, ".gemini/settings.json", `{"general": {"disableAutoUpdate": true}}`)
		},
		"modelConfigs": func(turn *adapter.Turn) {
			turn.Effort = "low"
			put(t, turn.Work, ".gemini/settings.json", `{"modelConfigs": {}}`)
		},
	} {
		turn := newTurn(t)
		change(&turn)
		_, err := gemini.New().Launch(turn)
		conformance.WantFault(t, err, adapter.Fatal, text)
	}
}

func TestMentionsAreEscaped(t *testing.T) {
	turn := newTurn(t)
	turn.Prompt = `@a.md (@b.md) \@c.md landlord@example.org 3 @ 4`
	launch, err := gemini.New().Launch(turn)
	if want := `\@a.md (\@b.md) \@c.md landlord@example.org 3 @ 4`; err != nil || launch.Stdin != want {
		t.Errorf("got %q and %v, want %q", launch.Stdin, err, want)
	}
}

func TestSettingsFollowNoLinkOutOfTheHome(t *testing.T) {
	turn, outside := newTurn(t), t.TempDir()
	if err := os.Symlink(outside, filepath.Join(turn.Home, ".gemini")); err != nil {
		t.Skip(err)
	}
	_, err := gemini.New().Launch(turn)
	if written, _ := os.ReadDir(outside); err == nil || len(written) > 0 {
		t.Errorf("wrote %v, with the error %v", written, err)
	}
}

func TestTrialsShareATokenWhileItLasts(t *testing.T) {
	for life, want := range map[time.Duration]int{time.Hour: 1, time.Minute: 4} {
		harness := gemini.New()
		env := map[string]string{"GEMINI_CLI_HOME": t.TempDir()}
		renewals := 0
		before := conformance.Credential(t, harness, env)
		put(t, env["GEMINI_CLI_HOME"], loginFile, `{"refresh_token": "dummy-refresh"}`)
		if after := conformance.Credential(t, harness, env); before != "" || after != "Google account" {
			t.Errorf("got the login %q, then %q", before, after)
		}
		var trials sync.WaitGroup
		for range 4 {
			turn := newTurn(t)
			turn.Env = env
			var copied string
			turn.AsUser = func(launch adapter.Launch) (adapter.Output, error) {
				renewals++
				copied = strings.TrimPrefix(launch.Env[0], "GEMINI_CLI_HOME=")
				renewed := fmt.Appendf(nil, `{"access_token": "dummy-access", "expiry_date": %d}`, time.Now().Add(life).UnixMilli())
				return adapter.Output{}, os.WriteFile(filepath.Join(copied, loginFile), renewed, 0o600)
			}
			trials.Go(func() {
				launch, err := harness.Launch(turn)
				if err != nil || !slices.Equal(launch.Secrets, []string{"dummy-access"}) ||
					!slices.Contains(launch.Env, "GOOGLE_CLOUD_ACCESS_TOKEN=dummy-access") {
					t.Errorf("got %+v and %v", launch, err)
				}
				if _, err := os.Stat(copied); err == nil {
					t.Errorf("the copy of the login is still in %s", copied)
				}
			})
		}
		trials.Wait()
		if renewals != want {
			t.Errorf("a token that lasts %v was renewed %d times, want %d", life, renewals, want)
		}
	}
}
