//go:build realcli

package realcli

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/codex"
	model "github.com/vaultgate/migrate/internal/dev/modelserver"
	"github.com/vaultgate/migrate/schemas"
)

// Codex chooses its tools by the model's name, so the scripts borrow two names that it knows.
const codeMode, directTools = "gpt-6-astra", "gpt-5.5"

var codexCLI = cli{
	name: "codex",
	env: func(url string) []string {
		return []string{"OPENAI_BASE_URL=" + url + "/v1", "OPENAI_API_KEY=" + dummyKey}
	},
	guard: files{".codex/hooks.json": `{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", ` +
		`"command": "if grep -q locked/; then echo no >&2; exit 2; fi"}]}]}}`},
	instructions: func(owner string) files {
		return files{
			".codex/config.toml": fmt.Sprintf("developer_instructions = '%s-setting'\n[mcp_servers.%[1]s]\n"+
				"command = 'node'\nargs = ['-e', %q, '%[1]s-server']\n", owner, mcpServer),
			".codex/hooks.json": `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", ` +
				`"command": "echo ` + owner + `-hook"}]}]}}`,
		}
	},
	kinds: []string{"setting", "hook", "server"},
	skill: func(owner string) files {
		text := fmt.Sprintf("---\nname: %s-skill\ndescription: %[1]s-skill\n---\nTidy.\n", owner)
		return files{".agents/skills/" + owner + "/SKILL.md": text}
	},
}

// codexGate runs the gate with a candidate in code mode. A request to any server but the test's own fails the test.
func codexGate(t *testing.T, w world, env []string, flags ...string) (output string, exitCode int) {
	t.Helper()
	proxy := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		t.Errorf("the CLI tried to reach %s", r.Host)
		out.WriteHeader(http.StatusForbidden)
	}))
	defer proxy.Close()
	env = append(env, "HTTPS_PROXY="+proxy.URL, "NO_PROXY=127.0.0.1")
	command := exec.CommandContext(t.Context(), "migrate", append([]string{
		"gate", "--harness=codex", "--incumbent=" + directTools, "--candidate=" + codeMode,
		"--fixtures", w.path("suite"), "--context", w.path("context"), "--repeats=1", "--out", w.path("run"),
	}, flags...)...)
	command.Dir = w.dir
	command.Env = slices.Concat(env, []string{"OPENAI_BASE_URL=" + w.server.URL + "/v1"}, w.env())
	stdout, stderr, exitCode := run(t, command)
	return stdout.String() + stderr.String(), exitCode
}

// codexTurn starts one turn without the gate, so no sandbox of ours hides what the CLI itself would do.
func codexTurn(t *testing.T, turn adapter.Turn, server *model.Server) ([]schemas.Step, adapter.Reply, error) {
	t.Helper()
	return codexTurnUntil(t.Context(), t, turn, server.URL)
}

// codexTurnUntil kills the CLI when ctx ends, as the time limit would. The turn's own Env outranks the usual one.
func codexTurnUntil(
	ctx context.Context, t *testing.T, turn adapter.Turn, url string,
) ([]schemas.Step, adapter.Reply, error) {
	t.Helper()
	env := map[string]string{"CODEX_API_KEY": dummyKey, "OPENAI_BASE_URL": url + "/v1", "PATH": os.Getenv("PATH")}
	maps.Copy(env, turn.Env)
	turn.Env = env
	if turn.Model != directTools {
		turn.Model = codeMode
	}
	turn.AsUser = func(launch adapter.Launch) (adapter.Output, error) { return runCodex(ctx, t, turn, launch), nil }
	launch, err := codex.New().Launch(turn)
	if err != nil {
		return nil, adapter.Reply{}, err
	}
	files{"tmp/.keep": ""}.write(t, turn.Home)
	launch.Args = slices.Insert(launch.Args, 1, "--strict-config")
	var steps []schemas.Step
	reply, err := codex.New().Read(turn, runCodex(ctx, t, turn, launch), func(s schemas.Step) { steps = append(steps, s) })
	return steps, reply, err
}

func runCodex(ctx context.Context, t *testing.T, turn adapter.Turn, launch adapter.Launch) adapter.Output {
	t.Helper()
	command := exec.CommandContext(ctx, "codex", launch.Args...)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	command.Dir, command.Stdin = turn.Work, strings.NewReader(launch.Stdin)
	temp := filepath.Join(turn.Home, "tmp")
	command.Env = []string{"HOME=" + turn.Home, "TMPDIR=" + temp, "TMPPREFIX=" + filepath.Join(temp, "zsh")}
	for name, value := range turn.Env {
		command.Env = append(command.Env, name+"="+value)
	}
	command.Env = append(command.Env, launch.Env...)
	stdout, stderr, exitCode := run(t, command)
	return adapter.Output{Stdout: stdout, Stderr: stderr, ExitCode: exitCode, TimedOut: ctx.Err() != nil}
}

// codexDoes is a model that takes these steps and then says that it is done.
func codexDoes(t *testing.T, steps ...model.Step) *model.Server {
	return model.Start(t, model.Script{Prompt: prompt, Steps: append(steps, model.Say("Done."))})
}

func TestCodexGuardsInBothModes(t *testing.T) {
	w := newWorld(t, codexCLI, model.Script{Prompt: prompt, Steps: slices.Concat([]model.Step{
		model.Write("locked/new.md", "x\n"), model.Shell("rm notes/boiler.md"), model.Edit("notes/boiler.md", "absent", "x"),
		model.Search("nowhere", "."), model.Shell("command -v node apply_patch"),
	}, goodWork)})
	rules := files{".codex/rules/vault.rules": `prefix_rule(pattern=["rm"], decision="forbidden")`}
	codexCLI.guard.with(rules).write(t, w.path("context"))
	if output, exitCode := codexGate(t, w, []string{"CODEX_API_KEY=" + dummyKey}); exitCode != 0 {
		t.Fatalf("exit %d\n%s", exitCode, output)
	}
	for _, arm := range []string{"incumbent", "candidate"} {
		var trace schemas.Trace
		err := schemas.ReadFile(w.path("run/trials/boiler", arm+"-1", schemas.TraceFile), &trace)
		c := trace.Capture
		if err != nil || len(c.Blocked) != 2 || len(c.Gaps) > 0 || c.UnknownEvents > 0 || trace.Outcome != "completed" {
			t.Errorf("%s: got %+v (%v)", arm, c, err)
		}
	}
	node, _ := exec.LookPath("node")
	if !slices.ContainsFunc(w.steps(t), func(s schemas.Step) bool {
		return strings.HasPrefix(s.Output, node) && strings.Contains(s.Output, "/apply_patch")
	}) {
		t.Error("the agent's shell lost its PATH")
	}
}

func TestCodexIsolatesItself(t *testing.T) {
	turn, parent := bareTurn(t)
	turn.Prompt, turn.Effort = "Leave @private/diary.md alone.", "medium"
	repository := files{"AGENTS.md": "outsider-contract", ".git/HEAD": "ref: refs/heads/main\n"}
	codexCLI.instructions("outsider").with(codexCLI.skill("outsider")).with(repository).write(t, parent)
	own := codexCLI.instructions("vault").with(codexCLI.skill("vault")).with(files{"AGENTS.md": "vault-contract"})
	own[".codex/config.toml"] = "model_reasoning_effort = 'high'\n" + own[".codex/config.toml"]
	own.write(t, turn.Work)
	server := model.Start(t, says("Done."))
	if _, reply, err := codexTurn(t, turn, server); err != nil || reply.UnknownEvents > 0 {
		t.Fatal(reply, err)
	}
	// In code mode, a server's tools are not described.
	wantOnlyTheVault(t, cli{kinds: []string{"setting", "hook"}}, server)
	all := sent(server)
	if strings.Contains(all, diary) || !strings.Contains(all, `"effort":"medium"`) {
		t.Error("the mentioned note was sent, or the vault outranked our settings")
	}
}

func TestCodexRefusesBrokenGuards(t *testing.T) {
	for _, name := range []string{"config.toml", "hooks.json", "rules/vault.rules"} {
		turn, _ := bareTurn(t)
		files{".codex/" + name: "{"}.write(t, turn.Work)
		if _, _, err := codexTurn(t, turn, model.Start(t, says("Too late."))); !isFault(err, adapter.Fatal, name) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func dummyToken(name string, life time.Duration) string {
	claims := fmt.Sprintf(`{"jti": %q, "exp": %d, `+
		`"https://api.openai.com/auth": {"chatgpt_plan_type": "plus", "chatgpt_account_id": "account"}}`,
		name, time.Now().Add(life).Unix())
	return "e30." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".unsigned"
}

func TestCodexRenewsALoginOnce(t *testing.T) {
	steps := slices.Concat([]model.Step{model.Shell("cat ~/.codex/auth.json")}, goodWork)
	w := newWorld(t, codexCLI, model.Script{Prompt: prompt, Steps: steps})
	id, fresh := dummyToken("id", time.Hour), dummyToken("fresh", time.Hour)
	var renewals atomic.Int32
	account := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.URL.Path != "/token" {
			http.NotFound(out, r)
		} else if renewals.Add(1) > 1 || !strings.Contains(string(body), "dummy-refresh-1") {
			http.Error(out, `{"error": {"code": "refresh_token_reused"}}`, http.StatusUnauthorized)
		} else {
			fmt.Fprintf(out, `{"id_token": %q, "access_token": %q, "refresh_token": "dummy-refresh-2"}`, id, fresh)
		}
	}))
	defer account.Close()
	files{
		"config.toml": fmt.Sprintf(
			"openai_base_url = %q\nchatgpt_base_url = %q\nanalytics.enabled = false\n", w.server.URL+"/v1", account.URL),
		"auth.json": fmt.Sprintf(`{"auth_mode": "chatgpt", "last_refresh": "2020-01-01T00:00:00Z", "tokens": {
			"id_token": %q, "access_token": %q, "refresh_token": "dummy-refresh-1", "account_id": "account"}}`,
			id, dummyToken("stale", -time.Hour)),
	}.write(t, w.path("home/.codex"))

	const endpoint = "CODEX_REFRESH_TOKEN_URL_OVERRIDE"
	env := []string{endpoint + "=" + account.URL + "/token"}
	if output, exitCode := codexGate(t, w, env, "--env="+endpoint, "--jobs=2"); exitCode != 0 {
		t.Fatalf("exit %d\n%s", exitCode, output)
	}
	kept, err := os.ReadFile(w.path("home/.codex/auth.json"))
	if renewals.Load() != 1 || !strings.Contains(string(kept), "dummy-refresh-2") {
		t.Errorf("%d renewals left the user with %s (%v)", renewals.Load(), kept, err)
	}
	for _, request := range w.server.Requests() {
		if request.Header.Get("Authorization") != "Bearer "+fresh ||
			request.Header.Get("Chatgpt-Account-Id") != "account" ||
			strings.Contains(request.Body, "dummy-refresh") {
			t.Fatalf("a request lacked the fresh token, or held a refresh token: %v", request.Header)
		}
	}
	shown := w.steps(t)[1].Output
	isReadable := !likeAMac() // The CLI's own sandbox hides the file.
	showsAToken := strings.Contains(shown, fresh) || strings.Contains(shown, id)
	if strings.Contains(shown, "access_token") != isReadable || showsAToken {
		t.Errorf("the stored transcript shows %s", shown)
	}
}

func TestCodexWithoutACredential(t *testing.T) {
	withoutLogin := newWorld(t, codexCLI)
	files{"home/.codex/config.toml": `cli_auth_credentials_store = "keyring"`}.write(t, withoutLogin.dir)
	output, exitCode := codexGate(t, withoutLogin, nil)
	if exitCode != 2 || !strings.Contains(output, "keyring") {
		t.Errorf("exit %d\n%s", exitCode, output)
	}
}
