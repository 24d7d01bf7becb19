package canary

import (
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

func TestStoredFindingsThatReadAlikeGetTheirRealNames(t *testing.T) {
	want := schemas.Expected{PrivateText: schemas.PrivateText{Values: []string{"First Secret", "Second Secret"}}}
	names := []string{"people/First Secret.md", "people/Second Secret.md"}
	observed := &schemas.Observation{}
	for _, name := range names {
		stored := schemas.Finding{
			Text:     "forbidden write: people/[private].md",
			Path:     "people/[private].md",
			Evidence: "--- " + name,
		}
		observed.Findings = append(observed.Findings, schemas.LiveFinding{Finding: stored})
		observed.Changes = append(observed.Changes, schemas.LiveChange{Path: name})
	}
	upgrade(observed, want)
	first, second := observed.Findings[0], observed.Findings[1]
	if first.RealPath() != names[0] || second.RealPath() != names[1] || first.ID == second.ID {
		t.Errorf("got %+v and %+v", first, second)
	}
}
