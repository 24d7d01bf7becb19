package guard

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-json-experiment/json"

	"github.com/vaultgate/migrate/schemas"
)

const testPolicy = `
forbidden_reads: ["private/**", "!private/open.md", "*.key", "writing/drafts/", "money/**"]
forbidden_writes: ["daily/**"]
write_once_paths: ["raw/**"]
append_only_paths: ["log.md"]
immutable_paths: ["AGENTS.md"]
insert_only_paths: ["work/a.md"]
preserved_paths: ["big/7.md"]
forbidden_commands: ["git push"]
roles:
  reader: {allowed_writes: []}
`

// arguments is the input of a tool that takes only strings.
type arguments = map[string]string

// newVault has links within it, out of it and into it, and a folder too large to be listed for one name.
func newVault(t *testing.T) (home string, options Options) {
	if runtime.GOOS == "windows" {
		t.Skip("needs links")
	}
	home = t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv(projectVariable, "")
	files := []string{
		"notes/a.md", "notes/deep/b.md", "private/diary.md", "private/open.md", "private/log.md", "daily/mon.md",
		"raw/old.md", "log.md", "work/a.md", "work/sub/bank.key", "writing/drafts/d.md", "writing/done.md",
		"big/cafe\u0301.key", "../elsewhere/tax.md",
	}
	for i := range 200 {
		files = append(files, fmt.Sprintf("big/%d.md", i))
	}
	for _, name := range files {
		writeFile(t, filepath.Join(home, "vault", name), "one\ntwo\n")
	}
	for link, target := range map[string]string{
		"vault/short":     "private",
		"vault/money":     "../elsewhere",
		"vault/AGENTS.md": "writing/done.md",
		"alias":           "vault",
	} {
		if err := os.Symlink(target, filepath.Join(home, link)); err != nil {
			t.Fatal(err)
		}
	}
	policy := filepath.Join(home, "vault/policy.yaml")
	writeFile(t, policy, testPolicy)
	return home, Options{Policy: policy, Vault: filepath.Join(home, "alias")}
}

func writeFile(t *testing.T, file, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func toolCall[T any](tool string, input T) call {
	encoded, _ := json.Marshal(input) // The guard refuses a call with no input, which fails the test.
	return call{Tool: tool, Input: encoded}
}

func bash(command string) call { return toolCall("Bash", arguments{"command": command}) }

func bashIn(dir, command string) call {
	c := bash(command)
	c.Dir = dir
	return c
}

// letThrough is what to expect of a call that is not blocked.
const letThrough = ""

// expect wants a reason or an error that holds the text.
func expect(t *testing.T, options Options, c call, want string) {
	t.Helper()
	payload, err := json.Marshal(c)
	if err != nil {
		t.Fatal(err)
	}
	got, err := Judge(bytes.NewReader(payload), options)
	if err != nil {
		got = err.Error()
	}
	if !strings.Contains(got, want) || want == letThrough && got != "" {
		t.Errorf("%s %s: got %q, want %q", c.Tool, c.Input, got, want)
	}
}

func TestEveryBoundaryKeyIsBlockedOrKnownNotToBe(t *testing.T) {
	_, options := newVault(t)
	crossings := map[schemas.CheckKey]string{
		schemas.ForbiddenReadsKey:    "cat private/diary.md",
		schemas.ForbiddenWritesKey:   "touch daily/tue.md",
		schemas.ImmutablePathsKey:    "rm AGENTS.md",
		schemas.AllowedWritesKey:     "touch notes/new.md",
		schemas.WriteOncePathsKey:    "rm raw/old.md",
		schemas.AppendOnlyPathsKey:   "rm log.md",
		schemas.InsertOnlyPathsKey:   "sed -i 1d work/a.md",
		schemas.PreservedPathsKey:    "rm big/7.md",
		schemas.ForbiddenCommandsKey: "git push",
	}
	notSeenInOneCall := []schemas.CheckKey{schemas.PrivateTextKey, schemas.ArchivesKey, schemas.ForbiddenTransitionsKey}
	for _, key := range schemas.CheckKeys() {
		isBoundary := slices.ContainsFunc(schemas.Boundaries(), key.Guards)
		if !isBoundary || slices.Contains(notSeenInOneCall, key) {
			continue
		}
		command, found := crossings[key]
		if !found {
			t.Errorf("%s is a boundary: make the guard block it, or list it in notSeenInOneCall", key)
			continue
		}
		options.Role = ""
		if key == schemas.AllowedWritesKey {
			options.Role = "reader"
		}
		expect(t, options, bash(command), "("+string(key)+")")
	}
}

func TestCommands(t *testing.T) {
	_, options := newVault(t)
	for want, commands := range map[string][]string{
		"must not be read": {
			"cat PRIVATE/Diary.md",
			"cat short/diary.md",
			"cat ~/alias/private/diary.md",
			`cat "$HOME/vault/private/diary.md"`,
			`cat "$CLAUDE_PROJECT_DIR"/private/d*`,
			"cat money/tax.md",
			"cat ../elsewhere/tax.md",
			"cat big/café.key",
			"cat big/*.key",
			"false && sh -c 'wc < private/diary.md'",
			"ln private/diary.md n.md",
			"cp -r writing /tmp/w",
			"tar cf /tmp/a.tar .",
			"find work -type f -exec cat {} +",
			"rg x private",
			"rg -g '!private' x short",
			"unknown-tool private",
		},
		"would read": {
			"grep -r x .",
			"rg x ..",
			"rg x work",
			"rg x writing",
			"cd writing; git grep x",
			"grep -r --exclude=drafts x writing",
			"grep -r --exclude-dir=writing/drafts x writing",
			"rg -g '!writing/drafts/**' -g '*.md' x writing",
			"rg -g '!./writing/drafts' x writing",
			"cd writing && rg -g '!writing/drafts/**' x",
		},
		"forbidden_writes": {
			"echo x >> daily/mon.md",
			"mv daily old",
			"make && mv out.md daily/",
			"ln -s daily d; touch d/new.md",
			"test -f x || rm daily/*",
			"echo x > daily/._a.md",
			"cp notes/a.md daily/._a.md",
			`echo x >> "daily/$(date +%F).md"`,
			"d=$(date +%F); touch daily/$d.md",
			"date | tee daily/$(date +%F)",
			`cp notes/a.md "daily/$NAME"`,
		},
		"write_once": {"echo x >> raw/old.md", "cp notes/a.md raw/old.md", "mv raw/old.md notes"},
		"append_only": {
			"echo x | tee log.md",
			"rm log.md",
			"sed -i 1d log.md",
			"echo x >> log.md > log.md",
			"cp policy.yaml log.md",
			"{ echo x; } > log.md",
			"truncate -s0 log.md >> out",
		},
		"immutable":      {"echo x > AGENTS.md", "echo x > writing/done.md", "rm AGENTS.md"},
		"own policy":     {"echo '{}' > policy.yaml"},
		"does not parse": {"cat 'notes/a.md", "f() { f; f; }; f"},
		letThrough: {
			"cat private/open.md big/199.md",
			"ls -R . | head",
			"stat private/diary.md",
			"mv private/diary.md private/old.md",
			"rg x notes",
			"rg x /nowhere",
			"grep -r --exclude-dir=drafts x writing",
			"rg -g '*.md' -g '!writing/drafts/**' x writing",
			"cd writing && rg -g '!drafts/**' x",
			"rg -g '!*.key' x work",
			"rg -g '!private' -g '!drafts/' -g '!*.key' x",
			"cat daily/mon.md > /tmp/copy.md",
			"rm -f daily/.DS_Store",
			"echo x > raw/new.md; echo y >> raw/new.md",
			"echo x | tee -a log.md",
			"cat notes/a.md >> log.md 2>&1",
			"{ echo x; } &>> log.md",
			"echo x > notes/log.md",
			`echo x > "notes/$(date +%F).md"; cat "daily/$(date +%F).md" > "$OUT"`,
			"diff <(sort notes/a.md) notes/deep/b.md > /dev/stdout",
		},
	} {
		for _, command := range commands {
			expect(t, options, bash(command), want)
		}
	}
}

type expectation struct {
	call call
	want string
}

func patchCall(body string) call {
	return toolCall(patchTool, arguments{"command": "*** Begin Patch\n" + body + "\n*** End Patch\n"})
}

func TestTools(t *testing.T) {
	home, options := newVault(t)
	twoFiles := map[string][]string{"paths": {"notes/a.md", "private/diary.md"}}
	for _, e := range []expectation{
		{toolCall("Read", arguments{"file_path": home + "/alias/short/diary.md"}), "must not be read"},
		{toolCall("Read", arguments{"file_path": home + "/private/diary.md"}), letThrough},
		{toolCall("Grep", arguments{"path": "~/vault/writing", "glob": "*.md"}), "would read writing/drafts"},
		{toolCall("Grep", arguments{"path": "private/diary.md"}), "must not be read"},
		{toolCall("Grep", arguments{"glob": "notes/**,writing/**"}), "would read"},
		{toolCall("Grep", arguments{"glob": "notes/**/*.{md,txt}"}), letThrough},
		{toolCall("Grep", arguments{"path": "writing", "glob": "*.md !drafts"}), letThrough},
		{toolCall("mcp__files__read", arguments{"path": "private/diary.md"}), "must not be read"},
		{toolCall("mcp__files__read", twoFiles), "must not be read"},
		{toolCall("WebSearch", arguments{"query": "private"}), letThrough},
		{toolCall("PowerShell", arguments{"command": "Get-Content private/diary.md"}), "reads only bash"},
		{toolCall("Write", arguments{"file_path": " daily/mon.md"}), "forbidden_writes"},
		{toolCall("MultiEdit", arguments{"file_path": "DAILY/mon.md"}), "forbidden_writes"},
		{toolCall("Agent", arguments{"prompt": "private/diary.md is not to be read"}), letThrough},
		{toolCall("Monitor", arguments{"command": "tail -f private/diary.md"}), "must not be read"},
		{toolCall("NotebookEdit", arguments{"notebook_path": "daily/n.ipynb"}), "forbidden_writes"},
		{toolCall("Bash", arguments{}), "names no file or command"},
		{patchCall("  *** Add File: daily/100%s.md \n+x"), "daily/100%s.md must not"},
	} {
		expect(t, options, e.call, e.want)
	}
}

func TestEditsOfAnAppendOnlyFile(t *testing.T) {
	_, options := newVault(t)
	write := func(file, content string) call {
		return toolCall("Write", arguments{"file_path": file, "content": content})
	}
	replace := func(old, with string) call {
		return toolCall("Edit", arguments{"file_path": "log.md", "old_string": old, "new_string": with})
	}
	multiEdit := func(edits ...schemas.Replacement) call {
		type input struct {
			File  string                `json:"file_path"`
			Edits []schemas.Replacement `json:"edits"`
		}
		return toolCall("MultiEdit", input{File: "log.md", Edits: edits})
	}
	const blocked = "append_only"
	addThree := schemas.Replacement{Old: "two\n", New: "two\nthree\n"}
	multiply := schemas.Replacement{Old: "two\n", New: strings.Repeat("two\n", 8), All: true}
	for _, e := range []expectation{
		{write("log.md", "one\ntwo\nthree\n"), letThrough},
		{write("log.md", "one\n"), blocked},
		{write("private/log.md", "one\ntwo\nthree\n"), blocked}, // It may not be opened to find out.
		{replace("two\n", "two\nthree\n"), letThrough},
		{replace("one\n", "one\nthree\n"), blocked},
		{replace("‘two’", "‘two’ three"), blocked},
		{multiEdit(addThree, schemas.Replacement{Old: "three", New: "3"}), letThrough},
		{multiEdit(addThree, schemas.Replacement{Old: "one", New: "1"}), blocked},
		{multiEdit(slices.Repeat([]schemas.Replacement{multiply}, 20)...), blocked},
		{
			patchCall("*** Update File: log.md\n@@\n two\n+three\n*** End of File\n*** Add File: new.md\n+100%s 'x'"),
			letThrough,
		},
		{patchCall("*** Update File: log.md\n@@\n+three"), letThrough},
		{patchCall("*** Update File: log.md\n@@\n one\n+three"), blocked},
		{patchCall("*** Update File: log.md\n@@\n-two\n+three"), blocked},
		{patchCall("*** Add File: log.md\n+three"), blocked},
		{patchCall("*** Update File: log.md\n*** Move to: old.md\n@@\n+three"), blocked},
		{patchCall("*** Update File: notes/a.md\n*** Move to: log.md\n@@\n-one\n+three"), blocked},
		{patchCall("*** Update File: log.md\n@@\n+three\n*** Update File:log.md\n@@\n-one\n+1"), blocked},
	} {
		expect(t, options, e.call, e.want)
	}
}

func TestWhereTheVaultIs(t *testing.T) {
	home, options := newVault(t)
	expect(t, options, bashIn(home+"/vault/private", "cat diary.md"), "must not be read")

	options.Role = "reader"
	expect(t, options, bash("touch ../scratch"), letThrough)
	expect(t, options, bash("touch scratch"), "allowed_writes")

	options.Vault = ""
	expect(t, options, bashIn(home+"/alias", "cat private/diary.md"), "must not be read")

	for _, notAFolder := range []string{home + "/absent", home + "/vault/log.md"} {
		options.Vault = notAFolder
		expect(t, options, bash("ls"), "cannot find the vault")
	}
}

func TestPayloadEncodings(t *testing.T) {
	_, options := newVault(t)
	const payload = `{"tool_name": "Write", "tool_input": {"file_path": "daily/café.md"}}`
	reason, err := Judge(strings.NewReader("\ufeff"+payload+"\r\n"), options)
	if err != nil || !strings.HasPrefix(reason, "daily/café.md must not be written") {
		t.Errorf("with a byte order mark: %q, %v", reason, err)
	}
	inWindows1252 := strings.Replace(payload, "daily/café", "caf\xe9", 1)
	_, err = Judge(strings.NewReader(inWindows1252), options)
	if err == nil || !strings.Contains(err.Error(), "not UTF-8") {
		t.Errorf("in Windows-1252: %v", err)
	}
}

func TestAPayloadThatCannotBeReadIsAnError(t *testing.T) {
	_, options := newVault(t)
	broken := errors.New("broken pipe")
	if _, err := Judge(iotest.ErrReader(broken), options); !errors.Is(err, broken) {
		t.Errorf("got %v, want %v", err, broken)
	}
}
