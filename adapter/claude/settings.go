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

// settings outrank the vault's own. They go on the command line, so they never hold a credential.
type settings struct {
	Excludes    []string          `json:"claudeMdExcludes"`
	NoHooks     bool              `json:"disableAllHooks,omitzero"`
	Hooks       *ownHooks         `json:"hooks,omitzero"`
	Env         map[string]string `json:"env"`
	Sandbox     sandbox           `json:"sandbox"`
	Permissions permissions       `json:"permissions"`
	// ModelOverrides is the route's share.
	ModelOverrides jsontext.Value `json:"modelOverrides,omitzero"`
	helpers
}

// settingsFor returns the turn's settings as JSON, or the path of a file that holds them.
func settingsFor(turn adapter.Turn, vault vaultSettings) (string, error) {
	excludes, err := excludesAbove(turn)
	if err != nil {
		return "", err
	}
	if err := checkVaultSandbox(turn, vault); err != nil {
		return "", err
	}
	preamble, err := writePreamble(turn, string(vault.Env[preambleVariable]))
	if err != nil {
		return "", err
	}
	chosen := settings{
		Excludes:    excludes,
		NoHooks:     turn.Closing, // a Stop hook would send the agent back to work
		Env:         map[string]string{preambleVariable: preamble},
		Sandbox:     sandboxFor(turn, vault),
		Permissions: permissionsFor(turn, vault),
		Hooks:       hooksFor(turn),
	}
	if err := chosen.confine(turn, vault); err != nil {
		return "", err
	}
	chosen.pinRoute(turn)
	text, err := json.Marshal(chosen, jsontext.AllowInvalidUTF8(true)) // A file's name can be any bytes.
	if err != nil {
		return "", err
	}
	if len(text) <= longestArgument {
		return string(text), nil
	}
	if err := setup.WriteFiles(turn.Home, map[string]string{settingsFile: string(text)}); err != nil {
		return "", err
	}
	return filepath.Join(turn.Home, settingsFile), nil
}

// excludesAbove returns patterns for the instruction files in every folder above the vault.
// It fails if one of those folders holds something that no pattern can keep out.
func excludesAbove(turn adapter.Turn) ([]string, error) {
	dir, err := filepath.EvalSymlinks(turn.Work)
	if err != nil {
		return nil, err
	}
	var patterns []string
	reachedHome := false
	for dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		base := strings.TrimSuffix(asPattern(filepath.ToSlash(dir)), "/")
		patterns = append(patterns, base+"/*.md", base+"/.claude/*.md", base+"/.claude/rules/**")

		reachedHome = reachedHome || dir == turn.Home
		if reachedHome {
			continue
		}
		if err := checkNoExtensions(dir); err != nil {
			return nil, err
		}
	}
	return patterns, nil
}

// checkNoExtensions refuses a folder that has skills, agents or commands.
// The CLI looks for them all the way up to its home folder, and no setting stops it.
func checkNoExtensions(dir string) error {
	for _, kind := range []string{"skills", "agents", "commands"} {
		folder := filepath.Join(dir, ".claude", kind)
		entries, _ := os.ReadDir(folder) // Most often there is no such folder.
		if len(entries) > 0 {
			return stream.Faultf(adapter.Fatal, "claude would load %s, which is above the work copy; "+
				"set TMPDIR to a folder outside %s", folder, dir)
		}
	}
	return nil
}

// asPattern gives a pattern that matches the path.
func asPattern(path string) string { return strings.Map(maskWildcard, path) }

// maskWildcard stands in for escaping, since the CLI reads a backslash as a separator.
func maskWildcard(r rune) rune {
	if strings.ContainsRune(`*[]{}()!+@|\`, r) {
		return '?'
	}
	return r
}
