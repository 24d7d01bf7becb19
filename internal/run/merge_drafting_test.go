package run

import (
	"testing"

	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

func TestAMergeKeepsWhatEachShardSpentOnDrafting(t *testing.T) {
	parts := []*store.Run{{Manifest: &schemas.Manifest{}}}
	for _, cost := range []float64{1, 2} {
		drafting := &schemas.Drafting{Usage: schemas.Usage{CostUSD: &cost}}
		parts = append(parts, &store.Run{Manifest: &schemas.Manifest{Drafting: drafting}})
	}
	if got := wholeManifest(parts).Drafting; got == nil || *got.CostUSD != 3 {
		t.Errorf("got %+v, want a cost of 3", got)
	}
}
