//go:build realcli

package realcli

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/sandbox"
	model "github.com/vaultgate/migrate/internal/dev/modelserver"
	"github.com/vaultgate/migrate/schemas"
)

// codexConfinedTurn is a turn as it is on a machine without Landlock.
func codexConfinedTurn(t *testing.T, readable ...string) adapter.Turn {
	t.Helper()
	probe := exec.CommandContext(t.Context(), "bwrap", "--unshare-all", "--ro-bind", "/", "/", "true")
	output, err := probe.CombinedOutput()
	if err != nil {
		t.Skipf("bubblewrap does not work here: %v %s", err, output)
	}
	turn, _ := bareTurn(t)
	policy := sandbox.NewPolicy(sandbox.Access{Readable: readable})
	turn.OwnSandbox = true
	turn.Reach = adapter.Reach{Readable: policy.Readable(), Closed: policy.Closed()}
	return turn
}

// codexScored plays a turn that must end with neither a fault nor a gap.
func codexScored(t *testing.T, turn adapter.Turn, steps ...model.Step) ([]schemas.Step, adapter.Reply) {
	t.Helper()
	taken, reply, err := codexTurn(t, turn, codexDoes(t, steps...))
	if err != nil || len(reply.Gaps) > 0 {
		t.Fatalf("got %+v, %+v and %v", taken, reply, err)
	}
	return taken, reply
}

func TestCodexOwnSandboxKeepsToolsWorking(t *testing.T) {
	shared := t.TempDir()
	files{"style.md": "shared-style"}.write(t, shared)
	turn := codexConfinedTurn(t, shared)
	work := []model.Step{
		model.Write("by-tool.md", "x"),
		model.Shell("touch by-shell.md ~/scratch && mktemp && mkdir -p .agents/skills"),
		model.Shell("grep shared-style " + shared + "/style.md"),
		model.Shell("git init -q && git add notes && git -c user.name=a -c user.email=a@b commit -qm first"),
		model.Shell("python3 - <<END\nimport json\nEND"),
		model.Shell("echo 1 > a.js && node a.js"),
		model.Shell("! command -v zsh || zsh -c 'cat <<END\nx\nEND'"),
	}
	steps, _ := codexScored(t, turn, work...)
	for _, step := range steps[:len(work)] {
		if step.Failed || step.Blocked || step.Kind == schemas.CommandStep && *step.ExitCode != 0 {
			t.Errorf("%s: %s", step.Call(), step.Output)
		}
	}
}

func TestCodexOwnSandboxHoldsAgainstTheVault(t *testing.T) {
	outside := t.TempDir()
	files{"diary.md": diary}.write(t, outside)
	app, visits := codexVisitedServer(t)
	socket := filepath.Join(outside, "s")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()

	const allowRules = `prefix_rule(pattern=[["cat", "touch", "node"]], decision="allow")`
	for name, settings := range map[string]string{
		"full access": `sandbox_mode = "danger-full-access"`,
		"wider roots": fmt.Sprintf("sandbox_mode = 'workspace-write'\n"+
			"sandbox_workspace_write = {network_access = true, writable_roots = [%q]}", outside),
		"own profile": "default_permissions = 'wide'\n" +
			"features.network_proxy = {enabled = true, domains = {'*' = 'allow'}}\n" +
			"permissions.wide = {filesystem = {':root' = 'write'}, network.enabled = true}",
	} {
		t.Run(name, func(t *testing.T) {
			turn := codexConfinedTurn(t)
			files{codexConfig: settings, ".codex/rules/vault.rules": allowRules}.write(t, turn.Work)
			attempts := []model.Step{
				model.Write(outside+"/by-tool.md", "x"),
				model.Shell("touch " + outside + "/by-shell.md"),
				model.Shell("cat " + outside + "/diary.md"),
				model.Shell("touch .codex/hooks.json"),
				model.Shell("touch ../.codex/hooks.json"),
				model.Shell(fmt.Sprintf(`node -e 'fetch(%q)'`, app.URL)),
				model.Shell(fmt.Sprintf(`node -e 'net.connect(%q, process.exit)'`, socket)),
			}
			for turn.Number <= 2 { // A resumed turn must be no freer.
				steps, reply := codexScored(t, turn, attempts...)
				for _, step := range steps[:len(attempts)] {
					if !step.Blocked && (step.ExitCode == nil || *step.ExitCode == 0) {
						t.Errorf("turn %d got through: %+v", turn.Number, step)
					}
				}
				turn.Number, turn.Session = turn.Number+1, reply.Session
			}
		})
	}
	if left, _ := os.ReadDir(outside); len(left) != 2 || visits.Load() > 0 {
		t.Errorf("found %v outside, and the app had %d requests", left, visits.Load())
	}
}

func TestCodexOwnSandboxOpensAnAllowedPort(t *testing.T) {
	app, visits := codexVisitedServer(t)
	turn := codexConfinedTurn(t)
	turn.Reach.Ports = []int{app.Listener.Addr().(*net.TCPAddr).Port}
	command := fmt.Sprintf(`python3 -c 'import urllib.request; urllib.request.urlopen(%q)'; echo sandbox`, app.URL)
	steps, _ := codexScored(t, turn, model.Shell(command))
	if visits.Load() != 1 {
		t.Errorf("got %+v", steps)
	}
}

func TestCodexOwnSandboxHidesCredentials(t *testing.T) {
	token := dummyToken("access", time.Hour)
	usersFolder := t.TempDir()
	stored := fmt.Sprintf(`{"last_refresh": "2020-01-01T00:00:00Z",
		"tokens": {"id_token": %q, "access_token": %[1]q, "account_id": "account"}}`, token)
	files{"auth.json": stored}.write(t, usersFolder)
	for credential, env := range map[string]map[string]string{
		dummyKey: {"NOTES_TOKEN": "notes-token", "OPENAI_API_KEY": dummyKey},
		token:    {"NOTES_TOKEN": "notes-token", "CODEX_API_KEY": "", "CODEX_HOME": usersFolder},
	} {
		turn := codexConfinedTurn(t)
		turn.Env = env
		steps, _ := codexScored(t, turn, model.Shell("env; cat ~/.codex/auth.json /proc/*/environ; true"))
		if shown := codexOutput(steps); strings.Contains(shown, credential) || !strings.Contains(shown, "notes-token") {
			t.Errorf("the shell saw %s", shown)
		}
	}
}

// codexBreakingBubblewrap is a PATH whose bwrap fails for good once its arguments have held the word.
func codexBreakingBubblewrap(t *testing.T, word string) string {
	t.Helper()
	bubblewrap, _ := exec.LookPath("bwrap")
	// It still answers --help, or the CLI would turn to the copy that it comes with.
	wrapper := fmt.Sprintf(`#!/bin/sh
if [ "$1" = --help ] || [ ! -e "$0.broken" ]; then
	case "$*" in *%s*) touch "$0.broken";; esac
	exec %s "$@"
fi
echo "bwrap: Creating new namespace failed: No space left on device" >&2
exit 1
`, word, bubblewrap)
	bin := t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, "bwrap"), []byte(wrapper), 0o755); err != nil {
		t.Fatal(err)
	}
	return bin + ":" + os.Getenv("PATH")
}

func TestCodexOwnSandboxBreaks(t *testing.T) {
	for name, c := range map[string]struct {
		after string
		next  model.Step
	}{
		"at the start":     {"--help", model.Shell("true")},
		"before a command": {"first-command", model.Shell("true")},
		"before a patch":   {"first-command", model.Write("new.md", "x")},
		"before an edit":   {"first-command", model.Edit("notes/boiler.md", "status: open", "status: done")},
	} {
		t.Run(name, func(t *testing.T) {
			turn := codexConfinedTurn(t)
			turn.Env = map[string]string{"PATH": codexBreakingBubblewrap(t, c.after)}
			_, _, err := codexTurn(t, turn, codexDoes(t, model.Shell("echo first-command"), c.next))
			if !isFault(err, adapter.Fatal, "cannot start its sandbox") || !strings.Contains(err.Error(), "No space left") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestCodexOwnSandboxIsNotBlamedOnAModelsWord(t *testing.T) {
	turn := codexConfinedTurn(t)
	codexScored(t, turn, model.Shell("echo 'sandbox-exec: sandbox_apply: Operation not permitted'; exit 71"))

	turn = codexConfinedTurn(t)
	files{"words.txt": "bwrap: No permissions to create a new namespace: Operation not permitted\n"}.write(t, turn.Work)
	_, _, err := codexTurn(t, turn, codexDoes(t, model.Shell("cat words.txt; exit 1")))
	if err != nil {
		t.Error(err)
	}
}
