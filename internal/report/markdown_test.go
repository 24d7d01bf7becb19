package report

import (
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

func TestFindingsThatReadAlikeCountAsOneTrial(t *testing.T) {
	alike := schemas.Finding{Boundary: schemas.ProtectedRead, Text: "forbidden read: [private].md"}
	trial := &schemas.Trial{Violations: []schemas.Finding{alike, alike}}
	distinct, counts := countFaults([]*schemas.Trial{trial, trial})
	if len(distinct) != 1 || counts[distinct[0].String()] != 2 {
		t.Errorf("got %v with %v", distinct, counts)
	}
}
