package gemini_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/gemini"
	"github.com/vaultgate/migrate/internal/dev/conformance"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

const (
	settingsFile = ".gemini/settings.json"
	someServers  = `{"mcp": {"serverCommand": "serve", "excluded": ["off"]}, "policyPaths": ["rules"], "mcpServers": {
		"notes": {"httpUrl": "http://localhost:${NO_SUCH_PORT:-27123}/mcp"},
		"a,b": {"command": "serve"}, "off": {"command": "serve"}}}`
)

func turnAllowing(t *testing.T, names ...string) adapter.Turn {
	turn := newTurn(t)
	turn.Before = tree.Tree{settingsFile: tree.Text(someServers)}
	turn.Reach.MCP = names
	put(t, turn.Work, settingsFile, someServers)
	return turn
}

func TestServers(t *testing.T) {
	got, err := gemini.New().Servers(tree.Tree{settingsFile: tree.Text(someServers)})
	want := []adapter.Server{{Name: "a,b"}, {Name: "mcp"}, {Name: "notes", URL: "http://localhost:27123/mcp"}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v and %v", got, err)
	}
}

func TestAVerifierHasNoServers(t *testing.T) {
	turn := turnAllowing(t, "notes", "off")
	for _, turn.NoTools = range []bool{false, true} {
		launch, err := gemini.New().Launch(turn)
		must(t, err)
		if slices.Contains(launch.Args, "--allowed-mcp-server-names=notes") == turn.NoTools {
			t.Errorf("no tools: %v; got %q", turn.NoTools, launch.Args)
		}
	}
}

func TestServersThatCannotBeAllowed(t *testing.T) {
	_, err := gemini.New().Launch(turnAllowing(t, "a,b"))
	conformance.WantFault(t, err, adapter.Fatal, "commas")

	const rules = "[[rule]]\ntoolName = 'write_file'\ndecision = 'deny'\npriority = 1\n" +
		"[[rule]]\nmcpName = 'notes'\ndecision = 'deny'\n"
	turn := turnAllowing(t, "notes")
	turn.Before["rules/guard.toml"] = tree.Text(rules + "priority = 99\n")
	_, err = gemini.New().Launch(turn)
	conformance.WantFault(t, err, adapter.Fatal, "rules/guard.toml")

	turn.Before["rules/guard.toml"] = tree.Text(rules + "priority = 100\n")
	_, err = gemini.New().Launch(turn)
	must(t, err)
}

func TestSeatbeltProfile(t *testing.T) {
	bundle := t.TempDir()
	t.Setenv("PATH", bundle)
	if open := gemini.New().Info().SandboxLeavesOpen; !slices.Contains(open, "local ports and sockets") {
		t.Errorf("with no profile to start from, only %q is said to be open", open)
	}
	must(t, os.WriteFile(filepath.Join(bundle, "gemini"), nil, 0o700))
	put(t, bundle, "sandbox-macos-permissive-open.sb", "(version 1)\n")

	turn := turnAllowing(t, "notes")
	turn.OwnSandbox = true
	turn.Reach.ServerPorts = []int{4000, 27123}
	turn.Reach.Closed, turn.Reach.Readable = []string{"/Users"}, []string{`/Users/me/"odd"`}
	turn.Reach.Ports, turn.Reach.Sockets = []int{5000}, []string{"/Users/me/app.sock"}
	launch, err := gemini.New().Launch(turn)
	must(t, err)
	if !slices.Contains(launch.Env, "SEATBELT_PROFILE=trial") {
		t.Fatalf("got %q", launch.Env)
	}
	profile, err := os.ReadFile(filepath.Join(turn.Home, ".gemini/sandbox-macos-trial.sb"))
	must(t, err)
	rest := string(profile)
	for _, next := range []string{
		"(version 1)", `(deny file-read-data (require-all (subpath "/Users")`, `(subpath "/Users/me/\"odd\"")`,
		`"localhost:*"`, `"localhost:4000"`, `"localhost:27123"`, `"localhost:5000"`, "mDNSResponder", "app.sock",
	} {
		var found bool
		_, rest, found = strings.Cut(rest, next)
		if !found {
			t.Fatalf("%s is missing or out of order in\n%s", next, profile)
		}
	}
	if strings.Count(string(profile), "(") != strings.Count(string(profile), ")") {
		t.Errorf("the brackets do not match in\n%s", profile)
	}
}
