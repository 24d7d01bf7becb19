package codex

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/adapter/internal/vaultconfig"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

const (
	vaultConfigFile  = ".codex/config.toml"
	systemConfigFile = "/etc/codex/config.toml"
)

// config is the little that we need to know of a config.toml.
type config struct {
	Servers map[string]server `toml:"mcp_servers"`
	// ContractLimit is nil if it is not set. OtherContracts are read where there is no AGENTS.md.
	ContractLimit  *int     `toml:"project_doc_max_bytes"`
	OtherContracts []string `toml:"project_doc_fallback_filenames"`
	WebSearch      string   `toml:"web_search"`
	sandboxConfig
	// decoder reads the values whose type depends on what they hold.
	decoder *toml.MetaData
	// tunesProxy says that it has settings for the proxy of the CLI's sandbox.
	tunesProxy bool
}

func parseConfig(data []byte) (config, error) {
	var parsed config
	found, err := toml.Decode(string(data), &parsed)
	if err != nil {
		return config{}, err
	}
	parsed.decoder = &found
	parsed.tunesProxy = slices.ContainsFunc(found.Keys(), func(key toml.Key) bool {
		return strings.HasPrefix(key.String(), "features.network_proxy.")
	})
	return parsed, nil
}

// vaultConfig reads the settings that a vault comes with. They are empty if it has none.
func vaultConfig(vault tree.Tree) (config, error) {
	data, err := vaultconfig.InTree(vault)(vaultConfigFile)
	if errors.Is(err, fs.ErrNotExist) {
		return config{}, nil
	}
	if err != nil {
		return config{}, err
	}
	return parseConfig(data)
}

// workConfig reads the settings that the CLI is about to load, which the agent may have changed.
func workConfig(turn adapter.Turn) (config, error) {
	file, err := filepath.EvalSymlinks(filepath.Join(turn.Work, vaultConfigFile))
	if errors.Is(err, fs.ErrNotExist) {
		return config{}, nil
	}
	if err != nil {
		return config{}, err
	}
	work, err := filepath.EvalSymlinks(turn.Work)
	if err != nil {
		return config{}, err
	}
	name, err := filepath.Rel(work, file)
	if err != nil || !filepath.IsLocal(name) {
		return config{}, vaultconfig.ErrLeavesVault
	}
	data, err := setup.ReadFile(work, name)
	if err != nil {
		return config{}, err
	}
	return parseConfig(data)
}

// systemConfig reads the machine's settings, which the CLI loads whatever it is told.
func systemConfig() (config, error) {
	data, err := os.ReadFile(systemConfigFile)
	if errors.Is(err, fs.ErrNotExist) {
		return config{}, nil
	}
	if err != nil {
		return config{}, err
	}
	return parseConfig(data)
}

func unusableConfig(file string, cause error) error {
	return fmt.Errorf("cannot read the MCP servers and other settings in %s: %w; repair it or remove it", file, cause)
}
