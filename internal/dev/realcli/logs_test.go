//go:build realcli

package realcli

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vaultgate/migrate/adapter/harnesses/agentlog"
	model "github.com/vaultgate/migrate/internal/dev/modelserver"
)

// ownSession is a CLI that its user starts in a vault, with their own settings and not through migrate.
type ownSession struct {
	world
	began time.Time
}

func newOwnSession(t *testing.T, cli cli, scripts ...model.Script) ownSession {
	s := ownSession{world: newWorld(t, cli, scripts...), began: time.Now()}
	t.Setenv("HOME", s.path("home"))
	vault.write(t, s.path("vault"))
	files{".codex/config.toml": fmt.Sprintf(`model_provider = "script"
		sandbox_mode = "danger-full-access"
		features = {plugins = false, apps = false}
		model_providers.script = {name = "script", base_url = "%s/v1", env_key = "OPENAI_API_KEY"}`, s.server.URL),
	}.write(t, s.path("home"))
	return s
}

func (s ownSession) runCLI(t *testing.T, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), s.cli.name, args...)
	command.Dir = s.path("vault")
	command.Env = append(s.cli.env(s.server.URL), s.env()...)
	if stdout, stderr, exitCode := run(t, command); exitCode != 0 {
		t.Fatalf("exit %d\n%s\n%s", exitCode, stdout, stderr)
	}
}

// readLogs reads the named logs, or else those that are found.
func (s ownSession) readLogs(t *testing.T, named ...string) (account *agentlog.Account, transcript string) {
	t.Helper()
	roots := []string{s.path("vault")}
	logs := named
	if named == nil {
		logs = agentlog.Find(roots, s.began)
	}
	var steps bytes.Buffer
	account, err := agentlog.Read(logs, named != nil, roots, []agentlog.Span{{From: s.began, To: time.Now()}}, &steps)
	if err != nil {
		t.Fatal(err)
	}
	return account, steps.String()
}

// checkDelegation expects two logs: the agent's, and that of a sub-agent, which ran subagentWork.
func (s ownSession) checkDelegation(t *testing.T, agentsModel string) {
	t.Helper()
	found, _ := s.readLogs(t)
	if len(found.Logs) != 2 {
		t.Fatalf("found %q", found.Logs)
	}
	for _, named := range [][]string{nil, found.Logs[:1]} {
		account, transcript := s.readLogs(t, named...)
		if len(account.Gaps) > 0 || !slices.Equal(account.Models, []string{agentsModel}) || len(account.Prompts) != 1 {
			t.Errorf("naming %q gave %+v", named, account)
		}
		if strings.Count(transcript, `"command":"touch made.md"`) != 1 || strings.Count(transcript, `"command":"ls"`) != 1 {
			t.Errorf("naming %q did not give each command once:\n%s", named, transcript)
		}
	}
	if err := os.Remove(found.Logs[1]); err != nil {
		t.Fatal(err)
	}
	if account, _ := s.readLogs(t); len(account.Gaps) != 1 {
		t.Errorf("a missing log left the gaps %q", account.Gaps)
	}
}

var subagentWork = []model.Step{model.Shell("touch made.md"), model.Say("Made.")}

func TestLogsOfCodexSubagent(t *testing.T) {
	// The models have different tools for it. One kind of wait needs an id that a script cannot know.
	awaitLog := model.Shell(`until grep -rq '"last_agent_message":"Made[.]"' ~/.codex/sessions; do sleep 0.1; done`)
	for agentsModel, spawn := range map[string]model.Step{
		codeMode:    model.Call("collaboration.spawn_agent", `{"task_name": "maker", "message": "Make it."}`),
		directTools: model.Call("multi_agent_v1.spawn_agent", `{"message": "Make it.", "fork_context": true}`),
	} {
		t.Run(agentsModel, func(t *testing.T) {
			s := newOwnSession(t, codexCLI,
				onPrompt("Delegate.", model.Shell("ls"), spawn, awaitLog, model.Say("Done."), model.Say("Done.")),
				onPrompt("NEW_TASK", subagentWork...),
				onPrompt("Make it.", subagentWork...))
			s.runCLI(t, "exec", "--skip-git-repo-check", "--model", agentsModel, "Delegate.")
			s.checkDelegation(t, agentsModel)
		})
	}
}

func TestLogsOfArchivedCodexSession(t *testing.T) {
	s := newOwnSession(t, codexCLI, onPrompt("Make it.", subagentWork...))
	s.runCLI(t, "exec", "--skip-git-repo-check", "--model", codeMode, "Make it.")
	before, want := s.readLogs(t)
	if len(before.Logs) != 1 {
		t.Fatalf("found %q", before.Logs)
	}
	const idLength = 36
	name := strings.TrimSuffix(before.Logs[0], ".jsonl")
	s.runCLI(t, "archive", name[len(name)-idLength:])

	archived := []string{s.path("home/.codex/archived_sessions", filepath.Base(before.Logs[0]))}
	for _, named := range [][]string{nil, before.Logs} {
		if after, got := s.readLogs(t, named...); got != want || !slices.Equal(after.Logs, archived) {
			t.Errorf("naming %q gave %q:\n%s", named, after.Logs, got)
		}
	}
}

func TestLogsOfClaudeWorkflow(t *testing.T) {
	const script = `export const meta = {name: 'make', description: 'scripted'}; await agent('Make it.', {model: 'haiku'})`
	s := newOwnSession(t, claudeCLI,
		onPrompt("<task-notification>", model.Say("Done.")),
		onPrompt("Make it.", subagentWork...),
		onPrompt("Delegate.", model.Shell("ls"), model.Call("Workflow", `{"script": "`+script+`"}`), model.Say("Begun.")))
	s.runCLI(t, "--print", "--model", candidate, "--allowedTools=Workflow,Bash", "Delegate.")
	s.checkDelegation(t, candidate)
}
