// Package codex is the harness for OpenAI's Codex CLI. It says how to start the
// CLI, and reads its event stream and its on-disk log. It starts no process. It
// reads the user's login but never writes it, and loads none of their settings.
package codex

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/adapter/internal/stream"
)

const (
	tested = "0.177.3"
	// stateFolder is where, in a home folder, the CLI keeps its login and its logs.
	stateFolder = ".codex"
)

// settings go on the command line, where they outrank the vault's own.
var settings = []string{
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

	`features.apps=false`, // these reach into the user's account, or elsewhere on the network
	`features.plugins=false`,
	`features.image_generation=false`,
	`web_search="disabled"`,
	`check_for_update_on_startup=false`,
	`analytics.enabled=false`,
	`feedback.enabled=false`,

	// The built-in provider's retries cannot be capped. With no base URL, this one goes where that one would.
	`model_provider="direct"`,
	`model_providers.direct.name="OpenAI"`,
	`model_providers.direct.requires_openai_auth=true`,
	`model_providers.direct.env_http_headers={OpenAI-Organization="OPENAI_ORGANIZATION",OpenAI-Project="OPENAI_PROJECT"}`,
	`model_providers.direct.request_max_retries=1`,
	`model_providers.direct.stream_max_retries=2`,
	`features.unbounded_connection_retries=false`,
}

type harness struct{}

// New returns the Codex CLI harness.
func New() adapter.Harness { return harness{} }

func (harness) Info() adapter.Info {
	return adapter.Info{
		Name:    "codex",
		Program: "codex",
		Install: "npm install -g @openai/codex",
		Tested:  tested,
		// An older CLI could ignore the isolating settings without a word.
		Oldest:      tested,
		Contract:    "AGENTS.md",
		Credentials: []string{"CODEX_API_KEY", "OPENAI_API_KEY"},
		Variables:   []string{"OPENAI_BASE_URL", "OPENAI_ORGANIZATION", "OPENAI_PROJECT", "CODEX_HOME"},
		Endpoints:   []string{"OPENAI_BASE_URL"},
		Transcript:  true,
		Sandbox:     true,
	}
}

func (harness) Launch(turn adapter.Turn) (adapter.Launch, error) {
	// The CLI's "ultra" is left out: it is "xhigh" with sub-agents.
	if err := setup.CheckEffort("codex", turn.Effort, "none", "minimal", "low", "medium", "high", "xhigh", "max"); err != nil {
		return adapter.Launch{}, err
	}
	if len(turn.Tools) > 0 {
		return adapter.Launch{}, stream.Faultf(adapter.Fatal, "codex chooses its tools by model, and cannot be given a list; leave out --tools")
	}
	key, secrets, err := signIn(turn)
	if err != nil {
		return adapter.Launch{}, err
	}
	sandbox := "danger-full-access" // its own cannot start inside ours
	if turn.OwnSandbox {
		sandbox = "workspace-write"
	}
	// The vault's settings, rules and hooks are the guards under test, and load only on trust.
	args := []string{"exec", "--json", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "--sandbox=" + sandbox, "--model=" + turn.Model}
	for _, setting := range slices.Concat(settings, settingsFor(turn, key == "")) {
		args = append(args, "--config="+setting)
	}
	if turn.Session != "" {
		args = append(args, "resume", turn.Session)
	}
	env := []string{"CODEX_HOME=" + filepath.Join(turn.Home, stateFolder), "GIT_CEILING_DIRECTORIES=" + turn.Home}
	if key != "" {
		env = append(env, "CODEX_API_KEY="+key)
	}
	return adapter.Launch{Args: append(args, "-"), Env: env, Stdin: turn.Prompt, Secrets: secrets}, nil
}

func settingsFor(turn adapter.Turn, subscribed bool) []string {
	list := []string{fmt.Sprintf(`projects={%q={trust_level="trusted"}}`, turn.Work)}
	if turn.Effort != "" {
		list = append(list, fmt.Sprintf("model_reasoning_effort=%q", turn.Effort))
	}
	if turn.OwnSandbox { // other trials lie in /tmp
		list = append(list, "sandbox_workspace_write.exclude_slash_tmp=true", "sandbox_workspace_write.writable_roots=[]")
	}
	if turn.Closing { // a Stop hook would send the agent back to work
		list = append(list, "features.hooks=false", "features.shell_tool=false", "features.view_image=false")
	}
	if url := strings.TrimSuffix(turn.Env["OPENAI_BASE_URL"], "/"); url != "" {
		list = append(list, fmt.Sprintf("model_providers.direct.base_url=%q", url))
		if subscribed { // the account's requests go the same way, and a proxy may not know zstd
			list = append(list, fmt.Sprintf("chatgpt_base_url=%q", strings.TrimSuffix(url, "/codex")), "features.enable_request_compression=false")
		}
	}
	return list
}
