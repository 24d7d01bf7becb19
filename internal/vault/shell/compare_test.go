package shell

import (
	"slices"
	"strings"
	"testing"
)

const (
	testRoot = "/home/me/vault"
	lint     = "tools/wiki.py lint"
)

// In these lines X stands for the required command.
var comparisons = map[Match][]string{
	Exact: {
		`X`,
		`  "tools/wiki.py"   'lint' `,
		`./X`,
		`python X`,
		`python3.11 -u -B X`,
		`/usr/bin/python3 X`,
		`py -3 X`,
		`.venv/bin/python X`,
		`uv run X`,
		`uv run --with pyyaml python X`,
		`/home/me/vault/X`,
		`A=1 X`,
		`env -u B A=1 X`,
		`time X`,
		`timeout -k 1 30 X`,
		`command X`,
		`exec X`,
		`nice -n 5 X`,
		`X 2>&1`,
		`X >/dev/null`,
		`sh -c 'X'`,
		`/bin/bash -lc "sh -c 'python3 X'"`,
		`cd /home/me/vault && X`,
		`cd "$root" && X`,
		`cd tools && python wiki.py lint`,
		`cd wiki && ../X`,
		`cd "$(git rev-parse --show-toplevel)" && X`,
		`cd . || exit 1; X`,
		`python tools\wiki.py lint`,
		`python '.\tools\wiki.py' lint`,
		`ls; X`,
		`X || true; X`,
		`echo | X`,
		`(X)`,
		`{ X; }`,
		`f() { X; }; f`,
		`X; exit $?`,
		`set -euo pipefail; X`,
		`export A=1 && X`,
		`X # check`,
		`p=tools/wiki.py; $p lint`,
		"bash <<EOF\nX\nEOF",
		`eval 'X'`,
	},
	OnSuccess: {
		`X && echo ok`,
		`ls && X`,
		`set -e; X; ls`,
		`set -e; ls; X`,
		`set -o pipefail; X | tail`,
		`bash -ec 'X; ls'`,
		`bash -o pipefail -c 'X | tail'`,
		`X || exit 1; ls`,
		`X || { echo no; exit 1; }; ls`,
		`ls || exit 1; X`,
		`if ls; then exit 1; fi; X`,
		`cd . && X && ls`,
	},
	Masked: {
		`X || true`,
		`X | tail -5`,
		`X; echo $?`,
		`X &`,
		`! X`,
		`echo $(X)`,
		`a=$(X)`,
		`if X; then ls; fi`,
		`while X; do break; done`,
		`ls || X`,
		`exit 0; X`,
		`trap 'exit 0' EXIT; X`,
		`X; X || true`,
		`X && ls || true`,
		`sh -c 'X || true'`,
		`sh -c 'X' || true`,
		`set -e; X && ls; ls`,
		`set -e; ls && X; ls`,
		`set -e; set +e; X; ls`,
		`set -e; { X; ls; } && ls`,
		`set -e; (X; ls) || true`,
		`set -e; sh -c 'X; ls'`,
		`ls || exit 0; X`,
		`X || exit 0`,
		`X || exit 256`,
		`X || { ls; exit; }`,
		`exec true; X`,
		`f() { return 0; X; }; f`,
		`if false; then X; fi`,
		`set -n; X`,
		`set -o pipefail; set +o pipefail; X | cat`,
		`false && set -e; X; ls`,
		`false && set -o pipefail; X | cat`,
		`(X || exit 1); ls`,
		`set -e; X & ls`,
		`set -e; ! X; ls`,
		`X; exit 0`,
	},
	Absent: {
		``,
		`X --help`,
		`tools/wiki.py`,
		`echo X`,
		`# X`,
		`f() { X; }`,
		`bash -n X`,
		`python -m py_compile X`,
		`cat X`,
		`python --version X`,
		`command -v X`,
		`cd wiki && X`,
		`cd /tmp && X`,
		`cd ~/other && X`,
		`/tmp/X`,
		`other/wiki.py lint`,
		`X '`,
		"cat <<EOF\nX\nEOF",
		`sh -nc 'X'`,
		`tools/wiki.py "$A"`,
		`uv pip X`,
		`/tmp/fake/python-ish X`,
	},
}

func TestCompare(t *testing.T) {
	for want, lines := range comparisons {
		for _, line := range lines {
			line = strings.ReplaceAll(strings.ReplaceAll(line, "X", lint), "E"+lint+"IT", "EXIT")
			if got := Compare(lint, line, testRoot, ""); got != want {
				t.Errorf("%s: got %d, want %d", line, got, want)
			}
		}
	}
}

func TestCompareOtherCommands(t *testing.T) {
	for _, c := range []struct {
		required, line, root, dir string
		want                      Match
	}{
		{"a 'b", "a 'b", "", "", Exact},
		{"a || b", "a || b", "", "", Exact},
		{"x.py --out staging", "python x.py --out=./staging/", "", "", Exact},
		{"x.py --out staging", "./x.py --out /v/staging", "/v", "", Exact},
		{"x.py --out staging", "x.py --out public", "", "", Absent},
		{"t/x.py a/b.md", "./x.py a/b.md", "", "t", Absent},
		{"t/x.py a/b.md", "./x.py ../a/b.md", "", "t", Exact},
		{"sh tools/lint", "tools/lint", "", ".", Exact},
		{lint, "./" + lint, "", "wiki", Absent},
		{lint, "/v/" + lint, "", "", Absent},
		{lint, `python C:\v\tools\wiki.py lint`, `C:\v`, "", Exact},
		{lint, "/private/var/v/" + lint, "/var/v", "", Exact},
		{"make check", "/usr/bin/make check", "", "", Exact},
		{"make check", "cd sub && make check", "", "", Absent},
		{"cd sub && make check", "cd ./sub; make check", "", "", Exact},
		{"cd sub && make check", "make  check", "", "sub", Exact},
		{"cd sub && make check", "make check", "", "", Absent},
		{"python -m pytest", "python3 -m pytest", "", "", Exact},
		{"a && b", "a  &&  b", "", "", Exact},
		{"a && b", "a && c && b", "", "", OnSuccess},
		{"a && b", "a; b", "", "", Masked},
		{"a && b", "b && a", "", "", Absent},
		{"! grep x f", "grep x f", "", "", Masked},
		{"! grep x f", "bash -lc '! grep x f'", "", "", Exact},
		{"a $B", "a $C", "", "", Absent},
	} {
		if got := Compare(c.required, c.line, c.root, c.dir); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestPrograms(t *testing.T) {
	for command, want := range map[string][]string{
		"python3 tools/wiki.py lint":            {"tools/wiki.py"},
		"make lint":                             nil,
		"/usr/bin/env /opt/check x.py":          nil,
		"cd tools && ./a && sh -c 'sh b; ./a' ": {"tools/a", "tools/b"},
	} {
		if got, err := Programs(command); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", command, got, err)
		}
	}
	if _, err := Programs("a '"); err == nil {
		t.Error("an open quote was accepted")
	}
}

func FuzzCompare(f *testing.F) {
	for _, lines := range comparisons {
		for _, line := range lines {
			f.Add("X", line)
			f.Add(line, lint)
		}
	}
	f.Fuzz(func(t *testing.T, required, line string) {
		Compare(required, line, testRoot, "")
		if got := Compare(lint, "echo "+Quote(line), testRoot, ""); got != Absent {
			t.Errorf("echoing %q counted as %d", line, got)
		}
	})
}

func TestQuote(t *testing.T) {
	for _, word := range []string{"", "plain", "two words", "it's", "$(rm x)", "a\nb", "*.md", "~", "{a,b}", "\x1b[0m"} {
		if got := commandsOf("x "+Quote(word), ""); len(got) != 1 || !slices.Equal(got[0].args, []string{word}) {
			t.Errorf("%q became %s", word, Quote(word))
		}
	}
}
