package opencode

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json"
)

// settings outrank the vault's own. What is false here would open or rewrite notes in the agent's name.
type settings struct {
	Snapshot  bool              `json:"snapshot"`
	LSP       bool              `json:"lsp"`
	Formatter bool              `json:"formatter"`
	Plugin    []plugin          `json:"plugin"`
	Provider  map[string]server `json:"provider,omitempty"`
}

func settingsWithPlugin(path string, options pluginOptions) settings {
	return settings{Plugin: []plugin{{path: path, options: options}}}
}

// variable gives the settings as an entry of the environment.
func (s settings) variable() (string, error) {
	text, err := json.Marshal(s)
	return "OPENCODE_CONFIG_CONTENT=" + string(text), err
}

type plugin struct {
	path    string
	options pluginOptions
}

// MarshalJSON writes the pair that the CLI expects.
func (p plugin) MarshalJSON() ([]byte, error) {
	path, err := json.Marshal(p.path)
	if err != nil {
		return nil, err
	}
	options, err := json.Marshal(p.options)
	return fmt.Appendf(nil, "[%s,%s]", path, options), err
}

// pluginOptions are what our scripts are told. Each reads only its own.
type pluginOptions struct {
	// Denied are the tools that observe.js takes away.
	Denied []string `json:"denied,omitempty"`
	// Closing has observe.js refuse every call.
	Closing bool `json:"closing,omitzero"`
	// Date is the day that observe.js tells the agent it is.
	Date string `json:"date,omitempty"`
	// Expires tells observe.js when the login's access token runs out, in Unix milliseconds.
	Expires int64 `json:"expires,omitzero"`
	// Servers are the MCP servers that confine.js lets start.
	Servers []string `json:"servers,omitempty"`
	// Hidden are the variables that confine.js keeps from the agent's shell.
	Hidden []string `json:"hidden,omitempty"`
	// Provider is the one whose login renew.js renews.
	Provider string `json:"provider,omitempty"`
}

// server defines the provider at OPENAI_BASE_URL.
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
	variants := map[string]variant{cmp.Or(effort, "default"): {Effort: effort}}
	return server{
		Keys:   []string{vendorKeys[compatible]},
		URL:    "${OPENAI_BASE_URL}", // The CLI fills in the variable, so the address needs no escaping.
		Models: map[string]serverModel{model: {Variants: variants}},
	}
}
