package gemini

import (
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/adapter/internal/vaultconfig"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// allowedServerPriority is that of the rule by which the CLI approves every tool of a server that we allow.
const allowedServerPriority = 100

var (
	restricts = lazyPattern(`(?m)^\s*decision\s*=\s*["'](deny|ask_user)["']`)
	coversMCP = lazyPattern(`(?m)^\s*mcpName\s*=|["']mcp_|^\s*toolName\s*=.*["']\*["']`)
	priority  = lazyPattern(`(?m)^\s*priority\s*=\s*(\d+)`)
)

func lazyPattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// checkServerGuards refuses a policy that would stop guarding MCP tools once a server is allowed.
// The model would be blamed for a call that the user's own CLI blocks.
func checkServerGuards(vault tree.Tree) error {
	for _, name := range policyFiles(vault) {
		text, _ := vaultconfig.InTree(vault)(name) // The CLI reports a file that it cannot read.
		for rule := range strings.SplitSeq(string(text), "[[rule]]") {
			if isOutranked(rule) {
				return stream.Faultf(adapter.Fatal,
					"with an MCP server allowed, gemini would ignore a rule for MCP tools in %s; raise its priority to %d or more",
					name, allowedServerPriority)
			}
		}
	}
	return nil
}

func isOutranked(rule string) bool {
	match := priority().FindStringSubmatch(rule)
	if match == nil || !restricts().MatchString(rule) || !coversMCP().MatchString(rule) {
		return false
	}
	rank, err := strconv.Atoi(match[1])
	return err == nil && rank < allowedServerPriority
}

// policyFiles lists those that the vault's settings name, by themselves or by their folder.
func policyFiles(vault tree.Tree) []string {
	var own struct {
		Paths []string `json:"policyPaths"`
	}
	_ = vaultconfig.Load(vaultconfig.InTree(vault), settingsFile, &own) // The CLI reports a broken file.
	var files []string
	for _, named := range own.Paths {
		target, err := vaultconfig.Resolve(vault, named)
		if err != nil {
			continue
		}
		for _, name := range vault.Paths() {
			if path.Ext(name) == ".toml" && (name == target || path.Dir(name) == target) {
				files = append(files, name)
			}
		}
	}
	return files
}
