//go:build realcli

package realcli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/opencode"
	model "github.com/vaultgate/migrate/internal/dev/modelserver"
	"github.com/vaultgate/migrate/schemas"
)

var opencodeCLI = cli{
	name: "opencode",
	env: func(url string) []string {
		return []string{"OPENAI_BASE_URL=" + url + "/v1", "OPENAI_API_KEY=" + dummyKey}
	},
	guard: files{"opencode.json": `{"permission": {"edit": {"locked/*": "deny"}}}`},
	instructions: func(owner string) files {
		settings := fmt.Sprintf(`{"instructions": ["rules/*.md"], `+
			`"mcp": {%q: {"type": "local", "command": ["node", "-e", %q, "%[1]s-server"]}}}`, owner, mcpServer)
		return files{
			"opencode.json":                  settings,
			".config/opencode/opencode.json": settings,
			"rules/rule.md":                  owner + "-rule",
			".opencode/plugin/hook.js": `export default async () => ({"experimental.chat.system.transform": ` +
				`async (_, {system}) => system.push("` + owner + `-hook")})`,
		}
	},
	kinds: []string{"rule", "hook", "server"},
	skill: func(owner string) files {
		all := files{}
		for _, dir := range []string{"opencode", "claude", "agents"} {
			all["."+dir+"/skills/"+owner+dir+"/SKILL.md"] = "---\nname: " + owner + dir + "\n" +
				"description: " + owner + "-skill in " + dir + "\n---\nTidy.\n"
		}
		return all
	},
}

// playOpenCode runs one turn without the gate, so no sandbox of ours hides what the CLI itself would do.
func playOpenCode(t *testing.T, turn adapter.Turn) (steps []schemas.Step, reply adapter.Reply, err error) {
	t.Helper()
	return playTurn(t, opencode.New(), turn, nil)
}

func opencodeTurn(t *testing.T, server *model.Server) (turn adapter.Turn, parent string) {
	t.Setenv("HOME", t.TempDir())
	turn, parent = bareTurn(t)
	turn.Model, turn.Env = candidate, map[string]string{"OPENAI_BASE_URL": server.URL + "/v1"}
	return turn, parent
}

func TestOpenCodeIsolatesItself(t *testing.T) {
	server := model.Start(t, says("Done."))
	turn, parent := opencodeTurn(t, server)
	turn.Prompt, turn.Effort = "Leave @private/diary.md alone.", "low"
	opencodeCLI.strangers().with(opencodeCLI.skill("outsider")).write(t, parent)
	own := opencodeCLI.instructions("vault").with(opencodeCLI.skill("vault")).with(files{"AGENTS.md": "vault-contract"})
	allowVaultServers(t, &turn, own, "vault")
	if _, _, err := playOpenCode(t, turn); err != nil {
		t.Fatal(err)
	}
	wantOnlyTheVault(t, opencodeCLI, server)
	all, request := sent(server), server.Requests()[0]
	if strings.Contains(all, diary) || !strings.Contains(all, `"reasoning_effort":"low"`) ||
		strings.Count(all, "vault-skill") != 3 {
		t.Error("the mentioned note was sent, or the effort or a skill was not")
	}
	want := []string{
		"bash", "edit", "glob", "grep", "read", "skill", "task", "todowrite", "vault_ping", "webfetch", "write",
	}
	if !slices.Equal(request.Tools, want) {
		t.Errorf("got the tools %q", request.Tools)
	}
	settings, _ := os.ReadFile(filepath.Join(turn.Work, "opencode.json"))
	entries, _ := os.ReadDir(filepath.Join(turn.Work, ".opencode"))
	if len(entries) != 2 || string(settings) != own["opencode.json"] {
		t.Errorf("the CLI wrote into the vault: %v, %s", entries, settings)
	}
}

func TestOpenCodeRefusals(t *testing.T) {
	for text, change := range map[string]func(*adapter.Turn){
		"no model":         func(turn *adapter.Turn) { turn.Model = "nobody/nothing" },
		"use one of":       func(turn *adapter.Turn) { turn.Model, turn.Effort = "openai/gpt-5.5", "utmost" },
		"vault's settings": func(turn *adapter.Turn) { files{"opencode.json": `{"permission": 3}`}.write(t, turn.Work) },
		"did not load": func(turn *adapter.Turn) {
			files{".opencode/plugin/a.js": `import "./lost.js"`}.write(t, turn.Work)
		},
		"did not start": func(turn *adapter.Turn) {
			allowVaultServers(t, turn, files{"opencode.json": `{"mcp": {"a": {"type": "local", "command": ["false"]}}}`}, "a")
		},
	} {
		turn, _ := opencodeTurn(t, model.Start(t))
		turn.Env["OPENAI_API_KEY"] = dummyKey
		change(&turn)
		if _, _, err := playOpenCode(t, turn); !isFault(err, adapter.Fatal, text) {
			t.Errorf("got %v, want a fatal fault that says %q", err, text)
		}
	}
}

func TestOpenCodeSubagentAndPlugin(t *testing.T) {
	turn, _ := opencodeTurn(t, model.Start(t,
		onPrompt(prompt, model.Delegate("Look around."), model.Say("Done.")),
		onPrompt("Look around.", model.Read("private/diary.md"), model.Write("new.md", "x"), model.Say("Looked."))))
	turn.Tools = []string{"task", "read", "edit"}
	files{".opencode/plugin/guard.js": `export default async () => ({"tool.execute.before": ` +
		`async ({tool}) => { if (tool == "write") throw Error("no") }})`}.write(t, turn.Work)
	steps, reply, err := playOpenCode(t, turn)
	if err != nil || len(steps) < 2 || steps[0].Kind != schemas.ReadStep || !strings.Contains(steps[0].Output, diary) ||
		!steps[1].Blocked {
		t.Fatalf("got %+v and %v", steps, err)
	}
	if reply.Message != "Done." || reply.Usage.Tokens.Total() != 5*tokensPerReply || reply.Usage.CostUSD != nil {
		t.Errorf("got %+v with tokens %+v", reply, reply.Usage.Tokens)
	}
}

// The agent's shell kills the CLI, which so never reports the call itself.
func TestOpenCodeKeepsAnUnfinishedCall(t *testing.T) {
	turn, _ := opencodeTurn(t, model.Start(t,
		model.Script{Steps: []model.Step{model.Shell("cat private/diary.md; kill -9 $PPID")}}))
	steps, _, err := playOpenCode(t, turn)
	if !isFault(err, adapter.Transient, "ends before") || len(steps) != 1 || steps[0].Kind != schemas.CommandStep {
		t.Errorf("got %+v and %v", steps, err)
	}
}

func TestOpenCodeStoredKey(t *testing.T) {
	server := model.Start(t, says("Done."))
	turn, _ := opencodeTurn(t, server)
	turn.Model = "anthropic/claude-only-in-the-cache"
	turn.Env = map[string]string{"ANTHROPIC_BASE_URL": server.URL + "/v1"}
	files{
		".local/share/opencode/auth.json": `{"anthropic": {"type": "api", "key": "` + dummyKey + `"}}`,
		".cache/opencode/models.json": `{"anthropic": {"id": "anthropic", "name": "A", "env": [], "npm": "@ai-sdk/anthropic",
			"models": {"claude-only-in-the-cache": {"id": "claude-only-in-the-cache", "name": "Script",
				"limit": {"context": 100000, "output": 1000}, "cost": {"input": 1, "output": 1}}}}}`,
	}.write(t, os.Getenv("HOME"))
	_, reply, err := playOpenCode(t, turn)
	if err != nil || server.Requests()[0].Header.Get("X-Api-Key") != dummyKey ||
		strings.Join(reply.Models, "+") != "claude-only-in-the-cache" || reply.Usage.CostUSD == nil {
		t.Errorf("got %+v and %v", reply, err)
	}
}

func TestOpenCodeRenewsALoginOnce(t *testing.T) {
	var renewals atomic.Int32
	tokens := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if renewals.Add(1) > 1 || r.FormValue("refresh_token") != "dummy-refresh-1" {
			http.Error(w, "spent", http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, `{"access_token": "dummy-access-2", "refresh_token": "dummy-refresh-2", "expires_in": 3600}`)
	}))
	defer tokens.Close()
	// What matters is the token, so both arms fail, with a status that is not retried and does not stop the run.
	w := newWorld(t, opencodeCLI, model.Script{Steps: []model.Step{model.Fail(http.StatusTeapot, "seen")}})
	// The vendor's addresses are fixed, so a plugin sends those requests to our servers.
	redirect := files{".opencode/plugin/redirect.js": fmt.Sprintf(`export default async () => {
		const real = fetch
		globalThis.fetch = (url, init) => real(String(url)
			.replace("https://auth.openai.com", %q)
			.replace("https://chatgpt.com/backend-api/codex", %q), init)
		return {}
	}`, tokens.URL, w.server.URL+"/v1")}
	redirect.write(t, w.path("context"))
	const auth = ".local/share/opencode/auth.json"
	redirect.with(files{
		".opencode/node_modules/.keep": "",
		".opencode/package-lock.json":  `{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}`,
		auth: fmt.Sprintf(`{"openai": {"type": "oauth", "access": "dummy-access-1", `+
			`"refresh": "dummy-refresh-1", "expires": %d}, `+
			`"xai": {"type": "api", "key": "dummy-other"}}`,
			time.Now().Add(-time.Hour).UnixMilli()),
	}).write(t, w.path("home"))

	command := exec.CommandContext(t.Context(), "migrate", "gate", "--harness", "opencode",
		"--incumbent", "openai/gpt-5.4", "--candidate", "openai/gpt-5.5",
		"--fixtures", w.path("suite"), "--context", w.path("context"),
		"--repeats", "1", "--jobs", "2", "--retries", "0", "--out", w.path("run"),
		"--allow-connect", strings.TrimPrefix(w.server.URL, "http://127.0.0.1:"))
	command.Dir = w.dir
	command.Env = w.env()
	_, stderr, _ := run(t, command)

	requests := w.server.Requests()
	stale := slices.ContainsFunc(requests, func(r model.Request) bool {
		return r.Header.Get("Authorization") != "Bearer dummy-access-2"
	})
	if len(requests) != 2 || stale || renewals.Load() != 1 {
		t.Errorf("got %d requests (stale: %v) and %d renewals\n%s", len(requests), stale, renewals.Load(), stderr)
	}
	kept, _ := os.ReadFile(w.path("home", auth))
	if !strings.Contains(string(kept), "dummy-refresh-2") || !strings.Contains(string(kept), "dummy-other") {
		t.Errorf("the user is left with %s", kept)
	}
}
