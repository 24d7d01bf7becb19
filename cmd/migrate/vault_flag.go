package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/vaultgate/migrate/internal/vault/tree"
)

// readVault lists a folder that a flag names, and gives the absolute paths by which it is known.
func readVault(dir, flag string) (files tree.Tree, roots []string, err error) {
	info, err := os.Stat(dir)
	isFile := err == nil && !info.IsDir()
	if isFile || errors.Is(err, fs.ErrNotExist) {
		return nil, nil, fmt.Errorf("%s: no such folder; check %s", dir, flag)
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, nil, err
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return nil, nil, err
	}
	files, err = tree.Read(tree.Dir(dir))
	if errors.Is(err, fs.ErrPermission) {
		return nil, nil, fmt.Errorf("cannot read the vault %s: %w; check that you may read its folders", dir, err)
	}
	return files, slices.Compact([]string{absolute, resolved}), err
}
