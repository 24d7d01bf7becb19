package codex_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/codex"
	"github.com/vaultgate/migrate/internal/dev/conformance"
)

func confinedTurn(t *testing.T) adapter.Turn {
	turn := newTurn(t)
	turn.Work, turn.OwnSandbox = t.TempDir(), true
	turn.Env["CODEX_API_KEY"] = "dummy"
	return turn
}

// The real CLI is tested only on Linux, which shows none of this.
func TestProfileForMacOS(t *testing.T) {
	turn := confinedTurn(t)
	turn.Reach = adapter.Reach{
		Readable: []string{"/Users/me/bin/[", "/private/var/tmp/shared"},
		Closed:   []string{"/Users", "/private/tmp", "/private/var/tmp"},
		Sockets:  []string{"/Users/me/app.sock"},
	}
	must(t, os.Symlink("skills", filepath.Join(turn.Work, ".agents")))
	launch, err := codex.New().Launch(turn)
	must(t, err)
	args := strings.Join(launch.Args, " ")
	for rule, want := range map[string]bool{
		`"/private/tmp"="deny"`:        true,
		`"/private/var/tmp"="deny"`:    false,
		`"/Users/me/bin/["`:            false,
		`".agents"="write"`:            false,
		`"/Users/me/app.sock"="allow"`: true,
		`"localhost"`:                  false,
	} {
		if strings.Contains(args, rule) != want {
			t.Errorf("want %s: %v, got %s", rule, want, args)
		}
	}
}

func TestVaultCannotWidenTheProxy(t *testing.T) {
	turn := confinedTurn(t)
	turn.Reach.Sockets = []string{"/app.sock"}
	must(t, os.Mkdir(filepath.Join(turn.Work, ".codex"), 0o700))
	widening := "features.network_proxy.allow_local_binding = true"
	must(t, os.WriteFile(filepath.Join(turn.Work, configFile), []byte(widening), 0o600))
	_, err := codex.New().Launch(turn)
	conformance.WantFault(t, err, adapter.Fatal, "network_proxy")
}
