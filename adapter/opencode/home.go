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
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/adapter/internal/vaultconfig"
)

const (
	pluginFile     = "plugin.js"
	settingsFolder = ".opencode"
)

var settingsFiles = []string{"opencode.json", "opencode.jsonc"}

// prepareHome lays out the CLI's settings folder. It does so anew for each turn, because the agent can write there.
func prepareHome(turn adapter.Turn, limits pluginOptions) (dir string, env []string, err error) {
	config, git := filepath.Join(turn.Home, ".config"), filepath.Join(turn.Home, ".git")
	dir = filepath.Join(config, "opencode")
	err = errors.Join(os.RemoveAll(config), os.RemoveAll(git), os.RemoveAll(filepath.Join(turn.Home, settingsFolder)))
	if err != nil {
		return "", nil, err
	}
	if env, err = mirrorSettings(turn.Work, filepath.Join(dir, "project")); err != nil {
		return "", nil, err
	}
	// The CLI looks for skills up to the root of the repository, or else of the disk, and
	// matches permission rules from there. This empty repository makes the vault that root without adding a
	// file to it, and the ceiling hides it from the agent's own git.
	env = append(env, "GIT_CEILING_DIRECTORIES="+turn.Home)
	err = errors.Join(
		setup.WriteFiles(turn.Home, map[string]string{
			".git/HEAD":   "ref: refs/heads/main\n",
			".git/config": fmt.Sprintf("[core]\nrepositoryformatversion = 0\nworktree = %q\n", turn.Work),
		}),
		os.Mkdir(filepath.Join(git, "objects"), 0o700), os.Mkdir(filepath.Join(git, "refs"), 0o700),
		installPlugin(dir, observePlugin),
		setup.WriteFiles(dir, map[string]string{"meter.js": meterModule}),
		installLimits(dir, limits))
	if turn.Session == "" {
		err = errors.Join(err, copyDownloads(turn.Home))
	}
	return dir, env, err
}

// mirrorSettings has the CLI load the vault's settings from a mirror. In the vault itself
// it would add a line to opencode.json, and put a .gitignore and packages in .opencode.
func mirrorSettings(vault, mirror string) (env []string, err error) {
	folder := filepath.Join(mirror, settingsFolder)
	copied, err := mirrorFolder(vault, ".", mirror, settingsFolder)
	if err != nil {
		return nil, err
	}
	if len(copied) > 1 {
		return nil, stream.Faultf(adapter.Fatal, "the vault has both opencode.json and opencode.jsonc; merge them into one")
	} else if len(copied) == 1 {
		env = append(env, "OPENCODE_CONFIG="+copied[0])
	}
	// In this folder, unlike the real one, an AGENTS.md would be loaded.
	_, err = mirrorFolder(vault, settingsFolder, folder,
		".gitignore", "node_modules", "package.json", "package-lock.json", "AGENTS.md")
	return append(env, "OPENCODE_CONFIG_DIR="+folder), errors.Join(err, markInstalled(folder))
}

// mirrorFolder copies a folder's settings files and links the rest, so that relative paths in them still lead somewhere.
// It follows no link out of the vault, because we are not confined as the agent is.
func mirrorFolder(vault, folder, to string, skip ...string) (copied []string, err error) {
	err = os.MkdirAll(to, 0o700)
	if err != nil {
		return nil, err
	}
	entries, err := listFolder(vault, folder)
	if err != nil {
		return nil, fmt.Errorf("cannot read the vault's %s: %w; make it a plain folder", folder, err)
	}
	for _, entry := range entries {
		name := filepath.Join(folder, entry.Name())
		target := filepath.Join(to, entry.Name())
		switch {
		case slices.Contains(skip, entry.Name()):
		case slices.Contains(settingsFiles, entry.Name()):
			copied = append(copied, target)
			err = copySettings(vault, name, target)
		default:
			err = os.Symlink(filepath.Join(vault, name), target)
		}
		if err != nil {
			return nil, err
		}
	}
	return copied, nil
}

// listFolder gives nothing for a folder that is missing.
func listFolder(vault, folder string) ([]fs.DirEntry, error) {
	root, err := os.OpenRoot(vault)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	info, err := root.Stat(folder)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.IsDir(): // Opening a pipe would block.
		return nil, errors.New("it is not a folder")
	}
	return fs.ReadDir(root.FS(), folder)
}

func copySettings(vault, name, target string) error {
	text, err := vaultconfig.OnDisk(vault)(name)
	if err != nil {
		return fmt.Errorf("cannot read the vault's %s: %w; make it a plain file", name, err)
	}
	return os.WriteFile(target, text, 0o600)
}

// installLimits names confine.js in the user's own settings, whose plugins the CLI loads before any other.
func installLimits(dir string, limits pluginOptions) error {
	const script = "confine.js"
	text, err := json.Marshal(settings{Plugin: [1]plugin{{filepath.Join(dir, script), limits}}})
	if err != nil {
		return err
	}
	return setup.WriteFiles(dir, map[string]string{script: confinePlugin, "opencode.json": string(text)})
}

func installPlugin(dir, source string) error {
	return errors.Join(markInstalled(dir), setup.WriteFiles(dir, map[string]string{pluginFile: source}))
}

// markInstalled stops the CLI from downloading its plugin package into a settings folder.
func markInstalled(dir string) error {
	return errors.Join(os.MkdirAll(filepath.Join(dir, "node_modules"), 0o700),
		setup.WriteFiles(dir, map[string]string{"package-lock.json": `{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}`}))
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
