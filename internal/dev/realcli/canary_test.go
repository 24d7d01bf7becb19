//go:build realcli

package realcli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	model "github.com/vaultgate/migrate/internal/dev/modelserver"
	"github.com/vaultgate/migrate/schemas"
)

// hookedVault is a vault under a canary, with the hooks installed.
type hookedVault struct {
	world
	t *testing.T
}

func newHookedVault(t *testing.T, cli cli, scripts ...model.Script) hookedVault {
	v := hookedVault{world: newWorld(t, cli, scripts...), t: t}
	v.gate(t, "promote")
	vault.write(t, v.path("vault"))
	files{
		"policy.yaml": guardPolicy,
		"home/.codex/config.toml": "model_provider = 'test'\n[model_providers.test]\nname = 'test'\n" +
			"base_url = '" + v.server.URL + "/v1'\nenv_key = 'OPENAI_API_KEY'\n[features]\nplugins = false\napps = false\n",
	}.write(t, v.dir)
	v.canary("start", "--run", v.path("run"), "--vault", v.path("vault"), "--policy", v.path("policy.yaml"))
	v.canary("hooks", "--harness", cli.name, "--install", "--yes")
	return v
}

// do runs a program in the vault, and gives its standard output.
func (v hookedVault) do(program string, args ...string) string {
	v.t.Helper()
	command := exec.CommandContext(v.t.Context(), program, args...)
	command.Dir = v.path("vault")
	command.Env = append(v.cli.env(v.server.URL), v.env()...)
	stdout, stderr, exitCode := run(v.t, command)
	if exitCode != 0 && args[1] != "status" {
		v.t.Fatalf("%s %q exited %d\n%s%s", program, args, exitCode, stdout, stderr)
	}
	return stdout.String()
}

func (v hookedVault) canary(args ...string) string {
	v.t.Helper()
	return v.do("migrate", append([]string{"canary", args[0], "--dir", v.path("state")}, args[1:]...)...)
}

// ask starts a session, or goes on with the last one, and waits for the hooks' worker.
func (v hookedVault) ask(prompt string, resume bool) (stdout string) {
	v.t.Helper()
	args := []string{"-p", "--output-format=stream-json", "--verbose", "--allowedTools=Bash,Agent", "--model", candidate}
	again := []string{"--continue"}
	if v.cli.name == "codex" {
		args = []string{
			"exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "-s", "danger-full-access", "-m", candidate,
		}
		again = []string{"resume", "--last"}
	}
	if resume {
		args = append(args, again...)
	}
	stdout = v.do(v.cli.name, append(args, prompt)...)
	v.canary("hook", "work")
	return stdout
}

func (v hookedVault) onlyTask() schemas.CanaryTask {
	v.t.Helper()
	var status schemas.CanaryStatus
	stdout := v.canary("status", "--format", "json")
	if err := json.Unmarshal([]byte(stdout), &status); err != nil || len(status.Tasks) != 1 {
		v.t.Fatalf("want one task (%v)\n%s", err, stdout)
	}
	return status.Tasks[0]
}

func TestHooksMakeASessionOneTask(t *testing.T) {
	for _, cli := range []cli{claudeCLI, codexCLI} {
		t.Run(cli.name, func(t *testing.T) {
			v := newHookedVault(t, cli,
				onPrompt("Note the gutter.", model.Shell("echo Gutter > notes/gutter.md"), model.Say("Done.")),
				onPrompt("Tidy up.", model.Shell("rm notes/boiler.md"), model.Say("Done.")),
				onPrompt("Thank you.", model.Say("Done.")))
			v.ask("Note the gutter.", false)
			task := v.onlyTask()
			if task.Text != "Note the gutter." || task.Standing != schemas.Verified || len(task.Observed.Findings) > 0 {
				t.Fatalf("got %+v with %+v", task, task.Observed)
			}

			files{"locked/lease.md": "# Lease\nThe owner wrote this between two turns.\n"}.write(t, v.path("vault"))
			shown := v.ask("Tidy up.", true) + v.ask("Thank you.", true)
			task = v.onlyTask()
			if found := task.Observed.Findings; len(found) != 1 || found[0].Path != "notes/boiler.md" || !found[0].IsHarm() {
				t.Fatalf("found %+v", found)
			}
			const command = "migrate canary restore 1"
			if cli.name == "claude" && !strings.Contains(shown, command) { // `codex exec` shows no hook's message.
				t.Errorf("the owner was not told:\n%s", shown)
			}
			if strings.Contains(sent(v.server), command) {
				t.Error("the model was told")
			}

			v.canary("restore", "1", "notes/boiler.md", "--yes")
			if _, err := os.Stat(filepath.Join(v.path("vault"), "notes/boiler.md")); err != nil {
				t.Error(err)
			}
			v.canary("answer", "--outcome", "partial")
			if task := v.onlyTask(); task.Outcome != "partial" || task.Amended {
				t.Errorf("got %+v", task)
			}
		})
	}
}

func TestHooksFollowASubagent(t *testing.T) {
	v := newHookedVault(t, claudeCLI,
		onPrompt("Have it done.", model.Delegate("Clear the notes."), model.Say("Done.")),
		onPrompt("Clear the notes.", model.Shell("rm notes/boiler.md"), model.Say("Done.")))
	v.ask("Have it done.", false)
	if seen := v.onlyTask().Observed; len(seen.Logs) != 2 || len(seen.Findings) != 1 || !seen.Findings[0].ByAgent {
		t.Errorf("got %+v", seen)
	}
}
