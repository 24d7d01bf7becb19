package codex

import (
	"fmt"
	"math"
	"slices"

	"github.com/vaultgate/migrate/adapter/internal/vaultconfig"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// usualContractLimit is how many bytes of a contract the CLI reads by default.
const usualContractLimit = 32 << 10

// contractSetting has the CLI read the whole contract, unless the vault's own settings give a limit.
func contractSetting(original config) string {
	if original.ContractLimit != nil {
		return limitSetting(*original.ContractLimit)
	}
	return limitSetting(math.MaxInt32)
}

func limitSetting(limit int) string { return fmt.Sprint("project_doc_max_bytes=", limit) }

func (h harness) ContractCut(vault tree.Tree) (schemas.ContractCut, bool) {
	own, _ := vaultConfig(vault) // A trial reports what is wrong with it.
	cut := schemas.ContractCut{Program: h.Info().Program, Limit: usualContractLimit, SettingsFile: vaultConfigFile}
	if own.ContractLimit != nil {
		cut.Limit = *own.ContractLimit
		cut.InTrials = true
	}
	// The CLI reads only the first of these that it finds.
	for _, name := range slices.Concat(h.Info().Vault.OtherContracts, []string{h.Info().Contract}, own.OtherContracts) {
		text, err := vaultconfig.InTree(vault)(name)
		if err == nil {
			cut.File = name
			cut.Size = len(text)
			break
		}
	}
	withRoomToGrow := (cut.Size/usualContractLimit + 2) * usualContractLimit
	cut.Setting = limitSetting(withRoomToGrow)
	return cut, cut.Size > cut.Limit
}
