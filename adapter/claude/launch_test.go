package claude_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/claude"
	"github.com/vaultgate/migrate/internal/dev/conformance"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// place gives the turn a vault in root/home, and lays files under root.
func place(t *testing.T, turn adapter.Turn, files map[string]string) adapter.Turn {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	laidOut := fstest.MapFS{"home/vault/note.md": {}}
	for name, text := range files {
		laidOut[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(root, laidOut); err != nil {
		t.Fatal(err)
	}
	turn.Work, turn.Home = filepath.Join(root, "home", "vault"), filepath.Join(root, "home")
	turn.Before, err = tree.Read(tree.Dir(turn.Work))
	if err != nil {
		t.Fatal(err)
	}
	return turn
}

func TestLaunch(t *testing.T) {
	servers := map[string]string{
		"home/vault/.mcp.json": `{"mcpServers":{"my index":{"command":"x"},"notes":{"command":"y"}}}`,
	}
	for _, c := range []struct {
		turn     adapter.Turn
		args     []string
		settings string
	}{
		{
			adapter.Turn{Effort: "low", Tools: []string{"Read", "Bash"}},
			[]string{"--effort=low", "--tools=Read,Bash", "--allowedTools=Read,Bash,mcp__my_index"},
			`"enabled":false`,
		},
		{
			adapter.Turn{OwnSandbox: true},
			[]string{"--allowedTools=Bash,Monitor,Skill,Agent,Workflow,mcp__my_index"},
			`"enabled":true,"failIfUnavailable":true,"allowUnsandboxedCommands":false`,
		},
		{adapter.Turn{Closing: true, Tools: []string{"Read"}}, []string{"--tools=Read"}, `"ask":["*"]`},
		{adapter.Turn{Closing: true, NoTools: true}, []string{"--tools="}, `"disableAllHooks":true`},
	} {
		c.turn.Reach.MCP = []string{"my index", "of another vault"}
		launch, err := claude.New().Launch(place(t, c.turn, servers))
		if err != nil {
			t.Fatal(err)
		}
		for _, arg := range c.args {
			if !slices.Contains(launch.Args, arg) {
				t.Errorf("no %s in %q", arg, launch.Args)
			}
		}
		all := strings.Join(launch.Args, " ")
		if !strings.Contains(all, c.settings) || strings.Contains(all, "--mcp-config") == c.turn.NoTools {
			t.Errorf("%+v gave %s", c.turn, all)
		}
	}
}

func TestLaunchRefuses(t *testing.T) {
	_, err := claude.New().Launch(place(t, adapter.Turn{Effort: "wild"}, nil))
	conformance.WantFault(t, err, adapter.Fatal, "low, medium")
	_, err = claude.New().Launch(place(t, adapter.Turn{}, map[string]string{"home/vault/.mcp.json": "{"}))
	conformance.WantFault(t, err, adapter.Fatal, ".mcp.json")
}

func TestParentSkills(t *testing.T) {
	turn := place(t, adapter.Turn{}, map[string]string{".claude/skills/tidy/SKILL.md": ""})
	if _, err := claude.New().Launch(turn); err != nil {
		t.Errorf("skills above the home folder never load, but got %v", err)
	}
	turn.Home = t.TempDir()
	_, err := claude.New().Launch(turn)
	conformance.WantFault(t, err, adapter.Fatal, "TMPDIR")
}

func TestEachCustomHeaderIsASecret(t *testing.T) {
	env := map[string]string{"ANTHROPIC_CUSTOM_HEADERS": "X-Key: dummy-one\nX-Other: dummy-two"}
	launch, err := claude.New().Launch(place(t, adapter.Turn{Env: env}, nil))
	if err != nil || !slices.Equal(launch.Secrets, []string{"X-Key: dummy-one", "X-Other: dummy-two"}) {
		t.Errorf("got the secrets %q and %v, but `env | sort` parts the lines", launch.Secrets, err)
	}
}
