// Package codex is the harness for OpenAI's Codex CLI. It says how to start the
// CLI, and reads its event stream and its on-disk log. It starts no process. It
// reads the user's login but never writes it, and takes only the route to a model
// from their settings.
package codex

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/adapter/internal/vaultconfig"
)

const (
	tested = "0.177.3"
	oldest = "0.160.0"
	// stateFolder is where, in a home folder, the CLI keeps its login and its logs.
	stateFolder = ".codex"
	logFolder   = stateFolder + "/sessions"
)

// fixedSettings go on the command line, where they outrank the vault's own.
var fixedSettings = []string{
	`approval_policy="never"`,
	`cli_auth_credentials_store="file"`,
	`mcp_oauth_credentials_store="file"`,          // the keychain would raise a dialog on macOS
	`project_root_markers=[]`,                     // or a repository above the vault adds its instructions
	`allow_login_shell=false`,                     // a login shell resets PATH
	`features.shell_snapshot=false`,               // it is taken of a login shell
	`features.memories=false`,                     // they are made by agents that leave no log
	`mcp_optional_startup_grace_ms=0`,             // or a slow server's tools are missing from a turn's first request
	`features.skill_mcp_dependency_install=false`, // or a skill can bring an MCP server of its own

	// A list of names to leave out would replace the vault's own list.
	`shell_environment_policy.set={CODEX_API_KEY="",OPENAI_API_KEY=""}`,

	`features.image_generation=false`, // the files that it reads and writes are not reported

	`features.apps=false`, // these reach into the user's account, or elsewhere on the network
	`features.plugins=false`,
	`check_for_update_on_startup=false`,
	`analytics.enabled=false`,
	`feedback.enabled=false`,
}

var efforts = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra"}

type harness struct{ bundled *bundledCatalogue }

// New returns the Codex CLI harness.
func New() adapter.Harness { return harness{bundled: &bundledCatalogue{}} }

func (harness) Launch(turn adapter.Turn) (adapter.Launch, error) {
	if err := setup.CheckEffort("codex", turn.Effort, efforts...); err != nil {
		return adapter.Launch{}, err
	}
	if len(turn.Tools) > 0 {
		return adapter.Launch{}, stream.Faultf(adapter.Fatal,
			"codex chooses its tools by model, and cannot be given a list; leave out --tools")
	}
	key, secrets, err := signIn(turn)
	if err != nil {
		return adapter.Launch{}, err
	}
	confining, err := vaultSettings(turn)
	if err != nil {
		return adapter.Launch{}, err
	}
	args := []string{
		"exec", "--json", "--skip-git-repo-check", "--model=" + turn.Model,
		"--dangerously-bypass-hook-trust", // the vault's hooks are guards under test
		"--ignore-user-config",            // only the agent could have written any
	}
	if !turn.OwnSandbox && !leavesSandboxToVault(turn) {
		args = append(args, "--sandbox=danger-full-access") // its own cannot start inside ours
	}
	subscribed := key == ""
	settings := slices.Concat(fixedSettings, confining, turnSettings(turn), providerSettings(turn, subscribed))
	args = append(args, configFlags(settings)...)
	if turn.Session != "" {
		args = append(args, "resume", turn.Session)
	}
	args = append(args, "-") // The prompt is on stdin.
	env := []string{"CODEX_HOME=" + filepath.Join(turn.Home, stateFolder)}
	if key != "" {
		env = append(env, "CODEX_API_KEY="+key)
	}
	return adapter.Launch{Args: args, Env: env, Stdin: turn.Prompt, Secrets: secrets}, nil
}

func configFlags(list []string) []string {
	var flags []string
	for _, setting := range list {
		flags = append(flags, "--config="+setting)
	}
	return flags
}

// vaultSettings load the vault's own settings, and keep them from widening the turn's reach.
func vaultSettings(turn adapter.Turn) ([]string, error) {
	original, err := vaultConfig(turn.Before)
	if err != nil {
		return nil, stream.Faultf(adapter.Fatal, "%v", unusableConfig("the vault's "+vaultConfigFile, err))
	}
	work, err := workConfig(turn)
	hooks, hooksErr := hooksIn(vaultconfig.OnDisk(turn.Work))
	trust := "trusted" // The vault's settings, rules and hooks load only on trust.
	switch {
	case turn.Closing && (err != nil || hooksErr != nil): // An agent that broke them must not earn a new trial by it.
		trust = "untrusted"
	case err == nil: // The CLI reports hooks that it cannot read.
	case turn.Number > 1:
		return nil, unusableConfig("the agent's "+vaultConfigFile, err)
	default:
		return nil, stream.Faultf(adapter.Fatal, "%v", unusableConfig("the vault's "+vaultConfigFile, err))
	}
	project := table{"trust_level": quote(trust)}
	list := []string{
		"projects=" + table{turn.Work: project.String()}.String(),
		contractSetting(original),
		// Without its own sandbox, the CLI would search the live web in place of its usual cache.
		"web_search=" + quote(cmp.Or(original.WebSearch, "cached")),
	}
	servers, err := serverSettings(turn, original, work)
	if err != nil {
		return nil, err
	}
	sandbox, err := confinement(turn, original, work)
	if err != nil {
		return nil, err
	}
	hookSettings := watchHooks
	if turn.Closing {
		hookSettings = closingSettings
	}
	hooking, err := hookSettings(turn, hooks)
	return slices.Concat(list, servers, sandbox, hooking), err
}

// confinement takes the vault's rules as the trial began, so that the agent cannot loosen them.
func confinement(turn adapter.Turn, original, work config) ([]string, error) {
	if leavesSandboxToVault(turn) {
		return nil, nil
	}
	own, err := limitsOf(original, turn.Before)
	switch {
	case err != nil:
		return nil, err
	case !turn.OwnSandbox && own != nil && original.hasRules():
		return nil, needsOwnSandbox()
	case !turn.OwnSandbox:
		return nil, nil
	}
	if err := checkProxy(turn, work); err != nil {
		return nil, err
	}
	return sandboxSettings(turn, own)
}

func turnSettings(turn adapter.Turn) []string {
	if turn.Effort == "" {
		return nil
	}
	return []string{fmt.Sprintf("model_reasoning_effort=%q", turn.Effort)}
}
