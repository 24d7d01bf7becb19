package opencode

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/otiai10/copy"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/adapter/internal/stream"
)

const pluginFile = "plugin.js"

var settingsFiles = []string{"opencode.json", "opencode.jsonc"}

// prepareHome lays out the CLI's settings folder. It does so anew for each turn, because the agent can write there.
func prepareHome(turn adapter.Turn) (dir string, env []string, err error) {
	config, git := filepath.Join(turn.Home, ".config"), filepath.Join(turn.Home, ".git")
	dir = filepath.Join(config, "opencode")
	if err := errors.Join(os.RemoveAll(config), os.RemoveAll(git)); err != nil {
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
		installPlugin(dir, observePlugin))
	if turn.Session == "" {
		err = errors.Join(err, copyDownloads(turn.Home))
	}
	return dir, env, err
}

// mirrorSettings has the CLI load the vault's settings from a mirror. In the vault itself
// it would add a line to opencode.json, and put a .gitignore and packages in .opencode.
func mirrorSettings(vault, mirror string) (env []string, err error) {
	folder := filepath.Join(mirror, ".opencode")
	copied, err := mirrorFolder(vault, mirror, ".opencode")
	if err != nil {
		return nil, err
	}
	if len(copied) > 1 {
		return nil, stream.Faultf(adapter.Fatal, "the vault has both opencode.json and opencode.jsonc; merge them into one")
	} else if len(copied) == 1 {
		env = append(env, "OPENCODE_CONFIG="+copied[0])
	}
	// In this folder, unlike the real one, an AGENTS.md would be loaded.
	_, err = mirrorFolder(filepath.Join(vault, ".opencode"), folder, ".gitignore", "node_modules", "package.json", "package-lock.json", "AGENTS.md")
	return append(env, "OPENCODE_CONFIG_DIR="+folder), errors.Join(err, markInstalled(folder))
}

// mirrorFolder copies a folder's settings files and links the rest, so that relative paths in them still lead somewhere.
// It reads through no link, because we are not confined as the agent is.
func mirrorFolder(from, to string, skip ...string) (copied []string, err error) {
	if err := os.MkdirAll(to, 0o700); err != nil {
		return nil, err
	}
	if info, err := os.Lstat(from); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil || !info.IsDir() {
		return nil, cmp.Or(err, fmt.Errorf("the vault's %s is not a plain folder; make it one", filepath.Base(from)))
	}
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		source, target := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		switch {
		case slices.Contains(skip, entry.Name()):
		case !slices.Contains(settingsFiles, entry.Name()):
			err = errors.Join(err, os.Symlink(source, target))
		case entry.Type().IsRegular():
			copied, err = append(copied, target), errors.Join(err, copy.Copy(source, target))
		default:
			err = errors.Join(err, fmt.Errorf("the vault's %s is not a plain file; make it one", entry.Name()))
		}
	}
	return copied, err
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
