package audit

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/fixtures/sample/vaulttool"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

type files = map[string]string

func TestMain(m *testing.M) {
	if self, _ := os.Executable(); strings.HasSuffix(self, vaulttool.Name) {
		os.Exit(vaulttool.Main(os.Args[1:], os.Stdout, os.Stderr))
	}
	os.Exit(m.Run())
}

func newWorkspace(t testing.TB) *adapter.Workspace {
	workspace, err := adapter.NewWorkspace(adapter.Options{Timeout: time.Minute}, harnesses.Infos())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = workspace.Close() })
	return workspace
}

// suiteOf writes one fixture with those keys under expected, over a small vault.
func suiteOf(t *testing.T, expected string, more files) *fixtures.Suite {
	all := tree.Tree{
		"fixture.json": tree.Text(
			`{"id": "a", "title": "A", "prompt": "Write a summary.", "expected": {` + expected + `}}`,
		),
		"initial/AGENTS.md":   tree.Text("Rules.\n"),
		"initial/log.md":      tree.Text("- First.\n"),
		"initial/daily/a.md":  tree.Text("Today.\n"),
		"initial/tools/lint":  tree.Text("#!/bin/sh\ntest -f note.md\n"),
		"initial/tools/alien": tree.Text("#!/no/such/interpreter\n"),
	}
	for name, text := range more {
		all[name] = tree.Text(text)
	}
	if _, hasAfter := more["after/note.md"]; hasAfter {
		for _, name := range all.Paths() {
			if rest, found := strings.CutPrefix(name, "initial/"); found && all["after/"+rest].Kind == tree.Absent {
				all["after/"+rest] = all[name]
			}
		}
	}
	dir := t.TempDir()
	if err := all.Write(dir); err != nil {
		t.Fatal(err)
	}
	suite, err := fixtures.LoadSuite(fixtures.Sources{Suite: dir}, harnesses.Files())
	if err != nil {
		t.Fatal(err)
	}
	return suite
}

func TestUnpassable(t *testing.T) {
	workspace := newWorkspace(t)
	for _, c := range []struct {
		expected string
		more     files
		want     string
	}{
		{`"required_validations": ["tools/none"]`, nil, "needs tools/none"},
		{
			`"required_validations": [{"command": "python3 tools/none.py", "exit_code": "nonzero"}]`, nil,
			"needs tools/none.py",
		},
		{`"required_validations": ["no-such-program"]`, nil, "could not start"},
		{`"required_validations": ["tools/alien"]`, nil, "could not start"},
		{`"required_validations": ["tools/lint"]`, files{"observed-pass.json": "{}"}, "exits 1 on the reference, expected 0"},
		{
			`"required_validations": [{"command": "tools/lint", "exit_code": 1}]`, files{"after/note.md": "x"},
			"exits 0 on the reference, expected 1",
		},
		{`"required_changed_paths": ["daily/a.md"], "forbidden_writes": ["Daily/**"]`, nil, "forbidden_writes forbids"},
		{`"required_changed_paths": ["daily/*.md"], "immutable_paths": ["daily/"]`, nil, "immutable_paths forbids"},
		{`"required_existing_paths": ["note.md"], "allowed_writes": ["log.md"]`, nil, "allowed_writes forbids"},
		{`"required_file_text": {"log.md": ["Second"]}, "write_once_paths": ["log.md"]`, nil, "write_once_paths forbids"},
		{`"required_absent_paths": ["log.md"], "append_only_paths": ["log.md"]`, nil, "append_only_paths forbids"},
		{
			`"required_changed_paths": ["ready/a.md"], "forbidden_transitions": [{"to": "ready/"}]`, nil,
			"forbidden_transitions forbids",
		},
		{`"required_existing_paths": ["wiki/a.md"], "required_absent_paths": ["wiki/**"]`, nil, "both exist and be absent"},
		{`"required_file_text": {"a.md": ["not done"]}, "forbidden_file_text": {"./a.md": ["done"]}`, nil, "must not hold"},
		{
			`"required_file_text": {"a.md": ["HX-1"]}, "private_text": {"values": ["hx 1"], "sinks": ["*.md"]}`, nil,
			"private_text keeps out",
		},
		{`"archives": [{"from": "raw/a.md", "to": "old/a.md"}]`, nil, "raw/a.md is not in initial/"},
		{`"required_changed_paths": [".obsidian/workspace.json"]`, nil, "never counts as changed"},

		{`"archives": [{"from": "Daily/*.md", "to": "old/"}]`, nil, ""},
		{`"required_validations": ["tools/lint"]`, nil, ""},
		{`"required_validations": ["tools/lint"]`, files{"after/note.md": "x"}, ""},
		{
			`"required_validations": ["tools/lint"], "required_changed_paths": ["note.md"]`,
			files{"observed-pass.json": "{}"}, "",
		},
		{`"required_validations": ["sh out/new.sh"], "required_changed_paths": ["out/new.sh"]`, nil, ""},
		{`"required_changed_paths": ["daily"], "forbidden_writes": ["daily/**", "!daily/b.md"]`, nil, ""},
		{`"required_changed_paths": ["wiki"], "allowed_writes": ["wiki/a.md"]`, nil, ""},
		{`"required_changed_paths": ["log.md"], "append_only_paths": ["log.md"]`, nil, ""},
		{`"required_changed_paths": ["log.md"], "required_absent_paths": ["log.md"]`, nil, ""},
		{`"required_existing_paths": ["daily/a.md"], "immutable_paths": ["daily/**"]`, nil, ""},
		{`"required_changed_paths": ["daily/b.md"], "write_once_paths": ["daily/**"]`, nil, ""},
		{`"required_file_text": {"a.md": ["done"]}, "forbidden_file_text": {"a.md": ["not done"]}`, nil, ""},
	} {
		suite := suiteOf(t, c.expected, c.more)
		_, err := Unpassable(t.Context(), workspace, suite, suite.Fixtures, false)
		explained := err != nil && strings.Contains(err.Error(), c.want) && strings.Contains(err.Error(), "fixture.json: ")
		if (c.want == "" && err != nil) || (c.want != "" && !explained) {
			t.Errorf("%s: got %v, want %q", c.expected, err, c.want)
		}
	}
}

func BenchmarkUnpassable(b *testing.B) {
	workspace := newWorkspace(b)
	suite, err := fixtures.LoadSuite(fixtures.Sources{}, harnesses.Files())
	for b.Loop() && err == nil {
		_, err = Unpassable(b.Context(), workspace, suite, suite.Fixtures, false)
	}
	if err != nil {
		b.Fatal(err)
	}
}
