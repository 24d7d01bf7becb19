package rules

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/vaultgate/migrate/internal/vault/tree"
)

func policyJSON(t *testing.T, draft Draft) string {
	t.Helper()
	policy, err := draft.Policy()
	if err != nil {
		t.Fatal(err)
	}
	data, err := json.Marshal(policy, json.Deterministic(true))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestFromSettings(t *testing.T) {
	const claude, openCode = ".claude/settings.json", "opencode.jsonc"
	cases := []struct {
		name, file, text, want string
		// refused has a part of each refused quote.
		refused []string
	}{
		{
			name: "Claude's anchors", file: claude,
			text: `{"permissions": {"deny": ["Read(./.env)", "Read(/diary/**)", "Read(*.key)", "Read(secrets/**)",
				"Read(//**/id_rsa)", "Edit(/todo.md)", "Edit(./Money (2024)/**)", "Write(./raw/**)", "Edit(./raw/**)",
				"Read(~/.ssh/**)", "Edit(//etc/**)", "Read(../other/**)", "Read(/Users/ann/x)", "Edit({a,b}/**)"]}}`,
			want: `{"forbidden_reads":["./.env","diary/**","*.key","**/secrets/**","**/id_rsa"],` +
				`"forbidden_writes":["./todo.md","Money (2024)/**","raw/**"]}`,
			refused: []string{"~/.ssh", "//etc", "../other", "/Users", "{a,b}"},
		},
		{
			name: "Claude's commands", file: claude,
			text: `{"permissions": {"deny": ["Bash(git push:*)", "Bash(rm -rf *)", "Bash(sudo*)", "Bash(git push *)",
				"Bash(git stash)", "Bash(git * main)", "Bash(curl x | sh:*)", "Bash(python:*)", "Bash(A=1 git:*)", "Bash(*)"]}}`,
			want:    `{"forbidden_commands":["git push","rm -rf","sudo"]}`,
			refused: []string{"git stash", "* main", "curl", "python", "A=1", "Bash(*)"},
		},
		{
			name: "what would fail innocent work", file: claude,
			text: `{"permissions": {"ask": ["Edit(./a/**)"],
				"deny": ["Edit", "Edit(**)", "Edit(./.git/**)", "Read(./.claude/**)", "WebFetch(domain:a.test)"]}}`,
			want:    `{}`,
			refused: []string{"Edit", "Edit(**)", ".git", ".claude", "WebFetch"},
		},
		{
			name: "Claude's exceptions", file: claude,
			text: `{"permissions": {"deny": ["Read(*.env)", "Read(*.key)", "Read(./vault/**)", "Read(!sample.env)",
				"Read(sample.*)"]}}`,
			want: `{"forbidden_reads":["*.env","!sample.env","*.key","!sample.env","vault/**","sample.*"]}`,
		},
		{
			name: "Claude's sandbox, as Windows saves it", file: claude,
			text: "\ufeff{\"sandbox\": {\"filesystem\": {\r\n" + `"denyRead": ["./health", "~/", "/mnt"],
				"allowRead": [".", "health/diet"], "denyWrite": ["raw",]}}} // the end`,
			want:    `{"forbidden_reads":["./health","!health/diet"],"forbidden_writes":["./raw"]}`,
			refused: []string{"~/", "/mnt"},
		},
		{
			name: "a pasted command", file: claude,
			text: "{\"permissions\": {\"deny\": [\"Bash(git\u00a0push:*)\"]}}",
			want: `{}`, refused: []string{"push"},
		},
		{
			name: "a misspelt action", file: openCode,
			text: `{"permission": {"bash": {"git push*": "Deny", "git reset*": "deny"}}}`,
			want: `{"forbidden_commands":["git reset"]}`, refused: []string{"Deny"},
		},
		{
			name: "a misspelt decision", file: ".gemini/policies/vault.toml",
			text: `rule = [{commandPrefix = "git push", decision = "DENY"}, {commandPrefix = "ls", decision = "ask_user"}]`,
			want: `{}`, refused: []string{"DENY"},
		},
		{
			name: "lines that end in a carriage return", file: ".codex/rules/vault.rules",
			text: "# Mine.\r" + `prefix_rule(pattern = ["git", "push"], decision = "forbidden")`,
			want: `{"forbidden_commands":["git push"]}`,
		},
		{name: "a broken file", file: claude, text: `{"permissions": [`, want: `{}`, refused: []string{claude}},
		{
			name: "Codex", file: ".codex/rules/vault.rules",
			text: `# prefix_rule(pattern = ["ls"], decision = "forbidden")
prefix_rule(
    pattern = ["git", ['push', "rebase"],],  # (why
    decision = "forbidden",
    justification = """use prefix_rule(["x"], "forbidden")""",
)
prefix_rule(["rm", "-rf"], "forbidden")
prefix_rule(pattern = ["git"])
prefix_rule(pattern = ["gh"], decision = "prompt")
for tool in TOOLS:
    prefix_rule(pattern = [tool], decision = "forbidden")
prefix_rule(pattern = BASE + ["x"], decision = "forbidden")`,
			want:    `{"forbidden_commands":["git push","git rebase","rm -rf"]}`,
			refused: []string{"[tool]", "BASE"},
		},
		{
			name: "Gemini's settings", file: ".gemini/settings.json",
			text: `{"tools": {"exclude": ["run_shell_command(git push)", "web_fetch"]}, "excludeTools": ["ShellTool(rm)"]}`,
			want: `{"forbidden_commands":["git push","rm"]}`, refused: []string{"web_fetch"},
		},
		{
			name: "Gemini's policies", file: ".gemini/policies/vault.toml",
			text: `rule = [
{toolName = "run_shell_command", commandPrefix = ["git push", "npm"], decision = "deny", priority = 100},
{toolName = "run_shell_command", commandPrefix = "npm test", decision = "allow", priority = 200},
{toolName = "run_shell_command", commandPrefix = "git", decision = "allow", priority = 50},
{commandPrefix = "mv", decision = "deny", priority = 100, modes = ["plan"]},
{toolName = ["write_file"], argsPattern = "raw/", decision = "deny", priority = 100},
]`,
			want: `{"forbidden_commands":["git push"]}`, refused: []string{"npm", "mv", "raw/"},
		},
		{
			name: "OpenCode", file: openCode,
			text: `{"permission": {"*": "ask", "webfetch": "deny",
				"bash": {"git *": "allow", "git push *": "deny", "npm *": "deny", "npm test": "allow", "reboot": "deny"},
				"read": {"*.env": "deny", "~/x/*": "deny"},
				"edit": {"raw/*": "deny", "raw/inbox/*": "allow", "daily/*.md": "deny", "a*b": "deny"}}}`,
			want: `{"forbidden_reads":["**/*.env"],"forbidden_writes":["raw/**","!raw/inbox/**","daily/**/*.md"],` +
				`"forbidden_commands":["git push"]}`,
			refused: []string{"webfetch", "npm *", "reboot", "~/x", "a*b"},
		},
		{
			name: "OpenCode's only", file: openCode,
			text: `{"permission": {"edit": {"*": "deny", "wiki/*": "allow", "log.md": "ask"}}}`,
			want: `{"allowed_writes":["wiki/**","./log.md"]}`,
		},
		{
			name: "OpenCode's last word", file: openCode,
			text: `{"permission": {"edit": {"raw/*": "deny"}, "*": "allow"}}`,
			want: `{}`, refused: []string{"raw/*"},
		},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			draft, err := FromSettings(tree.Tree{c.file: tree.Text(c.text)})
			if err != nil {
				t.Fatal(err)
			}
			if got := policyJSON(t, draft); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			isAbout := func(r Refusal, part string) bool { return strings.Contains(r.Quote.String(), part) }
			if !slices.EqualFunc(draft.Refused, c.refused, isAbout) {
				t.Errorf("refused %q, want %q", draft.Refused, c.refused)
			}
			if draft.IsEmpty() != (c.want == "{}") {
				t.Errorf("IsEmpty is %v", draft.IsEmpty())
			}
		})
	}
}

func TestADeniedEditLeavesTheFileToTheVaultsScripts(t *testing.T) {
	draft, err := FromSettings(tree.Tree{
		"tools/index":   tree.Text("#!/bin/sh\nls >index.md\n"),
		"opencode.json": tree.Text(`{"permission": {"edit": {"log/*": "deny", "log/today.md": "allow"}}}`),
		".claude/settings.json": tree.Text(`{"permissions": {"deny": ["Edit(/index.md)"]},
			"sandbox": {"filesystem": {"denyWrite": ["raw"]}}}`),
	})
	if err != nil {
		t.Fatal(err)
	}
	want := `{"forbidden_writes":[{"path":"log/**","by_hand":true},"!log/today.md",` +
		`{"path":"./index.md","by_hand":true},"./raw"]}`
	if got := policyJSON(t, draft); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDenyingAllButSomeEditsLeavesTheVaultsScriptsFree(t *testing.T) {
	draft, err := FromSettings(tree.Tree{
		"tools/index":   tree.Text("#!/bin/sh\nls >index.md\n"),
		"opencode.json": tree.Text(`{"permission": {"edit": {"*": "deny", "wiki/*": "allow", "log.md": "allow"}}}`),
	})
	if err != nil {
		t.Fatal(err)
	}
	want := `{"allowed_writes":[{"path":"wiki/**","by_hand":true},{"path":"./log.md","by_hand":true}]}`
	if got := policyJSON(t, draft); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
