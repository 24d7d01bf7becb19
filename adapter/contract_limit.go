package adapter

import (
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// ContractCutter is a [Harness] whose CLI reads only the start of a long contract, and does not say so.
type ContractCutter interface {
	// ContractCut reports whether the CLI, as its user starts it, would cut this vault's contract.
	ContractCut(vault tree.Tree) (cut schemas.ContractCut, isCut bool)
}
