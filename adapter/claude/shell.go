package claude

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/internal/vault/shell"
)

const (
	// preambleVariable names a script that the agent's shell runs before each command.
	preambleVariable = "CLAUDE_ENV_FILE"

	// These lie in the trial's home folder.
	preambleFile = ".claude/shell-env.sh"
	tallyFolder  = ".cache/shell"
	// tallyFile gets a line with the shell's name for each command that gets as far as starting.
	tallyFile = tallyFolder + "/starts"
)

// sandboxCheck lets no command run outside the sandbox. Older versions do not say whether it is on.
const sandboxCheck = `[ -n "${SANDBOX_RUNTIME-}" ] || { echo "sandbox is required but failed to start" >&2; exit 1; }`

// writePreamble takes the credentials out of the shell's environment, and returns the script's path.
// The CLI's setting for this works only in its own sandbox, which cannot start inside ours.
func writePreamble(turn adapter.Turn, vaultScript string) (string, error) {
	files := map[string]string{tallyFile: ""}
	lines := []string{"unset " + strings.Join(hiddenVariables(turn), " ")}
	if turn.OwnSandbox {
		lines = append(lines, sandboxCheck)
	}
	tally := shell.Quote(filepath.Join(turn.Home, tallyFile))
	lines = append(lines, `{ echo "${ZSH_VERSION:+zsh}${BASH_VERSION:+bash}" >>`+tally+"; } 2>/dev/null || true")
	// The CLI takes one script only, so ours runs the vault's.
	if vaultScript != "" {
		lines = append(lines, runIfReadable(vaultScript, turn.Work))
	}
	files[preambleFile] = strings.Join(lines, "\n") + "\n"
	if err := setup.WriteFiles(turn.Home, files); err != nil {
		return "", err
	}
	return filepath.Join(turn.Home, preambleFile), nil
}

func runIfReadable(script, dir string) string {
	if !filepath.IsAbs(script) {
		script = filepath.Join(dir, script)
	}
	return fmt.Sprintf("if [ -r %[1]s ]; then . %[1]s; fi", shell.Quote(script))
}

// commandsStarted reads the tally of the turn. One that is gone counts as none.
func commandsStarted(turn adapter.Turn) int {
	tally, _ := setup.ReadFile(turn.Home, tallyFile)
	return bytes.Count(tally, []byte("\n"))
}

// shellThatRan names the shell that the CLI picked for the turn's commands, or is "".
func shellThatRan(turn adapter.Turn) string {
	tally, _ := setup.ReadFile(turn.Home, tallyFile)
	first, _, _ := strings.Cut(string(tally), "\n")
	return knownShell(first)
}

// knownShell is empty for any shell but the two in which the CLI runs commands.
func knownShell(name string) string {
	if name != "bash" && name != "zsh" {
		return ""
	}
	return name
}
