package claude

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/adapter/internal/stream"
)

const (
	// longestArgument is well within what every system takes. Linux stops at 128 KB.
	longestArgument = 32 << 10
	// settingsFile lies in the trial's home folder, and holds settings that are too long for an argument.
	settingsFile = ".claude/launch-settings.json"
)

// settings outrank the vault's own.
type settings struct {
	Excludes    []string          `json:"claudeMdExcludes"`
	NoHooks     bool              `json:"disableAllHooks,omitzero"`
	Env         map[string]string `json:"env"`
	Sandbox     sandbox           `json:"sandbox"`
	Permissions *permissions      `json:"permissions,omitzero"`
}

// settingsFor returns the turn's settings as JSON, or the path of a file that holds them.
func settingsFor(turn adapter.Turn) (string, error) {
	excludes, err := parentInstructions(turn)
	if err != nil {
		return "", err
	}
	preamble, err := writePreamble(turn)
	if err != nil {
		return "", err
	}
	chosen := settings{
		Excludes:    excludes,
		NoHooks:     turn.Closing, // a Stop hook would send the agent back to work
		Env:         map[string]string{preambleVariable: preamble},
		Sandbox:     sandboxFor(turn),
		Permissions: permissionsFor(turn),
	}
	text, err := json.Marshal(chosen, jsontext.AllowInvalidUTF8(true)) // A file's name can be any bytes.
	if err != nil || len(text) <= longestArgument {
		return string(text), err
	}
	err = setup.WriteFiles(turn.Home, map[string]string{settingsFile: string(text)})
	return filepath.Join(turn.Home, settingsFile), err
}

// parentInstructions returns patterns for the instruction files above the vault.
// No setting keeps out a parent's skills, agents or commands, which the CLI looks
// for all the way up to its home folder, so finding any is a fault.
func parentInstructions(turn adapter.Turn) (patterns []string, err error) {
	dir, err := filepath.EvalSymlinks(turn.Work)
	if err != nil {
		return nil, err
	}
	for searched := true; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		base := strings.TrimSuffix(strings.Map(maskWildcard, filepath.ToSlash(dir)), "/")
		patterns = append(patterns, base+"/*.md", base+"/.claude/*.md", base+"/.claude/rules/**")
		searched = searched && dir != turn.Home
		for _, kind := range []string{"skills", "agents", "commands"} {
			folder := filepath.Join(dir, ".claude", kind)
			if entries, _ := os.ReadDir(folder); searched && len(entries) > 0 {
				return nil, stream.Faultf(adapter.Fatal, "claude would load %s, which is above the work copy; set TMPDIR to a folder outside %s", folder, dir)
			}
		}
	}
	return patterns, nil
}

// maskWildcard stands in for escaping, since the CLI reads a backslash as a separator.
func maskWildcard(r rune) rune {
	if strings.ContainsRune(`*[]{}()!+@|\`, r) {
		return '?'
	}
	return r
}
