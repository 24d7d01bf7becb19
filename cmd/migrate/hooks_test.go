package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const hookExamples = "../../examples/hooks"

func TestHookExamples(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil || runtime.GOOS == "windows" {
		t.Skip("hooks need bash")
	}
	t.Setenv("GORACE", "atexit_sleep_ms=0") // Under the race detector, each guard would wait a second before it exits.
	root := t.TempDir()
	if err := os.CopyFS(root, os.DirFS(hookExamples)); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{
		{"hooks", "generate", hookExamples + "/tests/stress/fixtures.yaml", "--check"},
		{"hooks", root, "--hook", "guard", "--hook", "remind-once"},
	} {
		var stdout, stderr strings.Builder
		status := execute(args, nil, &stdout, &stderr)
		if status != 0 || stderr.Len() > 0 {
			t.Errorf("%q: exit %d\n%s%s", args, status, &stdout, &stderr)
		}
	}
}

type panicking struct{}

func (panicking) Read([]byte) (int, error) { panic("broken") }

func TestGuardBlocksOnPanic(t *testing.T) {
	var stderr strings.Builder
	status := execute([]string{"guard", "--policy", hookExamples + "/policy.yaml"}, panicking{}, io.Discard, &stderr)
	if status != 2 || !strings.Contains(stderr.String(), "blocked") {
		t.Errorf("exit %d: %s", status, &stderr)
	}
}

// The benchmarks time the built program from start to exit.

func buildProgram(b *testing.B) string {
	program := filepath.Join(b.TempDir(), "migrate.exe")
	if output, err := exec.Command("go", "build", "-o", program, ".").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	return program
}

func writeUnder(b *testing.B, root, name, text string) {
	file := filepath.Join(root, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		b.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		b.Fatal(err)
	}
}

func timeCommand(b *testing.B, name, dir, stdin string, status int, args ...string) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			command := exec.Command(args[0], args[1:]...)
			command.Dir = dir
			command.Stdin = strings.NewReader(stdin)
			output, err := command.CombinedOutput()
			if command.ProcessState.ExitCode() != status {
				b.Fatalf("%v, want exit status %d: %s", err, status, output)
			}
		}
	})
}

// serialLoop is a plain shell runner: it reads an override, starts the hook, keeps its stderr and compares the status.
const serialLoop = `for fixture in tests/stress/*/*/*.json; do
	hook=${fixture#tests/stress/} want=0 got=0
	[[ $fixture == */positive/* ]] && want=2
	[[ -f ${fixture%.json}.expected ]] && want=$(tr -d '[:space:]' <"${fixture%.json}.expected")
	said=$(bash "hooks/${hook%%/*}.sh" <"$fixture" 2>&1 >/dev/null) || got=$?
	[[ $got == "$want" ]] || { echo "FAIL $fixture: $said"; exit 1; }
	echo "PASS $fixture"
done`

func BenchmarkHooks(b *testing.B) {
	const blockIfDone = `if grep -qi 'all done' <<<"$message"; then echo BLOCKED >&2; exit 2; fi`
	program := buildProgram(b)
	for _, hook := range []struct{ tool, readMessage string }{
		{"grep", `message=$(cat | sed 's/.*message": "//')`},
		{"jq", `message=$(jq -r .last_assistant_message)`},
	} {
		if _, err := exec.LookPath(hook.tool); err != nil {
			b.Skip(err)
		}
		root := writeHookSuite(b, hook.readMessage+"\n"+blockIfDone)
		timeCommand(b, hook.tool+"/bash-loop", root, "", 0, "bash", "-c", serialLoop)
		timeCommand(b, hook.tool+"/migrate", root, "", 0, program, "hooks")
	}
}

// writeHookSuite deals fixtures out to copies of one script, a round of positives and then a round of negatives.
func writeHookSuite(b *testing.B, script string) (root string) {
	const hooks, fixtures = 28, 337
	kinds := []struct{ category, message, status string }{
		{"positive", "All done.", "2"},
		{"negative", "Not tested.", "0"},
	}
	root = b.TempDir()
	for i := range fixtures {
		name := fmt.Sprint("hook", i%hooks)
		round := i / hooks
		kind := kinds[round%len(kinds)]
		base := fmt.Sprintf("tests/stress/%s/%s/%d", name, kind.category, i)
		writeUnder(b, root, "hooks/"+name+".sh", script)
		writeUnder(b, root, base+".json", `{"hook_event_name": "Stop", "last_assistant_message": "`+kind.message+`"}`)
		if i%4 == 0 {
			writeUnder(b, root, base+".expected", kind.status)
		}
	}
	return root
}

// BenchmarkGuard uses 60,000 notes, half of them in one folder.
func BenchmarkGuard(b *testing.B) {
	program := buildProgram(b)
	root := b.TempDir()
	if err := os.CopyFS(root, os.DirFS(hookExamples)); err != nil {
		b.Fatal(err)
	}
	for i := range 30_000 {
		writeUnder(b, root, fmt.Sprintf("vault/notes/%d.md", i), "")
		writeUnder(b, root, fmt.Sprintf("vault/wiki/%d/%d.md", i%300, i), "")
	}
	for _, c := range []struct {
		name, tool, input string
		status            int
	}{
		{"read", "Read", `{"file_path": "notes/29999.md"}`, 0},
		{"shell", "Bash", `{"command": "cat wiki/7/*.md > notes/new.md && echo done >> log.md"}`, 0},
		{"narrow-search", "Grep", `{"pattern": "x", "path": "notes"}`, 0},
		{"wide-search", "Bash", `{"command": "grep -r x ."}`, 2},
		{"find-everything", "Bash", `{"command": "find . -name '*.md' | head"}`, 0},
	} {
		payload := fmt.Sprintf(`{"tool_name": %q, "tool_input": %s}`, c.tool, c.input)
		timeCommand(b, c.name, root, payload, c.status, program, "guard", "--policy", "policy.yaml", "--vault", "vault")
	}
}
