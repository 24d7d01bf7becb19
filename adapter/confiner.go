package adapter

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// ConfinementChecker is a [Harness] whose CLI starts some things outside both its sandbox and [Turn.Confiner].
type ConfinementChecker interface {
	// CheckConfinable fails if the vault's settings name such a thing.
	CheckConfinable(vault tree.Tree) error
}

func (w *Workspace) checkConfinable(vault tree.Tree) error {
	checker, isChecker := w.Harness.(ConfinementChecker)
	if !isChecker || w.Sandbox != OwnSandbox {
		return nil
	}
	return checker.CheckConfinable(vault)
}

// confinerScript is [Turn.Confiner]. Whoever cannot read a file outside the trial is in a sandbox already,
// and no second one could start there.
const confinerScript = `(: <%s) 2>/dev/null || exec "$SHELL" -c "$1"
exec %s "${2:-/bin/sh}" -c "$1"`

// installConfiner keeps the vault's hooks, helpers and MCP servers to the trial, since they can run code that the
// agent has changed. They get the ports that they would have under Landlock.
func (t *Trial) installConfiner() error {
	w := t.workspace
	if !w.wrapsValidations() {
		return nil
	}
	words, err := w.policy.WrapperWords(t.dirs.home, w.binDir(), w.openPorts())
	if err != nil {
		return err
	}
	for i, word := range words {
		words[i] = shell.Quote(word)
	}
	outside := filepath.Join(t.dirs.root, "outside")
	if err := os.WriteFile(outside, nil, 0o600); err != nil {
		return err
	}
	// A trial can read this folder, and cannot write to it.
	t.turn.Confiner = filepath.Join(w.binDir(), ".run-"+filepath.Base(t.dirs.root))
	return writeScript(t.turn.Confiner, fmt.Sprintf(confinerScript, shell.Quote(outside), strings.Join(words, " ")))
}
