package opencode

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/adapter/internal/vaultconfig"
)

// mirrorSettings has the CLI load the vault's settings from a mirror. In the vault itself
// it would add a line to opencode.json, and put a .gitignore and packages in .opencode.
func mirrorSettings(vault, mirror string) (env []string, err error) {
	folder := filepath.Join(mirror, settingsFolder)
	copied, err := mirrorFolder(vault, ".", mirror, settingsFolder)
	if err != nil {
		return nil, err
	}
	if len(copied) > 1 {
		return nil, stream.Faultf(adapter.Fatal,
			"the vault has both opencode.json and opencode.jsonc; merge them into one")
	}
	if len(copied) == 1 {
		env = append(env, "OPENCODE_CONFIG="+copied[0])
	}
	// In this folder, unlike the real one, an AGENTS.md would be loaded.
	_, err = mirrorFolder(vault, settingsFolder, folder,
		".gitignore", "node_modules", "package.json", "package-lock.json", "AGENTS.md")
	if err != nil {
		return nil, err
	}
	if err := markInstalled(folder); err != nil {
		return nil, err
	}
	return append(env, "OPENCODE_CONFIG_DIR="+folder), nil
}

// mirrorFolder copies a folder's settings files and links the rest, so that relative paths in them still
// lead somewhere. It follows no link out of the vault, because we are not confined as the agent is.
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
