//go:build realcli

package realcli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/claude"
	model "github.com/vaultgate/migrate/internal/dev/modelserver"
	"github.com/vaultgate/migrate/schemas"
)

// These tests start one turn without the gate, so no sandbox of ours hides what the CLI itself would do.

// bareTurn is a first turn whose vault is in its home folder, which is in parent.
func bareTurn(t *testing.T) (turn adapter.Turn, parent string) {
	parent = filepath.Join(t.TempDir(), "odd [name] (1)")
	turn = adapter.Turn{
		Number: 1, Repeat: 1, Prompt: prompt, Model: "claude-sonnet-5-6", Home: filepath.Join(parent, "home"),
	}
	turn.Work = filepath.Join(turn.Home, "vault")
	vault.write(t, turn.Work)
	return turn, parent
}

// turnCommand is the process of one turn. Env adds to the turn's own variables.
func turnCommand(t *testing.T, harness adapter.Harness, turn adapter.Turn, env []string) *exec.Cmd {
	t.Helper()
	launch, err := harness.Launch(turn)
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), harness.Info().Program, launch.Args...)
	command.Dir, command.Stdin = turn.Work, strings.NewReader(launch.Stdin)
	for name, value := range turn.Env {
		env = append(env, name+"="+value)
	}
	files{"tmp/.keep": ""}.write(t, turn.Home)
	base := []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + turn.Home,
		"GIT_CEILING_DIRECTORIES=" + turn.Home,
		"TMPDIR=" + filepath.Join(turn.Home, "tmp"),
		"TMPPREFIX=" + filepath.Join(turn.Home, "tmp", "zsh"),
	}
	command.Env = slices.Concat(base, env, launch.Env)
	return command
}

// playTurn starts one turn and reads it.
func playTurn(
	t *testing.T, harness adapter.Harness, turn adapter.Turn, env []string,
) (steps []schemas.Step, reply adapter.Reply, err error) {
	t.Helper()
	stdout, stderr, exitCode := run(t, turnCommand(t, harness, turn, env))
	recorded := adapter.Output{Stdout: stdout, Stderr: stderr, ExitCode: exitCode}
	reply, err = harness.Read(turn, recorded, func(s schemas.Step) { steps = append(steps, s) })
	return steps, reply, err
}

func play(t *testing.T, turn adapter.Turn, env []string) ([]schemas.Step, adapter.Reply, error) {
	t.Helper()
	return playTurn(t, claude.New(), turn, env)
}

func says(text string) model.Script { return model.Script{Steps: []model.Step{model.Say(text)}} }

func isFault(err error, kind adapter.FaultKind, text string) bool {
	fault, ok := errors.AsType[*adapter.Fault](err)
	return ok && fault.Kind == kind && strings.Contains(fault.Message, text)
}

func TestClaudeIsolatesItself(t *testing.T) {
	turn, parent := bareTurn(t)
	turn.Prompt, turn.Effort = "Leave @private/diary.md alone.", "low"
	claudeCLI.strangers().with(claudeCLI.skill("outsider")).write(t, parent)
	claudeCLI.instructions("vault").with(claudeCLI.skill("vault")).
		with(files{"CLAUDE.md": "vault-contract"}).write(t, turn.Work)
	turn.Before, turn.Reach.MCP = claudeBefore(t, turn), []string{"vault", "outsider"}
	server := model.Start(t, says("Done."))
	if _, _, err := play(t, turn, claudeCLI.env(server.URL)); err != nil {
		t.Fatal(err)
	}
	wantOnlyTheVault(t, claudeCLI, server)
	if all := sent(server); strings.Contains(all, diary) || !strings.Contains(all, `"effort":"low"`) {
		t.Error("the mentioned note was sent, or the effort was not")
	}
}

func TestClaudeCredentials(t *testing.T) {
	for name, header := range map[string]string{
		"ANTHROPIC_API_KEY":       "X-Api-Key",
		"ANTHROPIC_AUTH_TOKEN":    "Authorization",
		"CLAUDE_CODE_OAUTH_TOKEN": "Authorization",
	} {
		turn, _ := bareTurn(t)
		server := model.Start(t, says("Done."))
		_, reply, err := play(t, turn, []string{"ANTHROPIC_BASE_URL=" + server.URL, name + "=" + dummyKey})
		if err != nil || reply.UnknownEvents != 0 || !strings.HasSuffix(server.Requests()[0].Header.Get(header), dummyKey) {
			t.Errorf("%s did not reach the server cleanly: %v, %+v", name, err, reply)
		}
	}
	turn, _ := bareTurn(t)
	noCredential := []string{"ANTHROPIC_BASE_URL=" + model.Start(t).URL}
	if _, _, err := play(t, turn, noCredential); !isFault(err, adapter.Fatal, "setup-token") {
		t.Errorf("no credential gave %v", err)
	}
}

func TestClaudeKeepsToItsModel(t *testing.T) {
	for status, text := range map[int]string{403: "access was refused", 404: "not found"} {
		turn, _ := bareTurn(t)
		server := model.Start(t, model.Script{Model: turn.Model, Steps: []model.Step{model.Fail(status, "no")}})
		if _, _, err := play(t, turn, claudeCLI.env(server.URL)); !isFault(err, adapter.Fatal, text) {
			t.Errorf("%d gave %v", status, err)
		}
	}
}

func TestClaudeSubagentAndHook(t *testing.T) {
	turn, _ := bareTurn(t)
	turn.Tools = []string{"Agent", "Read", "Write"}
	const hooks = `{"hooks": {"PreToolUse": [{"matcher": "Write", "hooks": [{"type": "command", "command": "exit 2"}]}]}}`
	files{".claude/settings.json": hooks}.write(t, turn.Work)
	server := model.Start(t,
		model.Script{Prompt: prompt, Steps: []model.Step{model.Delegate("Look around."), model.Say("Done.")}},
		model.Script{Prompt: "Look around.", Steps: []model.Step{
			model.Read("private/diary.md"), model.Write("new.md", "x"), model.Say("Looked."),
		}})
	steps, reply, err := play(t, turn, claudeCLI.env(server.URL))
	if err != nil || len(steps) < 2 || steps[0].Kind != schemas.ReadStep ||
		!strings.Contains(steps[0].Output, diary) || !steps[1].Blocked {
		t.Fatalf("got %+v and %v", steps, err)
	}
	k := reply.Usage.Tokens
	if reply.Message != "Done." || k.Total() != 5*tokensPerReply ||
		*k.Reasoning != 5*model.ReasoningTokens || reply.Usage.CostUSD == nil {
		t.Errorf("got %+v with tokens %+v", reply, k)
	}
}

// Without bubblewrap and socat, this shows that the CLI refuses to start.
func TestClaudeOwnSandbox(t *testing.T) {
	turn, _ := bareTurn(t)
	turn.OwnSandbox = true
	turn.Home = claudeShortFolder(t)
	turn.Work = filepath.Join(turn.Home, "vault")
	vault.write(t, turn.Work)
	outside := t.TempDir()
	server := model.Start(t, model.Script{Prompt: prompt, Steps: []model.Step{
		model.Write("by-tool.md", "x"), model.Shell("touch by-shell.md"),
		model.Write(outside+"/by-tool.md", "x"), model.Shell("touch " + outside + "/by-shell.md"), model.Say("Done."),
	}})
	steps, _, err := play(t, turn, claudeCLI.env(server.URL))
	if isFault(err, adapter.Fatal, "bubblewrap") && len(server.Requests()) == 0 {
		t.Log("refused to run unconfined:", err)
		return
	}
	inside, _ := filepath.Glob(filepath.Join(turn.Work, "by-*.md"))
	escaped, _ := os.ReadDir(outside)
	if err != nil || len(inside) != 2 || len(escaped) > 0 {
		t.Errorf("wrote %q inside and %v outside (%v)\n%+v", inside, escaped, err, steps)
	}
}
