// Package codex is the harness for OpenAI's Codex CLI. It says how to start the
// CLI, and reads its event stream and its on-disk log. It starts no process. It
// reads the user's login but never writes it, and loads none of their settings.
package codex

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/adapter/internal/stream"
)

const (
	tested = "0.177.3"
	oldest = "0.177.3"
	// stateFolder is where, in a home folder, the CLI keeps its login and its logs.
	stateFolder = ".codex"
	logFolder   = stateFolder + "/sessions"
)

// fixedSettings go on the command line, where they outrank the vault's own.
var fixedSettings = []string{
	`approval_policy="never"`,
	`cli_auth_credentials_store="file"`,
	`project_root_markers=[]`, // or a repository above the vault adds its instructions
	`allow_login_shell=false`, // a login shell resets PATH
	`features.shell_snapshot=false`,
	`agents.enabled=false`, // a sub-agent may be another model
	`features.multi_agent_v2=false`,
	`features.goals=false`, // a goal starts turns of its own
	`features.memories=false`,
	`features.sleep_tool=false`,
	`tools.experimental_request_user_input.enabled=false`,
	`skills.bundled.enabled=false`,
	`features.skill_mcp_dependency_install=false`, // or a skill can bring an MCP server of its own

	// A list of names to leave out would replace the vault's own list.
	`shell_environment_policy.set={CODEX_API_KEY="",OPENAI_API_KEY=""}`,

	`features.apps=false`, // these reach into the user's account, or elsewhere on the network
	`features.plugins=false`,
	`features.image_generation=false`,
	`web_search="disabled"`,
	`check_for_update_on_startup=false`,
	`analytics.enabled=false`,
	`feedback.enabled=false`,
}

// efforts leaves out the CLI's "ultra", which is "xhigh" with sub-agents.
var efforts = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

type harness struct{}

// New returns the Codex CLI harness.
func New() adapter.Harness { return harness{} }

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
	confining, err := confinement(turn)
	if err != nil {
		return adapter.Launch{}, err
	}
	args := []string{
		"exec", "--json", "--skip-git-repo-check", "--model=" + turn.Model,
		"--dangerously-bypass-hook-trust", // the vault's hooks are guards under test
		"--ignore-user-config",            // only the agent could have written any
	}
	if !turn.OwnSandbox {
		args = append(args, "--sandbox=danger-full-access") // its own cannot start inside ours
	}
	subscribed := key == ""
	settings := slices.Concat(fixedSettings, confining, turnSettings(turn), providerSettings(turn, subscribed))
	args = append(args, configFlags(settings)...)
	if turn.Session != "" {
		args = append(args, "resume", turn.Session)
	}
	args = append(args, "-") // The prompt is on stdin.
	env := []string{
		"CODEX_HOME=" + filepath.Join(turn.Home, stateFolder),
		"GIT_CEILING_DIRECTORIES=" + turn.Home,
	}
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

// confinement gives the settings that load the vault's own, and keep them from widening the turn's reach.
func confinement(turn adapter.Turn) ([]string, error) {
	trust := "trusted" // The vault's settings, rules and hooks load only on trust.
	work, err := workConfig(turn)
	switch {
	case err == nil:
	case turn.Closing: // It needs none of them, and an agent that broke them must not earn a new trial by it.
		trust = "untrusted"
	case turn.Number > 1:
		return nil, unusableConfig("the agent's "+vaultConfigFile, err)
	default:
		return nil, stream.Faultf(adapter.Fatal, "%v", unusableConfig("the vault's "+vaultConfigFile, err))
	}
	list, err := serverSettings(turn, work)
	if err != nil {
		return nil, err
	}
	project := table{"trust_level": quote(trust)}
	list = append(list, "projects="+table{turn.Work: project.String()}.String())
	if !turn.OwnSandbox {
		return list, nil
	}
	err = checkProxy(turn, work)
	if err != nil {
		return nil, err
	}
	sandbox, err := sandboxSettings(turn)
	if err != nil {
		return nil, err
	}
	return append(list, sandbox...), nil
}

func turnSettings(turn adapter.Turn) []string {
	var list []string
	if turn.Effort != "" {
		list = append(list, fmt.Sprintf("model_reasoning_effort=%q", turn.Effort))
	}
	if turn.Closing { // a Stop hook would send the agent back to work
		list = append(list, "features.hooks=false", "features.shell_tool=false", "features.view_image=false")
	}
	return list
}
