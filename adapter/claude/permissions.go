package claude

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/vault/glob"
)

// permissions refuse some calls outright, and confine the file tools when only
// the CLI's own sandbox is in force.
//
// Those tools need approval outside the vault, but a skill's allowed-tools or a hook can give it.
// The CLI's block on such reads is of no use, as it also refuses plain commands like `find . -exec`.
type permissions struct {
	Allow []string `json:"allow,omitempty"`
	// Ask outranks every approval, and nobody is there to answer. A deny rule would also be copied into the sandbox.
	Ask         []string `json:"ask,omitempty"`
	BlockWrites bool     `json:"blockWritesOutsideWorkingDirectories,omitzero"`
}

func permissionsFor(turn adapter.Turn, vault vaultSettings) permissions {
	rules := permissions{Allow: vault.webApprovals(), Ask: refusedCalls(turn, vault)}
	if !turn.OwnSandbox {
		return rules
	}
	rules.BlockWrites = true
	// Older versions pass over that setting.
	for _, pattern := range patternsAround("/", withRealPaths(turn.Home)) {
		rules.Ask = append(rules.Ask, "Edit(/"+pattern+")")
	}
	// The system's folders are left out. The CLI's environment is in /proc, and on macOS every file is under /System.
	open := reopened(turn)
	for _, path := range open {
		rules.Allow = append(rules.Allow, readRule(asPattern(path)))
	}
	for _, folder := range turn.Reach.Closed {
		for _, pattern := range patternsAround(folder, open) {
			rules.Ask = append(rules.Ask, readRule(pattern))
		}
	}
	return rules
}

// readRule covers what the pattern matches, and all that is in it. Two slashes start an absolute path.
func readRule(pattern string) string { return "Read(/" + pattern + ")" }

// patternsAround covers what is in a folder, apart from the open paths. A rule can have no exceptions.
func patternsAround(folder string, open []string) []string {
	var spared []string // the names in folder that are open, or that lead to something open
	for _, path := range open {
		if glob.Under(folder, path) {
			return nil
		}
		if glob.Under(path, folder) {
			name, _, _ := strings.Cut(strings.TrimPrefix(path, strings.TrimSuffix(folder, "/")+"/"), "/")
			spared = append(spared, name)
		}
	}
	if len(spared) == 0 {
		return []string{asPattern(folder)}
	}
	var patterns []string
	entries, _ := os.ReadDir(folder) // What we cannot list, the agent cannot search.
	for _, entry := range entries {
		switch {
		case entry.Type()&fs.ModeSymlink != 0: // The CLI also checks where a link leads.
		case slices.Contains(spared, entry.Name()):
			patterns = append(patterns, patternsAround(filepath.Join(folder, entry.Name()), open)...)
		default:
			pattern, found := widestPattern(entry.Name(), spared)
			if found {
				patterns = append(patterns, filepath.Join(asPattern(folder), pattern))
			}
		}
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}

// widestPattern matches name and none of the others. A few such, like "d*", cover a folder of thousands.
func widestPattern(name string, others []string) (pattern string, found bool) {
	whole := strings.ToLower(asPattern(name)) // The CLI ignores case.
	var candidates []string
	for end := range whole {
		candidates = append(candidates, whole[:end]+"*")
	}
	candidates = append(candidates, whole+"*", whole)
	for _, candidate := range candidates {
		matchesAnother := slices.ContainsFunc(others, func(other string) bool {
			matches, _ := filepath.Match(candidate, strings.ToLower(other)) // Its only wildcards are ? and *.
			return matches
		})
		if !matchesAnother {
			return candidate, true
		}
	}
	return "", false
}
