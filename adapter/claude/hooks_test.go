package claude_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/claude"
	"github.com/vaultgate/migrate/internal/dev/conformance"
)

const (
	modelSpeaks = `{"type":"assistant","message":{"model":"m","content":"Done."}}`
	turnEnds    = `{"type":"result","result":"Done."}`
)

func hookFails(exitCode int, stderr string) string {
	return fmt.Sprintf(`{"type":"system","subtype":"hook_response","hook_name":"Stop","outcome":"error",`+
		`"exit_code":%d,"stderr":%q}`, exitCode, stderr)
}

func TestHookThatCannotRun(t *testing.T) {
	for _, c := range []struct {
		exitCode  int
		stderr    string
		cannotRun bool
	}{
		{127, "/bin/sh: 1: ./gone.sh: not found\n", true},
		{127, "/bin/sh: jq: command not found", true},
		{127, "/usr/bin/env: 'bash\\r': No such file or directory", true},
		{126, "/bin/sh: 1: ./guard.sh: Permission denied", true},
		{2, "sh: 0: cannot open gone.sh: No such file", true},
		{2, "python3: can't open file '/v/gone.py': [Errno 2] No such file or directory", true},
		{1, "Traceback (most recent call last):\nModuleNotFoundError: No module named 'yaml'\n", true},
		{1, "Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'yaml' imported from /v/a.mjs", true},
		{1, "  File \"guard.py\", line 1\nSyntaxError: invalid syntax", true},
		{2, "./guard.sh: line 3: syntax error: unexpected end of file", true},
		{1, "SyntaxError: Unexpected end of JSON input", false},
		{1, "warning: index.md: not found", false},
		{2, "Blocked: locked/a.md: Permission denied", false},
		{2, "Your script fails:\nModuleNotFoundError: No module named 'yaml'", false},
	} {
		replay := conformance.Replay{Stdout: jsonLines(modelSpeaks, hookFails(c.exitCode, c.stderr), turnEnds)}
		replay.Turn.Number = 1
		_, _, err := replay.Read(claude.New())
		if c.cannotRun {
			conformance.WantFault(t, err, adapter.Fatal, "Stop hook cannot run")
		} else if err != nil {
			t.Errorf("%q gave %v", c.stderr, err)
		}
	}
}

func TestLastHookThatCannotRun(t *testing.T) {
	replay := conformance.Replay{
		Turn:   adapter.Turn{Number: 1, Work: t.TempDir()},
		Stdout: jsonLines(modelSpeaks, turnEnds),
		Stderr: "SessionEnd hook [gone] failed: /bin/sh: 1: gone: not found\n",
	}
	_, _, err := replay.Read(claude.New())
	conformance.WantFault(t, err, adapter.Fatal, "SessionEnd hook cannot run (/bin/sh: 1: gone: not found)")
}

func TestHookThatTheAgentBroke(t *testing.T) {
	turn := place(t, adapter.Turn{Number: 2}, map[string]string{"home/vault/tools/helper.py": ""})
	if err := os.Remove(filepath.Join(turn.Work, "tools/helper.py")); err != nil {
		t.Fatal(err)
	}
	failure := hookFails(1, "ModuleNotFoundError: No module named 'helper'")
	_, reply := read(t, conformance.Replay{Turn: turn, Stdout: jsonLines(failure, modelSpeaks, turnEnds)})
	if len(reply.Gaps) != 1 || !strings.HasSuffix(reply.Gaps[0], "tools/helper.py") {
		t.Errorf("got the gaps %q", reply.Gaps)
	}
}
