package codex

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/internal/tree"
)

const (
	vaultConfigFile  = ".codex/config.toml"
	systemConfigFile = "/etc/codex/config.toml"
	// More links than this on one path are taken for a loop.
	mostLinks = 40
)

var errLeavesVault = errors.New("it is a link that leads out of the vault")

// config is the little that we need to know of a config.toml.
type config struct {
	Servers map[string]server `toml:"mcp_servers"`
	// tunesProxy says that it has settings for the proxy of the CLI's sandbox.
	tunesProxy bool
}

func parseConfig(data []byte) (config, error) {
	var parsed config
	found, err := toml.Decode(string(data), &parsed)
	if err != nil {
		return config{}, err
	}
	parsed.tunesProxy = slices.ContainsFunc(found.Keys(), func(key toml.Key) bool {
		return strings.HasPrefix(key.String(), "features.network_proxy.")
	})
	return parsed, nil
}

// vaultConfig reads the settings that a vault comes with. They are empty if it has none.
func vaultConfig(vault tree.Tree) (config, error) {
	entry, err := followLinks(vault, vaultConfigFile)
	if err != nil || entry.Kind == tree.Absent {
		return config{}, err
	}
	if entry.Kind != tree.File {
		return config{}, errors.New("it is not a plain file")
	}
	data, err := entry.Bytes()
	if err != nil {
		return config{}, err
	}
	return parseConfig(data)
}

// followLinks finds what a path leads to, since a tree does not follow links itself.
func followLinks(vault tree.Tree, name string) (tree.Entry, error) {
	reached, ahead := ".", strings.Split(name, "/")
	for links := 0; len(ahead) > 0; {
		next := path.Join(reached, ahead[0])
		entry := vault[next]
		ahead = ahead[1:]
		switch {
		case next == "..", entry.Kind == tree.Link && path.IsAbs(entry.Target):
			return tree.Entry{}, errLeavesVault
		case entry.Kind != tree.Link:
			reached = next
		case links == mostLinks:
			return tree.Entry{}, errors.New("its links go round in a loop")
		default:
			links++
			ahead = append(strings.Split(entry.Target, "/"), ahead...)
		}
	}
	return vault[reached], nil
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
		return config{}, errLeavesVault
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
	return fmt.Errorf("cannot tell which MCP servers %s names: %w; repair it or remove it", file, cause)
}
