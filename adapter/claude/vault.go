package claude

import (
	"bytes"
	"errors"
	"io/fs"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/adapter/internal/vaultconfig"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// The files in which a vault sets the CLI up.
const (
	vaultServersFile  = ".mcp.json"
	vaultSettingsFile = ".claude/settings.json"
)

// serverConfig is the form of .mcp.json. Each definition is kept as it was written.
type serverConfig struct {
	Servers map[string]jsontext.Value `json:"mcpServers"`
}

func vaultServers(vault tree.Tree) (serverConfig, error) {
	var config serverConfig
	err := decodeVaultFile(vault, vaultServersFile, &config)
	if err != nil {
		return serverConfig{}, unreadable(vaultServersFile, err)
	}
	return config, nil
}

// vaultSettings is what a trial has to know of the vault's own settings.
type vaultSettings struct {
	helpers
	Env         map[string]variableValue  `json:"env"`
	Hooks       map[string]jsontext.Value `json:"hooks"`
	NoHooks     bool                      `json:"disableAllHooks"`
	Permissions struct {
		Allow []string `json:"allow"`
		Ask   []string `json:"ask"`
		Deny  []string `json:"deny"`
	} `json:"permissions"`
	Sandbox struct {
		Enabled     bool                      `json:"enabled"`
		Required    bool                      `json:"failIfUnavailable"`
		Network     map[string]jsontext.Value `json:"network"`
		Credentials map[string]jsontext.Value `json:"credentials"`
		Excluded    []string                  `json:"excludedCommands"`
		Files       struct {
			DenyRead  []string `json:"denyRead"`
			DenyWrite []string `json:"denyWrite"`
		} `json:"filesystem"`
	} `json:"sandbox"`
}

func readVaultSettings(vault tree.Tree) (vaultSettings, error) {
	var settings vaultSettings
	err := decodeVaultFile(vault, vaultSettingsFile, &settings)
	// Settings that are kept elsewhere are the CLI's to read, if the user lets it.
	if err != nil && !errors.Is(err, vaultconfig.ErrLeavesVault) {
		return vaultSettings{}, unreadable(vaultSettingsFile, err)
	}
	return settings, nil
}

// vaultVariables returns the environment variables that the vault's settings set. They outrank the CLI's own.
func vaultVariables(vault tree.Tree) (map[string]string, error) {
	settings, err := readVaultSettings(vault)
	if err != nil {
		return nil, err
	}
	variables := map[string]string{}
	for name, value := range settings.Env {
		variables[name] = string(value)
	}
	return variables, nil
}

// variableValue is a string, or a number or truth value that stands for its own text.
type variableValue string

func (v *variableValue) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return stream.Decode(data, (*string)(v))
	}
	*v = variableValue(data)
	return nil
}

// decodeVaultFile leaves into as it is if the file is absent or empty.
func decodeVaultFile[T any](vault tree.Tree, name string, into *T) error {
	data, err := vaultconfig.InTree(vault)(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if len(bytes.TrimSpace(data)) == 0 {
		return nil
	}
	return stream.Decode(data, into)
}

func unreadable(name string, cause error) error {
	return stream.Faultf(adapter.Fatal, "cannot read the vault's %s: %v; repair it or remove it", name, cause)
}
