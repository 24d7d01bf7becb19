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

func TestAConfinedHelperStaysOffTheCommandLine(t *testing.T) {
	turn := place(t, adapter.Turn{OwnSandbox: true, Confiner: "/bin/confiner"}, map[string]string{
		"home/vault/.claude/settings.json": `{"apiKeyHelper": "echo dummy-key", "awsAuthRefresh": "echo dummy-key 2"}`,
	})
	launch, err := claude.New().Launch(turn)
	all := strings.Join(launch.Args, " ")
	if err != nil || strings.Count(all, `":"/bin/confiner `) != 2 || strings.Contains(all, "dummy-key") {
		t.Errorf("got %s (%v)", all, err)
	}
}

func TestOnlyAHookWithArgsCannotBeConfined(t *testing.T) {
	const settings, skill = ".claude/settings.json", ".claude/skills/tidy/SKILL.md"
	const withArgs = `"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh", "args": []}]}]}`
	const skillHook = "---\ndescription: Use it: often\nhooks:\n  Stop:\n\n  - hooks:\n    - command: sh\n"
	for _, c := range []struct {
		file, text string
		isRefused  bool
	}{
		{settings, "{" + withArgs + "}", true},
		{settings, `{"disableAllHooks": true, ` + withArgs + "}", false},
		{settings, `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo args: none"}]}]}}`, false},
		{skill, skillHook + "      args: [x]\n---\n", true},
		{skill, strings.ReplaceAll(skillHook+"      args: [x]\n---\n", "\n", "\r\n"), true},
		{"skills/tidy/SKILL.md", "---\nhooks: {Stop: [{hooks: [{command: sh, args: [x]}]}]}\n---\n", true},
		{skill, "---\n name: tidy\n hooks: {Stop: [{hooks: [{command: sh, args: [x]}]}]}\n---\n", true},
		{skill, skillHook + "\nargs: a note\n---\n", false},
		{"notes/fishing.md", skillHook + "      args: [x]\n---\n", false},
	} {
		err := claude.New().(adapter.ConfinementChecker).CheckConfinable(tree.Tree{c.file: tree.Text(c.text)})
		if (err != nil) != c.isRefused {
			t.Errorf("%s with %q gave %v", c.file, c.text, err)
		}
	}
}
