package drafting

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/drafting/rules"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// TakeContext picks a context from the files of the vault in vaultDir. It writes nothing.
func TakeContext(vaultDir string, vault tree.Tree) (context tree.Tree, parts fixtures.Parts, err error) {
	clis := harnesses.Files()
	context, parts, err = rules.ReadableContext(vault, clis)
	if err != nil {
		return nil, parts, fmt.Errorf("cannot read the vault %s: %w; check that you may read its files", vaultDir, err)
	}
	if fixtures.HasContract(context, clis) {
		return context, parts, refuseBlankContract(vaultDir, context)
	}
	for _, name := range slices.Sorted(maps.Keys(parts.Left)) {
		if fixtures.HasContract(tree.Tree{name: vault[name]}, clis) {
			return nil, parts, fmt.Errorf("%s has no contract that can be copied (%s: %s); "+
				"make it a plain file with no key in it", vaultDir, name, parts.Left[name])
		}
	}
	return nil, parts, fmt.Errorf("%s has no contract, so there are no rules to test; "+
		"--vault names the folder that holds AGENTS.md, CLAUDE.md or GEMINI.md", vaultDir)
}

func refuseBlankContract(vaultDir string, context tree.Tree) error {
	contract, _, err := fixtures.RuleFiles(context, harnesses.Files())
	if err != nil {
		return err
	}
	for _, name := range contract {
		data, err := context[name].Bytes()
		if err != nil || strings.TrimSpace(prose.Decode(data)) != "" {
			return err
		}
	}
	return fmt.Errorf("the contract of %s is empty, so there are no rules to test; "+
		"write yours in its AGENTS.md, CLAUDE.md or GEMINI.md", vaultDir)
}
