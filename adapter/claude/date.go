package claude

import (
	"fmt"
	"path/filepath"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/setup"
)

// The CLI has no setting for the date, but a plugin may reword what it tells the model.

// These lie in the trial's home folder.
const (
	datePlugin = ".claude/calendar"
	// dateToldFile shows that the plugin has done its work.
	dateToldFile = ".claude/calendar-used"
)

const dateModule = `export const register = on => on("prompt.attachment", {type: "date"}, async $ => {
	await $.fs.write(%q, "yes")
	return {text: %q}
})
`

// dateArgs writes the plugin that tells the agent the turn's date, and gives the arguments that load it.
func dateArgs(turn adapter.Turn) ([]string, error) {
	if turn.Date == "" {
		return nil, nil
	}
	module := fmt.Sprintf(dateModule, filepath.Join(turn.Home, dateToldFile), "Today's date is "+turn.Date+".")
	err := setup.WriteFiles(turn.Home, map[string]string{
		datePlugin + "/.claude-plugin/plugin.json": `{"name": "calendar"}`,
		datePlugin + "/hooks/hooks.json":           `{"modules": ["./register.js"]}`,
		datePlugin + "/hooks/register.js":          module,
	})
	return []string{"--plugin-dir=" + filepath.Join(turn.Home, datePlugin)}, err
}

// checkDate stops the run if the agent was told the real date in place of the fixture's.
func (r *reader) checkDate() {
	if r.Turn.Date == "" || r.Turn.Closing || len(r.Models) == 0 {
		return
	}
	if _, err := setup.ReadFile(r.Turn.Home, dateToldFile); err != nil {
		r.fail(adapter.Fatal, "claude did not load the plugin that tells the agent the fixture's date; "+
			"take disableAllHooks out of the vault's or the managed settings, or the date out of the fixture")
	}
}
