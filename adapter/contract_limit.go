package adapter

import (
	"fmt"

	"github.com/vaultgate/migrate/internal/vault/tree"
)

// ContractCutter is a [Harness] whose CLI reads only the start of a long contract, and does not say so.
type ContractCutter interface {
	// ContractCut reports whether the CLI, as its user starts it, would cut this vault's contract.
	ContractCut(vault tree.Tree) (cut ContractCut, isCut bool)
}

// ContractCut is a contract that is longer than its CLI reads.
type ContractCut struct {
	Program, File string
	// Size and Limit are in bytes.
	Size, Limit int
	// InTrials says that the vault's own settings give the limit, so that it holds in a trial too.
	InTrials bool
	// Setting, in the vault's SettingsFile, has the CLI read the whole.
	Setting, SettingsFile string
}

// Notice tells the vault's owner what is cut, and what to set.
func (c ContractCut) Notice() string {
	cut := fmt.Sprintf("%s has %d bytes, and %s silently cuts it at %d", c.File, c.Size, c.Program, c.Limit)
	trials := " by default. Trials get the whole contract, which your own sessions may not."
	if c.InTrials {
		trials = ", as the vault's settings say. Trials do not get the whole contract either."
	}
	return fmt.Sprintf("%s%s Set %s in the vault's %s.", cut, trials, c.Setting, c.SettingsFile)
}
