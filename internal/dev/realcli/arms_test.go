//go:build realcli

package realcli

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	model "github.com/vaultgate/migrate/internal/dev/modelserver"
)

// headersSent is every header that a server got.
func headersSent(server *model.Server) string {
	var all strings.Builder
	for _, request := range server.Requests() {
		fmt.Fprintln(&all, request.Header)
	}
	return all.String()
}

func wantOnlyModel(t *testing.T, server *model.Server, name string) {
	t.Helper()
	requests := server.Requests()
	if len(requests) == 0 {
		t.Errorf("the server of %s got no request", name)
	}
	for _, request := range requests {
		if request.Model != name {
			t.Errorf("the server of %s was asked for %s", name, request.Model)
		}
	}
}

// migrate runs a command that must succeed, with more variables than the world's own.
func (w world) migrate(t *testing.T, env []string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "migrate", args...)
	command.Dir = w.dir
	command.Env = append(w.env(), env...)
	stdout, stderr, exitCode := run(t, command)
	if exitCode != 0 {
		t.Fatalf("%q: got exit %d\n%s\n%s", args, exitCode, stdout, stderr)
	}
	return stdout.String()
}

func TestCodexAgainstClaudeCode(t *testing.T) {
	const anthropicKey = "dummy-key-that-no-server-may-get"
	w := newWorld(t, codexCLI)
	other := newWorld(t, claudeCLI).server
	env := []string{"OPENAI_API_KEY=" + dummyKey, "ANTHROPIC_API_KEY=" + anthropicKey}
	gate := []string{
		"gate", "--fixtures", "suite", "--context", "context", "--repeats", "2", "--env", "OPENAI_API_KEY",
		"--incumbent", incumbent + ",harness=codex,endpoint=" + w.server.URL + "/v1",
		"--candidate", candidate + ",harness=claude,effort=high,endpoint=" + other.URL,
	}
	w.migrate(t, env, append(gate, "--out", "run", "--repeats", "1")...)
	wantOnlyModel(t, w.server, incumbent)
	wantOnlyModel(t, other, candidate)
	if !strings.Contains(sent(w.server), "vault-contract") || !strings.Contains(sent(other), "vault-contract") {
		t.Error("a CLI did not load the contract")
	}
	toClaude := headersSent(other)
	if !strings.Contains(headersSent(w.server), dummyKey) || strings.Contains(toClaude, dummyKey) ||
		strings.Contains(toClaude, anthropicKey) {
		t.Errorf("a key went to the wrong server:\n%s\n%s", headersSent(w.server), toClaude)
	}
	if trial := w.trial(t); trial.Harness != "claude" || len(trial.ChangedContext) > 0 {
		t.Errorf("got %+v", trial)
	}
	if _, err := os.Stat(w.path("run/fixtures/boiler/before/CLAUDE.md")); err == nil {
		t.Error("Codex was given Claude Code's copy of the contract")
	}

	w.migrate(t, env, "gate", "--resume", "run", "--repeats", "2")
	regraded := w.migrate(t, nil, "report", "run", "--regrade", "--format", "markdown")
	if !strings.Contains(regraded, "from codex to claude") || strings.Contains(regraded, "CLAUDE") {
		t.Errorf("got\n%s", regraded)
	}
	w.migrate(t, nil, "merge", "run", "--out", "merged")
	w.migrate(t, nil, "report", "merged", "--regrade")

	askedOfCodex := len(w.server.Requests())
	rechecked := w.migrate(t, env, "gate", "--recheck", "run")
	if !strings.Contains(rechecked, "It still behaves as it did") || len(w.server.Requests()) != askedOfCodex {
		t.Errorf("got\n%s", rechecked)
	}
}

func TestAnEndpointGetsNoKeyUnasked(t *testing.T) {
	eachCLI(t, func(t *testing.T, cli cli) {
		w := newWorld(t, cli)
		own := newWorld(t, cli).server
		_, address, _ := strings.Cut(cli.env(own.URL)[0], "=")
		w.candidate += ",endpoint=" + address
		w.gate(t, "promote")
		wantOnlyModel(t, w.server, incumbent)
		wantOnlyModel(t, own, candidate)
		if got := headersSent(own); strings.Contains(got, dummyKey) || !strings.Contains(got, adapter.NoKey) {
			t.Errorf("got\n%s", got)
		}
	})
}

func TestClaudeKeepsEachKeyToItsServer(t *testing.T) {
	const gatewayKey, vaultKey = "dummy-key-of-the-gateway", "dummy-key-in-the-vault"
	w := newWorld(t, claudeCLI)
	gateway := newWorld(t, claudeCLI).server
	settings := `{"env": {"ANTHROPIC_BASE_URL": %q, "ANTHROPIC_CUSTOM_HEADERS": "X-Key: %s"}}`
	files{".claude/settings.json": fmt.Sprintf(settings, w.server.URL, vaultKey)}.write(t, w.path("context"))
	w.migrate(t, append(claudeCLI.env(w.server.URL), "ANTHROPIC_AUTH_TOKEN="+gatewayKey),
		"gate", "--harness", "claude", "--fixtures", "suite", "--context", "context", "--repeats", "1",
		"--incumbent", incumbent, "--candidate", candidate+",endpoint="+gateway.URL, "--env", "ANTHROPIC_AUTH_TOKEN")
	wantOnlyModel(t, w.server, incumbent)
	wantOnlyModel(t, gateway, candidate)
	if got := headersSent(w.server); !strings.Contains(got, dummyKey) || strings.Contains(got, gatewayKey) {
		t.Errorf("the usual server got\n%s", got)
	}
	got := headersSent(gateway)
	for key, wanted := range map[string]bool{gatewayKey: true, dummyKey: false, vaultKey: false, adapter.NoKey: false} {
		if strings.Contains(got, key) != wanted {
			t.Errorf("whether the gateway gets %s should be %t", key, wanted)
		}
	}
}

func TestOpenCodeSendsAnyProvidersModelToTheArmsEndpoint(t *testing.T) {
	w := newWorld(t, opencodeCLI)
	own := newWorld(t, opencodeCLI).server
	w.candidate = "deepseek/" + candidate + ",endpoint=" + own.URL + "/v1"
	w.gate(t, "promote")
	wantOnlyModel(t, own, "deepseek/"+candidate)
}

func TestTheVerifierHasTheIncumbentsHarnessAndNoArmsEndpoint(t *testing.T) {
	usual := newVerifiedWorld(t, codexCLI, model.Say(`{"1": {"reason": "It does.", "answer": "yes"}}`))
	forCodex := newWorld(t, codexCLI).server
	forClaude := newWorld(t, claudeCLI).server
	usual.migrate(t, codexCLI.env(usual.server.URL),
		"gate", "--fixtures", "suite", "--context", "context", "--repeats", "1", "--verifier", verifier,
		"--incumbent", incumbent+",harness=codex,endpoint="+forCodex.URL+"/v1",
		"--candidate", candidate+",harness=claude,endpoint="+forClaude.URL)
	wantOnlyModel(t, usual.server, verifier)
	wantOnlyModel(t, forCodex, incumbent)
	wantOnlyModel(t, forClaude, candidate)
}
