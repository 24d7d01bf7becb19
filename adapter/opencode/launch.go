// Package opencode is the harness for OpenCode. It says how to start the CLI, with a
// plugin that adds what the event stream lacks, and reads that stream or an export.
// It starts no process, and leaves every change to the user's login to the CLI itself.
package opencode

import (
	_ "embed"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/adapter/internal/vaultconfig"
)

const (
	tested = "1.19.5"
	// compatible is our name for the provider at OPENAI_BASE_URL.
	compatible = "compatible"
)

var (
	//go:embed observe.js
	observePlugin string
	//go:embed meter.js
	meterModule string
	//go:embed confine.js
	confinePlugin string
)

var (
	// knownTools are OpenCode's permissions. Edit covers write and apply_patch too.
	knownTools = []string{
		"bash", "read", "edit", "glob", "grep", "skill", subagentTool, "todowrite", "webfetch", "websearch",
	}

	// quiet turns off what the CLI would otherwise read, write or fetch by itself.
	quiet = []string{
		"OPENCODE_DISABLE_PROJECT_CONFIG=1", // see mirrorSettings
		"OPENCODE_DISABLE_FFF=1",            // its index opens every note
		"OPENCODE_EXPERIMENTAL_DISABLE_FILEWATCHER=1",
		"OPENCODE_DISABLE_AUTOUPDATE=1",
		"OPENCODE_DISABLE_MODELS_FETCH=1",
		"OPENCODE_DISABLE_LSP_DOWNLOAD=1",
	}
)

type harness struct{}

// New returns the OpenCode harness.
func New() adapter.Harness { return harness{} }

func (harness) Launch(turn adapter.Turn) (adapter.Launch, error) {
	if turn.OwnSandbox {
		return adapter.Launch{}, stream.Faultf(adapter.Fatal,
			"opencode has no sandbox of its own; use a container or a spare account, and pass --sandbox off")
	}
	denied, err := deniedTools(turn)
	if err != nil {
		return adapter.Launch{}, err
	}
	provider, model := splitModel(turn)
	if provider == compatible && turn.Env["OPENAI_BASE_URL"] == "" {
		return adapter.Launch{}, stream.Faultf(adapter.Fatal,
			"%s needs a server; set OPENAI_BASE_URL, such as to http://localhost:11434/v1", turn.Model)
	}
	access, err := signIn(turn, provider)
	if err != nil {
		return adapter.Launch{}, err
	}
	servers, err := vaultconfig.Allowed(turn, listMCPServers)
	if err != nil {
		return adapter.Launch{}, err
	}
	homeEnv, err := prepareHome(turn, vaultconfig.Names(servers))
	if err != nil {
		return adapter.Launch{}, err
	}
	observer := filepath.Join(configDir(turn.Home), pluginFile)
	options := pluginOptions{Denied: denied, Closing: turn.Closing, Date: turn.Date, Expires: access.expires}
	own := settingsWithPlugin(observer, options)
	if provider == compatible {
		own.Provider = map[string]server{compatible: newServer(model, turn.Effort)}
	}
	settingsVariable, err := own.variable()
	if err != nil {
		return adapter.Launch{}, err
	}
	return adapter.Launch{
		Args:    arguments(turn, provider+"/"+model),
		Stdin:   turn.Prompt,
		Env:     slices.Concat(blankOtherKeys(turn, provider), access.env, quiet, homeEnv, []string{settingsVariable}),
		Secrets: access.secrets,
	}, nil
}

// deniedTools are taken away. None is approved, so the vault's own rules stay in force.
func deniedTools(turn adapter.Turn) ([]string, error) {
	denied, err := setup.Withheld("opencode", turn.Tools, knownTools)
	if err != nil {
		return nil, err
	}
	if turn.NoTools {
		return []string{"*"}, nil
	}
	return denied, nil
}

func arguments(turn adapter.Turn, model string) []string {
	args := []string{
		"run",
		"--format=json",
		"--auto",        // or the first question ends the run
		"--title=Notes", // or a second model is asked for one
		"--model=" + model,
	}
	if turn.Effort != "" {
		args = append(args, "--variant="+turn.Effort)
	}
	if turn.Session != "" {
		args = append(args, "--session="+turn.Session)
	}
	return args
}

// splitModel takes a name without a provider as any OpenAI client would.
func splitModel(turn adapter.Turn) (provider, model string) {
	provider, model, hasProvider := strings.Cut(turn.Model, "/")
	// Any other provider would go to its own server, so to an arm's endpoint its name is part of the model's.
	takesEndpoint := slices.Contains([]string{"openai", "anthropic", compatible}, provider)
	if hasProvider && (takesEndpoint || !turn.OwnEndpoint) {
		return provider, model
	}
	if turn.Env["OPENAI_BASE_URL"] != "" {
		return compatible, turn.Model
	}
	return "openai", turn.Model
}
