// Package author writes the folders that people edit: drafts, exports, upgrades,
// contexts and work copies. It never overwrites a file or writes to its inputs.
package author

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// create writes files to a new or empty folder that is in none of the inputs.
func create(dir string, files tree.Tree, inputs ...string) error {
	dir = filepath.Clean(dir) // as the files' own paths will be
	for _, input := range inputs {
		if tree.Holds(input, dir) {
			return fmt.Errorf("%s is inside %s, which is never written to; name a folder elsewhere", dir, input)
		}
	}
	if !vacant(dir) {
		return fmt.Errorf("%s is in use, and nothing is overwritten; name a new or empty folder", dir)
	}
	return files.Write(dir)
}

// vacant reports whether there is nothing at a path, or an empty folder.
func vacant(name string) bool {
	if _, err := os.Lstat(name); errors.Is(err, fs.ErrNotExist) {
		return true
	}
	items, err := os.ReadDir(name)
	return err == nil && len(items) == 0
}

// PutUnder adds files to a tree, under a folder.
func PutUnder(into tree.Tree, folder string, files tree.Tree) {
	into[folder] = tree.Entry{Kind: tree.Folder}
	for name, entry := range files {
		into[path.Join(folder, name)] = entry
	}
}

// starter gives the embedded suite and its context as files.
func starter() (suite, context tree.Tree, err error) {
	embedded, err := fixtures.LoadSuite(fixtures.Sources{}, harnesses.Files())
	if err != nil {
		return nil, nil, err
	}
	suite = tree.Tree{}
	for _, fixture := range embedded.Fixtures {
		files, err := fixture.Files()
		if err != nil {
			return nil, nil, err
		}
		PutUnder(suite, fixture.ID, files)
	}
	return suite, embedded.WholeContext(), nil
}

// The usual names of a suite and its context.
const (
	SuiteFolder   = "fixtures"
	ContextFolder = "context"
)

// Export writes the embedded suite and its context side by side in dir.
func Export(dir string) error {
	suite, context, err := starter()
	if err != nil {
		return err
	}
	files := tree.Tree{}
	PutUnder(files, SuiteFolder, suite)
	PutUnder(files, ContextFolder, context)
	return create(dir, files)
}
