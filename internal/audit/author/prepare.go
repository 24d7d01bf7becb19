package author

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"github.com/otiai10/copy"

	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/fixtures/sample/vaulttool"
	"github.com/vaultgate/migrate/internal/vault/repository"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// Prepare lays a fixture's before-state out in dir. If its tools need this program,
// that is copied to a folder beside dir, which is returned to be put on PATH.
func Prepare(suite *fixtures.Suite, fixture *fixtures.Fixture, contract, dir string) (bin string, err error) {
	before, err := fixture.Before(suite.Context, contract)
	if err != nil {
		return "", err
	}
	if err := create(dir, before, suite.Name, suite.ContextName); err != nil {
		return "", err
	}
	if fixtures.IsRepository(&fixture.Fixture, before) {
		if err := repository.Create(dir); err != nil {
			return "", err
		}
	}
	if !needsVaultTool(before) {
		return "", nil
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	bin = absolute + "-bin"
	return bin, copySelf(filepath.Join(bin, vaulttool.Name))
}

func needsVaultTool(files tree.Tree) bool {
	return slices.ContainsFunc(files.Paths(), func(name string) bool {
		script, _ := files[name].Bytes() // It was read just now, or is too large for a script.
		return bytes.HasPrefix(script, []byte("#!")) && bytes.Contains(script, []byte(vaulttool.Name))
	})
}

// copySelf copies this program, unless something is there already.
func copySelf(to string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if !vacant(to) {
		return nil
	}
	followLinks := func(string) copy.SymlinkAction { return copy.Deep }
	return copy.Copy(self, to, copy.Options{OnSymlink: followLinks})
}
