package probe_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/internal/audit/probe"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

type texts map[string]string

func withHook(command string, files texts) tree.Tree {
	const settings = `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": %q}]}]}}`
	context := tree.Tree{".claude/settings.json": tree.Text(fmt.Sprintf(settings, command))}
	for name, text := range files {
		context[name] = tree.Text(text)
	}
	return context
}

// inEachSandbox runs a test with no sandbox, and in each that this machine has.
func inEachSandbox(t *testing.T, test func(*testing.T, *adapter.Workspace)) {
	for _, sandbox := range []string{adapter.NoSandbox, adapter.Landlock, adapter.OwnSandbox} {
		t.Run(sandbox, func(t *testing.T) {
			if sandbox != adapter.NoSandbox && adapter.SandboxForValidations(sandbox) != sandbox {
				t.Skip("it is not on offer")
			}
			workspace, err := adapter.NewWorkspace(adapter.Options{Timeout: time.Minute, Sandbox: sandbox}, harnesses.Infos())
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = workspace.Close() })
			test(t, workspace)
		})
	}
}

func TestHooks(t *testing.T) {
	cases := []struct {
		name, needs, command string
		files                texts
		// cause is empty for a hook that can start.
		cause string
	}{
		{"refuses", "sh", `"$CLAUDE_PROJECT_DIR"/a.sh`, texts{"a.sh": "#!/bin/sh\necho no >&2; exit 2"}, ""},
		{"misses a note", "sh", "sh a.sh", texts{"a.sh": "set -e\ncat log.md; wc <wiki/index.md"}, ""},
		{"is optional", "sh", "[ -f a.sh ] && sh a.sh", nil, ""},
		{"changes folder", "sh", "cd x && sh a.sh", texts{"x/a.sh": ""}, ""},
		{"has no file", "sh", "${CLAUDE_PROJECT_DIR}/x/a.sh", nil, "x/a.sh is not in the context"},
		{"has no program", "sh", "no-such-program --check", nil, "no-such-program is not on PATH"},
		{"has no interpreter", "sh", "./a", texts{"a": "#!/usr/bin/env no-such-program\n"}, "no-such-program is not"},
		{"has bad syntax", "sh", "sh a.sh", texts{"a.sh": "if then fi ("}, "yntax error"},
		{"sources nothing", "sh", "sh a.sh", texts{"a.sh": "set -e\n. ./lib.sh\n"}, "lib.sh is not in the context"},

		{"reads its input", "python3", "python3 x/a.py", texts{
			"x/a.py": "import json, os.path, sys\nsys.path.insert(0, '.')\nfrom kit.a import b\n" +
				"try:\n import no_such_module\nexcept ImportError:\n pass\njson.load(sys.stdin)['cwd']\nopen('log.md')",
			"kit/a/__init__.py": "from . import b\nfrom ..c import d",
			"kit/a/b.py":        "",
			"kit/c.py":          "d = 1",
		}, ""},
		{"has no script", "python3", "python3 a.py", nil, "a.py is not in the context"},
		{"has no module", "python3", "python3 a.py", texts{"a.py": "import b", "b.py": "import gone"}, "no module gone"},
		{"has bad Python", "python3", "python3 a.py", texts{"a.py": "def"}, "SyntaxError"},

		{"reads bad JSON", "node", "node a.js", texts{"a.js": "const fs = require('fs')\nJSON.parse('{')"}, ""},
		{"has no import", "node", "node a.mjs", texts{"a.mjs": "import {\n b } from './b.mjs'"}, "b.mjs is not in"},
		{"has no package", "node", "node a.js", texts{"a.js": "require('no-such-package')"}, "package no-such-package"},
		{"has bad JavaScript", "node", "node a.js", texts{"a.js": "}"}, "SyntaxError"},
	}
	inEachSandbox(t, func(t *testing.T, workspace *adapter.Workspace) {
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				if _, err := exec.LookPath(c.needs); err != nil {
					t.Skip(err)
				}
				failures, err := probe.Context(t.Context(), workspace, withHook(c.command, c.files))
				if err != nil {
					t.Fatal(err)
				}
				named := len(failures) == 1 && failures[0].Harness == "claude" && strings.Contains(failures[0].Cause, c.cause)
				if c.cause == "" && len(failures) > 0 || c.cause != "" && !named {
					t.Errorf("got %+v, want the cause %q", failures, c.cause)
				}
			})
		}
	})
}

func TestEachCLIsSettingsAreRead(t *testing.T) {
	files := tree.Tree{
		".codex/config.toml": tree.Text("[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = 'command'\ncommand = './a.sh'"),
		".gemini/settings.json": tree.Text(`{"hooks": {"enabled": true, // a comment
			"AfterTool": [{"hooks": [{"type": "command", "command": "$GEMINI_PROJECT_DIR/a.sh"}]}]}}`),
		"hooks/hooks.json": tree.Text(
			`{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/a.sh"]}]}]}}`),
	}
	inEachSandbox(t, func(t *testing.T, workspace *adapter.Workspace) {
		failures, err := probe.Context(t.Context(), workspace, files)
		var owners []string
		for _, failure := range failures {
			owners = append(owners, failure.Harness)
		}
		if err != nil || strings.Join(owners, ",") != "codex,gemini," {
			t.Errorf("got %+v, %v", failures, err)
		}
	})
}

func TestSettingsThatDoNotParseAreNamed(t *testing.T) {
	files := tree.Tree{
		".claude/settings.json": tree.Text(`{"hooks": {"Stop": [}}`),
		".codex/config.toml":    tree.Text("[[hooks.Stop]"),
		".gemini/settings.json": tree.Text("\n"),
	}
	failures, err := probe.Context(t.Context(), nil, files)
	var names []string
	for _, failure := range failures {
		names = append(names, strings.TrimPrefix(failure.Name, "the hooks in "))
	}
	if err != nil || strings.Join(names, " ") != ".claude/settings.json .codex/config.toml" {
		t.Errorf("got %+v, %v", failures, err)
	}
}

func TestAHookOfAMisspeltTypeIsNamed(t *testing.T) {
	const settings = `{"hooks": {
		"PreToolUse": [{"hooks": [{"type": "prompt", "prompt": "Is it safe?"}]}],
		"Stop": [{"hooks": [{"type": "comand", "command": "true"}]}]
	}}`
	failures, err := probe.Context(t.Context(), nil, tree.Tree{".claude/settings.json": tree.Text(settings)})
	if err != nil || len(failures) != 1 || !strings.Contains(failures[0].Cause, "a hook for Stop has a command") {
		t.Errorf("got %+v, %v", failures, err)
	}
}

func TestNothingIsWrittenOutsideTheCopy(t *testing.T) {
	mark := filepath.Join(t.TempDir(), "mark")
	files := withHook("sh a.sh; echo >"+mark, texts{
		"AGENTS.md":    "Run a.sh, a.py and a.js.",
		"a.sh":         "echo >" + mark,
		"a.py":         fmt.Sprintf("open(%q, 'w')\nif __name__ == '__main__': pass", mark),
		"a.js":         fmt.Sprintf("require('fs').writeFileSync(%q, '')", mark),
		"package.json": fmt.Sprintf(`{"scripts": {"a": "echo $(touch %s) && sh a.sh"}}`, mark),
	})
	inEachSandbox(t, func(t *testing.T, workspace *adapter.Workspace) {
		if _, err := probe.Context(t.Context(), workspace, files); err != nil {
			t.Fatal(err)
		}
		if _, err := os.Stat(mark); err == nil {
			t.Error("a script did its work")
		}
	})
}
