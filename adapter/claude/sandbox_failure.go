package claude

import (
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// sandboxFailurePhrases are what the sandbox's programs, or the CLI, say in place of running a command.
var sandboxFailurePhrases = []string{
	"bwrap: ", "apply-seccomp: ", "sandbox-exec: ", "assertion failed: (diff <= instr_jump",
	"sandbox is required but failed", "bridge socket is missing", "until the sandbox can start",
	"sandboxed commands are refused", "sandboxed commands will keep failing",
}

// sandboxWatch tells a broken sandbox from a command that failed. The CLI reports both alike.
type sandboxWatch struct {
	// commands counts those that the CLI set out to run, and failures those that ended in one of the phrases.
	commands, failures int
	firstFailure       string
	// authored means that the model wrote one of the phrases itself, before any failure.
	authored bool
}

func (w *sandboxWatch) noteCall(input []byte) {
	if w.failures == 0 && stream.Mentions(string(input), sandboxFailurePhrases...) {
		w.authored = true
	}
}

func (w *sandboxWatch) noteCommand(step *schemas.Step) {
	w.commands++
	succeeded := step.ExitCode != nil && *step.ExitCode == 0
	if succeeded || w.authored || !stream.Mentions(step.Output, sandboxFailurePhrases...) {
		return
	}
	if w.failures == 0 {
		w.firstFailure = strings.Join(strings.Fields(step.Output), " ")
	}
	w.failures++
}

// fault is nil unless the sandbox kept a command from starting. Any command can print the
// phrases, so they count only where the shell's own tally shows that one never began.
func (w *sandboxWatch) fault(turn adapter.Turn, imported bool) *adapter.Fault {
	switch {
	case w.failures == 0:
		return nil
	case imported && w.failures < w.commands: // An import has no tally.
		return nil
	case !imported && (!turn.OwnSandbox || commandsStarted(turn) >= w.commands):
		return nil
	}
	return stream.Faultf(adapter.Transient,
		"the sandbox of claude could not start a command (%.400s); it cannot run inside another sandbox, "+
			"and on Linux it needs user namespaces and a short TMPDIR", w.firstFailure)
}
