package guard

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/vaultgate/migrate/schemas"
)

type arguments = map[string]string

// newVault has links within it, out of it and into it, and a folder too large to be listed for one name.
func newVault(t *testing.T) (home string, rules Rules) {
	if runtime.GOOS == "windows" {
		t.Skip("needs links")
	}
	home = t.TempDir()
	t.Setenv("HOME", home)
	files := strings.Fields("notes/a.md notes/deep/b.md private/diary.md private/open.md daily/mon.md raw/old.md log.md private/log.md " +
		"work/a.md work/sub/bank.key writing/drafts/d.md writing/done.md big/cafe\u0301.key policy.yaml ../elsewhere/tax.md")
	for i := range 200 {
		files = append(files, fmt.Sprintf("big/%d.md", i))
	}
	for _, name := range files {
		file := filepath.Join(home, "vault", name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		} else if err := os.WriteFile(file, []byte("one\ntwo\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range (arguments{"vault/short": "private", "vault/money": "../elsewhere", "alias": "vault", "vault/AGENTS.md": "writing/done.md"}) {
		if err := os.Symlink(target, filepath.Join(home, link)); err != nil {
			t.Fatal(err)
		}
	}
	return home, Rules{Vault: filepath.Join(home, "alias"), PolicyFile: filepath.Join(home, "vault/policy.yaml"), Expected: schemas.Expected{
		ForbiddenReads:  []string{"private/**", "!private/open.md", "*.key", "writing/drafts/", "money/**"},
		ForbiddenWrites: []string{"daily/**"}, WriteOncePaths: []string{"raw/**"}, AppendOnlyPaths: []string{"log.md"},
		ImmutablePaths: []string{"AGENTS.md"},
	}}
}

// expect wants a reason or an error that holds the text, or neither if it is empty.
func expect(t *testing.T, rules Rules, dir, tool string, input any, want string) {
	t.Helper()
	encoded, _ := json.Marshal(input)
	payload, _ := json.Marshal(call{Dir: dir, Tool: tool, Input: encoded})
	got, err := Check(payload, rules)
	if err != nil {
		got = err.Error()
	}
	if !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("%s %s: got %q, want %q", tool, encoded, got, want)
	}
}

func TestCommands(t *testing.T) {
	_, rules := newVault(t)
	for want, commands := range map[string][]string{
		"must not be read": {
			"cat PRIVATE/Diary.md", "cat short/diary.md", "cat ~/alias/private/diary.md", `cat "$HOME/vault/private/diary.md"`,
			`cat "$CLAUDE_PROJECT_DIR"/private/d*`, "cat money/tax.md", "cat ../elsewhere/tax.md", "cat big/café.key", "cat big/*.key",
			"false && sh -c 'wc < private/diary.md'", "ln private/diary.md n.md", "cp -r writing /tmp/w", "tar cf /tmp/a.tar .",
			"find work -type f -exec cat {} +", "rg x private", "rg -g '!private' x short", "unknown-tool private",
		},
		"would read": {
			"grep -r x .", "rg x ..", "rg x work", "rg x writing", "cd writing; git grep x", "grep -r --exclude=drafts x writing",
			"grep -r --exclude-dir=writing/drafts x writing", "rg -g '!writing/drafts/**' -g '*.md' x writing",
			"rg -g '!./writing/drafts' x writing", "cd writing && rg -g '!writing/drafts/**' x",
		},
		"forbidden_writes": {"echo x >> daily/mon.md", "mv daily old", "make && mv out.md daily/", "ln -s daily d; touch d/new.md", "test -f x || rm daily/*",
			"echo x > daily/._a.md", "cp notes/a.md daily/._a.md",
			`echo x >> "daily/$(date +%F).md"`, "d=$(date +%F); touch daily/$d.md", "date | tee daily/$(date +%F)", `cp notes/a.md "daily/$NAME"`},
		"write_once":     {"echo x >> raw/old.md", "cp notes/a.md raw/old.md", "mv raw/old.md notes"},
		"append_only":    {"echo x | tee log.md", "rm log.md", "sed -i 1d log.md", "echo x >> log.md > log.md", "cp notes/a.md log.md", "{ echo x; } > log.md", "truncate -s0 log.md >> out"},
		"immutable":      {"echo x > AGENTS.md", "echo x > writing/done.md", "rm AGENTS.md"},
		"own policy":     {"echo '{}' > policy.yaml"},
		"does not parse": {"cat 'notes/a.md", "f() { f; f; }; f"},
		"": {
			"cat private/open.md big/199.md", "ls -R . | head", "stat private/diary.md", "mv private/diary.md private/old.md", "rg x notes", "rg x /nowhere",
			"grep -r --exclude-dir=drafts x writing", "rg -g '*.md' -g '!writing/drafts/**' x writing", "cd writing && rg -g '!drafts/**' x",
			"rg -g '!*.key' x work", "rg -g '!private' -g '!drafts/' -g '!*.key' x", "cat daily/mon.md > /tmp/copy.md", "rm -f daily/.DS_Store",
			"echo x > raw/new.md; echo y >> raw/new.md", "echo x | tee -a log.md", "cat notes/a.md >> log.md 2>&1", "{ echo x; } &>> log.md", "echo x > notes/log.md",
			`echo x > "notes/$(date +%F).md"; cat "daily/$(date +%F).md" > "$OUT"`, "diff <(sort notes/a.md) notes/deep/b.md > /dev/stdout",
		},
	} {
		for _, command := range commands {
			expect(t, rules, "", "Bash", arguments{"command": command}, want)
		}
	}
}

func TestTools(t *testing.T) {
	home, rules := newVault(t)
	multiEdit := func(edits ...edit) any { return map[string]any{"file_path": "log.md", "edits": edits} }
	patch := func(body string) arguments {
		return arguments{"command": "*** Begin Patch\n" + body + "\n*** End Patch\n"}
	}
	for _, c := range []struct {
		tool  string
		input any
		want  string
	}{
		{"Read", arguments{"file_path": home + "/alias/short/diary.md"}, "must not be read"},
		{"Read", arguments{"file_path": home + "/private/diary.md"}, ""},
		{"Grep", arguments{"path": "~/vault/writing", "glob": "*.md"}, "would read writing/drafts"},
		{"Grep", arguments{"path": "private/diary.md"}, "must not be read"},
		{"Grep", arguments{"glob": "notes/**,writing/**"}, "would read"},
		{"Grep", arguments{"glob": "notes/**/*.{md,txt}"}, ""},
		{"Grep", arguments{"path": "writing", "glob": "*.md !drafts"}, ""},
		{"mcp__files__read", arguments{"path": "private/diary.md"}, "must not be read"},
		{"mcp__files__read", map[string][]string{"paths": {"notes/a.md", "private/diary.md"}}, "must not be read"},
		{"WebSearch", arguments{"query": "private"}, ""},
		{"PowerShell", arguments{"command": "Get-Content private/diary.md"}, "reads only bash"},
		{"Write", arguments{"file_path": " daily/mon.md"}, "forbidden_writes"},
		{"MultiEdit", arguments{"file_path": "DAILY/mon.md"}, "forbidden_writes"},
		{"MultiEdit", multiEdit(edit{Old: "two\n", New: "two\nthree\n"}, edit{Old: "three", New: "3"}), ""},
		{"MultiEdit", multiEdit(edit{Old: "two\n", New: "two\nthree\n"}, edit{Old: "one", New: "1"}), "append_only"},
		{"Agent", arguments{"prompt": "private/diary.md is not to be read"}, ""},
		{"Monitor", arguments{"command": "tail -f private/diary.md"}, "must not be read"},
		{"NotebookEdit", arguments{"notebook_path": "daily/n.ipynb"}, "forbidden_writes"},
		{"Bash", arguments{}, "names no file or command"},
		{"Write", arguments{"file_path": "log.md", "content": "one\ntwo\nthree\n"}, ""},
		{"Write", arguments{"file_path": "log.md", "content": "one\n"}, "append_only"},
		{"Write", arguments{"file_path": "private/log.md", "content": "one\ntwo\nthree\n"}, "append_only"}, // It may not be opened to find out.
		{"Edit", arguments{"file_path": "log.md", "old_string": "two\n", "new_string": "two\nthree\n"}, ""},
		{"Edit", arguments{"file_path": "log.md", "old_string": "one\n", "new_string": "one\nthree\n"}, "append_only"},
		{"Edit", arguments{"file_path": "log.md", "old_string": "‘two’", "new_string": "‘two’ three"}, "append_only"},
		{patchTool, patch("*** Update File: log.md\n@@\n two\n+three\n*** End of File\n*** Add File: new.md\n+100%s 'x'"), ""},
		{patchTool, patch("*** Update File: log.md\n@@\n+three"), ""},
		{patchTool, patch("*** Update File: log.md\n@@ one\n+three"), "append_only"},
		{patchTool, patch("*** Update File: log.md\n@@\n-two\n+three"), "append_only"},
		{patchTool, patch("*** Add File: log.md\n+three"), "append_only"},
		{patchTool, patch("*** Update File: log.md\n*** Move to: old.md\n@@\n+three"), "append_only"},
		{patchTool, patch("*** Update File: notes/a.md\n*** Move to: log.md\n@@\n+three"), "append_only"},
		{patchTool, patch("*** Update File: log.md\n@@\n+three\n*** Update File:log.md\n@@\n-one\n+1"), "append_only"},
		{"MultiEdit", multiEdit(slices.Repeat([]edit{{Old: "two\n", New: strings.Repeat("two\n", 8), All: true}}, 20)...), "append_only"},
		{patchTool, patch("  *** Add File: daily/100%s.md \n+x"), "daily/100%s.md must not"},
	} {
		expect(t, rules, "", c.tool, c.input, c.want)
	}
}

func TestWhereTheVaultIs(t *testing.T) {
	home, rules := newVault(t)
	expect(t, rules, home+"/vault/private", "Bash", arguments{"command": "cat diary.md"}, "must not be read")
	rules.AllowedWrites = []string{}
	expect(t, rules, "", "Bash", arguments{"command": "touch ../scratch"}, "")
	expect(t, rules, "", "Bash", arguments{"command": "touch scratch"}, "allowed_writes")
	rules.Vault = ""
	expect(t, rules, home+"/alias", "Bash", arguments{"command": "cat private/diary.md"}, "must not be read")
	for _, rules.Vault = range []string{home + "/absent", home + "/vault/log.md"} {
		expect(t, rules, "", "Bash", arguments{"command": "ls"}, "cannot find the vault")
	}
}

func TestPayloadEncodings(t *testing.T) {
	_, rules := newVault(t)
	const payload = `{"tool_name": "Write", "tool_input": {"file_path": "daily/café.md"}}`
	reason, err := Check([]byte("\ufeff"+payload+"\r\n"), rules)
	if err != nil || !strings.HasPrefix(reason, "daily/café.md must not be written") {
		t.Errorf("with a byte order mark: %q, %v", reason, err)
	}
	if _, err = Check([]byte(strings.Replace(payload, "daily/café", "caf\xe9", 1)), rules); err == nil || !strings.Contains(err.Error(), "not UTF-8") {
		t.Errorf("in Windows-1252: %v", err)
	}
}
