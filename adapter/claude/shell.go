package claude

import (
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
	// tallyFile grows by a byte for each command that gets as far as starting in the CLI's sandbox.
	tallyFile = tallyFolder + "/starts"
)

// writePreamble takes the credentials out of the shell's environment, and returns the script's path.
// The CLI's setting for this works only in its own sandbox, which cannot start inside ours.
func writePreamble(turn adapter.Turn) (string, error) {
	variables, err := vaultVariables(turn.Before)
	if err != nil {
		return "", err
	}
	files := map[string]string{}
	lines := []string{"unset " + strings.Join(credentials, " ")}
	if turn.OwnSandbox {
		files[tallyFile] = ""
		tally := shell.Quote(filepath.Join(turn.Home, tallyFile))
		lines = append(lines, "{ printf . >>"+tally+"; } 2>/dev/null || true")
	}
	// The CLI takes one script only, so ours runs the vault's.
	vaultScript := variables[preambleVariable]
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
	return len(tally)
}
