package opencode

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/otiai10/copy"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/setup"
)

const (
	pluginFile     = "plugin.js"
	settingsFolder = ".opencode"
)

var settingsFiles = []string{"opencode.json", "opencode.jsonc"}

// configDir is the CLI's settings folder in a trial's home.
func configDir(home string) string { return filepath.Join(home, ".config", "opencode") }

// prepareHome lays out the CLI's settings, and returns the variables that go with them.
// It starts anew for each turn, because the agent can write there.
func prepareHome(turn adapter.Turn, allowedServers []string) ([]string, error) {
	for _, name := range []string{".config", ".git", settingsFolder} {
		if err := os.RemoveAll(filepath.Join(turn.Home, name)); err != nil {
			return nil, err
		}
	}
	dir := configDir(turn.Home)
	env, err := mirrorSettings(turn.Work, filepath.Join(dir, "project"))
	if err != nil {
		return nil, err
	}
	if err := markVaultAsRoot(turn.Home, turn.Work); err != nil {
		return nil, err
	}
	if err := installObserver(dir); err != nil {
		return nil, err
	}
	if err := installLimits(dir, allowedServers, hiddenVariables(turn)); err != nil {
		return nil, err
	}
	if turn.Session == "" {
		if err := copyDownloads(turn.Home); err != nil {
			return nil, err
		}
	}
	pinned, err := ownEndpointVariables(turn)
	return slices.Concat(env, pinned), err
}

// markVaultAsRoot makes an empty repository whose work tree is the vault, without adding a file to the vault.
// The CLI looks for skills up to the root of the repository, or else of the disk, and matches permission
// rules from there. GIT_CEILING_DIRECTORIES hides that repository from the agent's own git.
func markVaultAsRoot(home, vault string) error {
	err := setup.WriteFiles(home, map[string]string{
		".git/HEAD":   "ref: refs/heads/main\n",
		".git/config": fmt.Sprintf("[core]\nrepositoryformatversion = 0\nworktree = %q\n", vault),
	})
	if err != nil {
		return err
	}
	if err := os.Mkdir(filepath.Join(home, ".git", "objects"), 0o700); err != nil {
		return err
	}
	return os.Mkdir(filepath.Join(home, ".git", "refs"), 0o700)
}

func installObserver(dir string) error {
	if err := installPlugin(dir, observePlugin); err != nil {
		return err
	}
	return setup.WriteFiles(dir, map[string]string{"meter.js": meterModule})
}

// installLimits names two plugins in the user's own settings, whose plugins the CLI loads before any other.
func installLimits(dir string, allowedServers, hidden []string) error {
	const script, routeScript = "confine.js", "route.js"
	own := settingsWithPlugin(filepath.Join(dir, script), pluginOptions{Servers: allowedServers, Hidden: hidden})
	own.Plugin = append(own.Plugin, plugin{path: filepath.Join(dir, routeScript)})
	text, err := json.Marshal(own)
	if err != nil {
		return err
	}
	return setup.WriteFiles(dir, map[string]string{
		script: confinePlugin, routeScript: routePlugin, "opencode.json": string(text),
	})
}

func installPlugin(dir, source string) error {
	if err := markInstalled(dir); err != nil {
		return err
	}
	return setup.WriteFiles(dir, map[string]string{pluginFile: source})
}

// markInstalled stops the CLI from downloading its plugin package into a settings folder.
func markInstalled(dir string) error {
	if err := os.MkdirAll(filepath.Join(dir, "node_modules"), 0o700); err != nil {
		return err
	}
	const lock = `{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}`
	return setup.WriteFiles(dir, map[string]string{"package-lock.json": lock})
}

// copyDownloads passes on what the user's CLI has fetched: a list of models newer than the built-in one, and ripgrep.
func copyDownloads(home string) error {
	for _, name := range []string{"models.json", "bin/rg"} {
		err := copy.Copy(userFile("XDG_CACHE_HOME", ".cache", name), filepath.Join(home, ".cache", "opencode", name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// userFile is where the user's own CLI keeps a file. It follows XDG on every system.
func userFile(variable, usual, name string) string {
	home, _ := os.UserHomeDir()
	return filepath.Join(cmp.Or(os.Getenv(variable), filepath.Join(home, usual)), "opencode", name)
}
