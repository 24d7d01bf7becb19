package gemini

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/adapter/internal/vaultconfig"
)

const (
	settingsFile = ".gemini/settings.json"
	policyFile   = ".gemini/tools.toml"
	// The stand-in for .gemini that the CLI writes to from inside its own sandbox.
	sandboxedDir = ".cache/.gemini"
)

var (
	knownTools = []string{
		"read_file", "write_file", "replace", "glob", "grep_search", "list_directory", "run_shell_command",
		"list_background_processes", "read_background_output", "list_mcp_resources", "read_mcp_resource",
		"activate_skill", "update_topic", "write_todos", subagentTool, "web_fetch", "google_web_search",
		"enter_plan_mode", "exit_plan_mode",
	}
	// The CLI updates a settings file that has one of these, and the agent would get the blame.
	retiredKeys = []string{
		"disableAutoUpdate", "disableUpdateNag", "disableLoadingPhrases", "enableLoadingPhrases",
		"disableFuzzySearch", "approvalMode", "codebaseInvestigatorSettings", "cliHelpAgentSettings",
	}
)

// settings fills in the user's layer, which the vault's own settings outrank.
// Planning would be routed to another model.
// No boundary marker means that GEMINI.md is not looked for above the vault.
const settings = `{
	"security": {"auth": {"selectedType": %q}},
	"general": {
		"maxAttempts": 2,
		"enableAutoUpdate": false,
		"enableAutoUpdateNotification": false,
		"plan": {"modelRouting": false}
	},
	"privacy": {"usageStatisticsEnabled": false},
	"advanced": {"ignoreLocalEnv": true},
	"context": {"memoryBoundaryMarkers": [], "fileFiltering": {"enableRecursiveFileSearch": false}},
	"hooksConfig": {"enabled": %t},
	"experimental": {"enableAgents": %t},
	"policyPaths": ["~/` + policyFile + `"],
	"modelConfigs": {"customOverrides": [%s]}
}`

// configure writes the turn's settings into its home folder.
func configure(turn adapter.Turn) error {
	effort, err := effortOverride(turn)
	if err != nil {
		return err
	}
	policy, err := toolPolicy(turn)
	if err != nil {
		return err
	}
	runsHooks := !turn.Closing // An AfterAgent hook would send the agent back to work.
	hasSubagents := !turn.NoTools && (len(turn.Tools) == 0 || slices.Contains(turn.Tools, subagentTool))
	err = setup.WriteFiles(turn.Home, map[string]string{
		settingsFile:   fmt.Sprintf(settings, authType(turn), runsHooks, hasSubagents, effort),
		policyFile:     policy,
		shellFile:      shellStartUp,
		requestsFile:   "",
		".gemini/.env": "", // ends the search for one in the folders above
	})
	if err != nil {
		return err
	}
	if turn.OwnSandbox && turn.Session == "" {
		return linkSandboxedLogs(turn.Home)
	}
	return nil
}

// linkSandboxedLogs lets the CLI find the session to resume, which it looks for
// before it enters the sandbox in which it wrote the log.
func linkSandboxedLogs(home string) error {
	if err := os.MkdirAll(filepath.Join(home, sandboxedDir, "tmp"), 0o700); err != nil {
		return err
	}
	return os.Symlink("../"+sandboxedDir+"/tmp", filepath.Join(home, ".gemini", "tmp"))
}

// checkVault refuses settings that would spoil the trial.
func checkVault(turn adapter.Turn) error {
	if turn.Session != "" {
		return nil // By now they may be the agent's work.
	}
	own, _ := vaultconfig.OnDisk(turn.Work)(settingsFile) // Most vaults have none.
	has := func(key string) bool { return bytes.Contains(own, []byte(`"`+key+`"`)) }
	for _, key := range retiredKeys {
		if has(key) {
			return stream.Faultf(adapter.Fatal,
				"gemini would rewrite the vault's %s, which has the retired key %s; take the key out", settingsFile, key)
		}
	}
	if turn.Effort != "" && has("modelConfigs") {
		return stream.Faultf(adapter.Fatal,
			"modelConfigs in the vault's %s would override the reasoning effort; leave one of them out", settingsFile)
	}
	return nil
}

func effortOverride(turn adapter.Turn) (string, error) {
	if turn.Effort == "" {
		return "", nil
	}
	if err := setup.CheckEffort("gemini", turn.Effort, "minimal", "low", "medium", "high"); err != nil {
		return "", err
	}
	if strings.HasPrefix(turn.Model, "gemini-2") {
		return "", stream.Faultf(adapter.Fatal, "%s has no reasoning levels; leave the effort out", turn.Model)
	}
	// Every chat model's configuration extends chat-base.
	const override = `{"match": {"model": "chat-base"}, ` +
		`"modelConfig": {"generateContentConfig": {"thinkingConfig": {"thinkingLevel": %q}}}}`
	return fmt.Sprintf(override, strings.ToUpper(turn.Effort)), nil
}

// toolPolicy denies the tools that are not on offer, which hides them from the model.
// The CLI's own list of tools to offer would outrank the vault's deny rules, and hide its MCP servers.
func toolPolicy(turn adapter.Turn) (string, error) {
	denied, err := setup.Withheld("gemini", turn.Tools, knownTools)
	if err != nil {
		return "", err
	}
	if turn.NoTools {
		// One tool that touches nothing stays, or the CLI would send an empty declaration, which a server may refuse.
		return policyRule(`"*"`, "deny", 998) + policyRule(`"list_background_processes"`, "allow", 999), nil
	}
	names, err := json.Marshal(append(denied, "ask_user"))
	if err != nil {
		return "", err
	}
	policy := policyRule(string(names), "deny", 999)
	if turn.Closing {
		policy += denyEveryCall
	}
	return policy, nil
}

// denyEveryCall looks at the arguments, since a rule that did not would hide the tools and change the request.
var denyEveryCall = policyRule(`"*"`, "deny", 998) + "argsPattern = \".\"\n"

// policyRule takes the tools as a TOML string or array. The highest priority wins.
func policyRule(toolNames, decision string, rank int) string {
	return fmt.Sprintf("[[rule]]\ntoolName = %s\ndecision = %q\npriority = %d\n", toolNames, decision, rank)
}
