package codex

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// A closing turn is offered the same tools as the turn before it, so that the vendor's cache holds.
// A hook of ours refuses each call, and stops the CLI if the model will not leave off.

const (
	// triesFile gets a byte for each call that was refused.
	triesFile = stateFolder + "/closing-tries"
	mostTries = 10

	refusal = "The task is over, and no tool works now. Answer the question in a message, from what you know."
)

// noToolSettings take away every tool that the CLI can do without.
var noToolSettings = []string{
	`features.shell_tool=false`,
	`features.view_image=false`,
	`agents.enabled=false`,
	`features.goals=false`,
	`features.sleep_tool=false`,
	`tools.experimental_request_user_input.enabled=false`,
	`skills.bundled.enabled=false`,
	`web_search="disabled"`,
}

// closingSettings put our hook in the place of all the vault's. A Stop hook would send the agent back to work.
func closingSettings(turn adapter.Turn, vaultHooks []hook) ([]string, error) {
	err := setup.WriteFiles(turn.Home, map[string]string{triesFile: ""})
	if err != nil {
		return nil, err
	}
	const script = `cat >/dev/null; echo >>%[1]s; [ $(wc -c <%[1]s) -lt %d ] || kill -INT $PPID; echo %s >&2; exit 2`
	command := fmt.Sprintf(script, shell.Quote(filepath.Join(turn.Home, triesFile)), mostTries, shell.Quote(refusal))
	refuse := hook{event: "PreToolUse", handler: handler{Type: commandHook, Command: command}}
	replaced, err := replaceHooks(turn, vaultHooks, []hook{refuse})
	if err != nil {
		return nil, err
	}
	list := []string{replaced, "features.hooks=true"}
	if turn.NoTools {
		return slices.Concat(list, noToolSettings), nil
	}
	return list, nil
}

// stoppedForTrying reports whether our hook ended a closing turn.
func stoppedForTrying(turn adapter.Turn) bool {
	if !turn.Closing {
		return false
	}
	tries, _ := setup.ReadFile(turn.Home, triesFile) // Without the file, nothing counted them.
	return len(tries) >= mostTries
}

// noteTries keeps a closing turn's calls that did nothing from counting as the agent's attempts.
func (l *sessionLog) noteTries() {
	for i, e := range l.entries {
		if e.call != nil && e.call.items == 0 {
			tried := "a call to " + e.call.Tool + " did nothing, since the task was over"
			l.entries[i] = entry{step: schemas.Step{Kind: schemas.LogStep, Output: tried}}
		}
	}
	l.calls = nil
}
