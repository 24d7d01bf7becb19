// Package opencode is the harness for OpenCode. It says how to start the CLI, with a
// plugin that adds what the event stream lacks, and reads that stream or an export.
// It starts no process, and leaves every change to the user's login to the CLI itself.
package opencode

import (
	"cmp"
	_ "embed"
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
	// These are OpenCode's permissions. Edit covers write and apply_patch too.
	usualTools = []string{"bash", "read", "edit", "glob", "grep", "skill"}
	// These are offered only by name. A task's sub-agent may be another model.
	extraTools = []string{"task", "todowrite", "webfetch", "websearch"}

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

// New returns the OpenCode harness. It is also an [adapter.Subscriber].
func New() adapter.Harness { return harness{} }

func (harness) Launch(turn adapter.Turn) (adapter.Launch, error) {
	if turn.OwnSandbox {
		return adapter.Launch{}, stream.Faultf(adapter.Fatal, "opencode has no sandbox of its own; use a container or a spare account, and pass --sandbox off")
	}
	// Tools are taken away and none is approved, so the vault's own rules stay in force.
	denied, err := setup.Withheld("opencode", turn.Tools, usualTools, extraTools)
	if err != nil {
		return adapter.Launch{}, err
	}
	if turn.Closing {
		denied = []string{"*"}
	}
	provider, model := splitModel(turn)
	if provider == compatible && turn.Env["OPENAI_BASE_URL"] == "" {
		return adapter.Launch{}, stream.Faultf(adapter.Fatal, "%s needs a server; set OPENAI_BASE_URL, such as to http://localhost:11434/v1", turn.Model)
	}
	launch, expires, err := signIn(turn, provider)
	if err != nil {
		return adapter.Launch{}, err
	}
	servers, err := vaultconfig.Allowed(turn, listMCPServers)
	if err != nil {
		return adapter.Launch{}, err
	}
	limits := pluginOptions{Servers: vaultconfig.Names(servers), Hidden: append(allKeys(), loginVariable)}
	dir, homeEnv, err := prepareHome(turn, limits)
	if err != nil {
		return adapter.Launch{}, err
	}
	own := settings{Plugin: [1]plugin{{filepath.Join(dir, pluginFile), pluginOptions{Denied: denied, Expires: expires}}}}
	if provider == compatible {
		own.Provider = map[string]server{compatible: newServer(model, turn.Effort)}
	}
	content, err := own.variable()
	launch.Env = slices.Concat(launch.Env, quiet, homeEnv, []string{content})
	// Without --title a second model is asked for one. Without --auto the first question ends the run.
	launch.Args = []string{"run", "--format=json", "--auto", "--title=Notes", "--model=" + provider + "/" + model}
	if turn.Effort != "" {
		launch.Args = append(launch.Args, "--variant="+turn.Effort)
	}
	if turn.Session != "" {
		launch.Args = append(launch.Args, "--session="+turn.Session)
	}
	launch.Stdin = turn.Prompt
	return launch, err
}

// splitModel takes a name without a provider as any OpenAI client would.
func splitModel(turn adapter.Turn) (provider, model string) {
	if provider, model, found := strings.Cut(turn.Model, "/"); found {
		return provider, model
	}
	if turn.Env["OPENAI_BASE_URL"] != "" {
		return compatible, turn.Model
	}
	return "openai", turn.Model
}

// settings outrank the vault's own. What is false here would open or rewrite notes in the agent's name.
type settings struct {
	Snapshot  bool              `json:"snapshot"`
	LSP       bool              `json:"lsp"`
	Formatter bool              `json:"formatter"`
	Plugin    [1]plugin         `json:"plugin"`
	Provider  map[string]server `json:"provider,omitempty"`
}

func (s settings) variable() (string, error) {
	text, err := json.Marshal(s)
	return "OPENCODE_CONFIG_CONTENT=" + string(text), err
}

type plugin struct {
	path    string
	options pluginOptions
}

func (p plugin) MarshalJSON() ([]byte, error) { return json.Marshal([]any{p.path, p.options}) }

type pluginOptions struct {
	Denied []string `json:"denied,omitempty"`
	// Expires is when the login's access token does, in Unix milliseconds.
	Expires int64 `json:"expires,omitzero"`
	// Servers are the MCP servers that may start, and Hidden the variables that the agent's shell does not get.
	Servers []string `json:"servers,omitempty"`
	Hidden  []string `json:"hidden,omitempty"`
	// Provider is the one whose login to renew.
	Provider string `json:"provider,omitempty"`
}

type server struct {
	Keys   []string               `json:"env"`
	URL    string                 `json:"api"`
	Models map[string]serverModel `json:"models"`
}

type serverModel struct {
	Variants map[string]variant `json:"variants"`
}

type variant struct {
	Effort string `json:"reasoningEffort,omitempty"`
}

func newServer(model, effort string) server {
	variants := map[string]variant{cmp.Or(effort, "default"): {effort}}
	// The CLI fills in the variable, so the address needs no escaping.
	return server{Keys: []string{vendorKeys[compatible]}, URL: "${OPENAI_BASE_URL}", Models: map[string]serverModel{model: {variants}}}
}
