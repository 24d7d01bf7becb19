package adapter

import (
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// NoteDepartures adds how the workspace's agent is not the one that a fixture, or its before-state, asks for.
// It comes after [Workspace.Survey].
func (w *Workspace) NoteDepartures(found *schemas.Departures, fixture *schemas.Fixture, before tree.Tree) {
	if fixture.Date != "" && !w.info.SetsDate {
		found.Undated = union(found.Undated, w.info.Name)
	}
	if w.enclosesSome {
		found.Enclosed = union(found.Enclosed, w.info.Name)
	}
	cutter, cutsContracts := w.Harness.(ContractCutter)
	if !cutsContracts {
		return
	}
	if cut, isCut := cutter.ContractCut(before); isCut {
		found.CutContracts = union(found.CutContracts, cut)
	}
}
