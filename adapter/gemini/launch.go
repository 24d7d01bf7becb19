// Package gemini is the harness for Gemini CLI. It says how to start the CLI, and
// reads its event stream together with its on-disk log, or either alone. It starts
// no process itself, and only ever reads the user's own login and the route in their settings.
package gemini

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
)

const (
	program = "gemini"
	tested  = "0.72.0"
)

// mention matches an @path, which the CLI would open. It has no switch against that, but honours a backslash.
var mention = lazyPattern(`(^|[^\pL\pN\\])@(\S)`)

type harness struct{ subscription subscription }

// New returns the Gemini CLI harness.
func New() adapter.Harness { return &harness{} }

func (h *harness) Launch(turn adapter.Turn) (adapter.Launch, error) {
	if turn.Model == "auto" || strings.HasPrefix(turn.Model, "auto-") {
		return adapter.Launch{}, stream.Faultf(adapter.Fatal,
			"with %q, gemini picks a model for each prompt; name one model", turn.Model)
	}
	if err := checkVault(turn); err != nil {
		return adapter.Launch{}, err
	}
	servers, err := allowedServers(turn)
	if err != nil {
		return adapter.Launch{}, err
	}
	onlyTheseServers, err := serverFlag(servers)
	if err != nil {
		return adapter.Launch{}, err
	}
	if err := configure(turn); err != nil {
		return adapter.Launch{}, err
	}
	launch := adapter.Launch{
		Args: []string{
			"--output-format=stream-json",
			"--approval-mode=yolo", // the vault's deny rules and hooks still win
			"--model=" + turn.Model,
			"--extensions=none", // in a new home folder, any would be the agent's
			onlyTheseServers,
		},
		Stdin: mention().ReplaceAllString(turn.Prompt, `$1\@$2`),
		Env:   slices.Concat(environment(turn.Home, turn.OwnSandbox), requestVariables(turn.Home), []string{shellVariable}),
	}
	if turn.OwnSandbox {
		profile, err := installProfile(turn)
		if err != nil {
			return adapter.Launch{}, err
		}
		launch.Env = append(launch.Env, "SEATBELT_PROFILE="+profile)
	}
	if turn.Session != "" {
		launch.Args = append(launch.Args, "--resume="+turn.Session)
	}
	if turn.OwnEndpoint {
		pinned, err := keepToOwnEndpoint(turn)
		if err != nil {
			return adapter.Launch{}, err
		}
		launch.Env = append(launch.Env, pinned...)
	}
	if authType(turn) != byGoogle {
		return launch, nil
	}
	token, err := h.subscription.accessToken(turn)
	if err != nil {
		return adapter.Launch{}, err
	}
	launch.Env = append(launch.Env, "GOOGLE_GENAI_USE_GCA=true", "GOOGLE_CLOUD_ACCESS_TOKEN="+token)
	launch.Secrets = []string{token}
	return launch, nil
}

// environment keeps the CLI to a home folder of ours.
func environment(home string, ownSandbox bool) []string {
	sandbox := "false"
	if ownSandbox {
		sandbox = "sandbox-exec" // where it is missing, the CLI refuses to start
	}
	return []string{
		"GEMINI_CLI_HOME=" + home,
		"GEMINI_SANDBOX=" + sandbox,
		"GEMINI_CLI_TRUST_WORKSPACE=true", // --skip-trust comes too late for the vault's settings
		"GEMINI_CLI_NO_RELAUNCH=true",     // one Node process, not two
		"GEMINI_FORCE_FILE_STORAGE=true",  // keeps it out of the user's keychain
		"NO_BROWSER=true",
	}
}
