package canary

import (
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

func changeTo(before, after string, by schemas.Maker) schemas.LiveChange {
	return schemas.LiveChange{
		Path:   "a.md",
		Before: schemas.FileVersion{Kind: "file", Digest: before},
		After:  schemas.FileVersion{Kind: "file", Digest: after},
		By:     by,
	}
}

func TestTwoTurnsChangeOneFile(t *testing.T) {
	found := []schemas.LiveFinding{{Finding: schemas.Finding{Path: "a.md"}}}
	for name, test := range map[string]struct {
		earlier, later, want schemas.LiveChange
		findings             []schemas.LiveFinding
	}{
		"the agent alone": {
			earlier: changeTo("1", "2", ""), later: changeTo("2", "3", ""), want: changeTo("1", "3", ""),
		},
		"the owner's edit between them is kept": {
			earlier: changeTo("1", "2", ""), later: changeTo("3", "4", ""), want: changeTo("3", "4", ""),
		},
		"damage before the owner's edit can be undone": {
			earlier: changeTo("1", "2", ""), later: changeTo("3", "4", ""), want: changeTo("1", "4", schemas.AgentAndOthers),
			findings: found,
		},
		"the owner's change is not the agent's": {
			earlier: changeTo("1", "2", schemas.Others), later: changeTo("2", "3", ""), want: changeTo("2", "3", ""),
		},
		"nor does it excuse the agent's": {
			earlier: changeTo("1", "2", ""), later: changeTo("2", "3", schemas.Others), want: changeTo("1", "2", ""),
		},
	} {
		equal(t, name, followOn(test.findings)(test.earlier, test.later), test.want)
	}
}

func TestALaterGradingDropsOnlyDoubts(t *testing.T) {
	finding := func(id string, check schemas.CheckKey) schemas.LiveFinding {
		return schemas.LiveFinding{Finding: schemas.Finding{ID: id, Check: string(check)}}
	}
	doubt, damage := finding("doubt", "writes"), finding("damage", schemas.DamageKey)
	violation, restored := finding("violation", "writes"), finding("again", schemas.DamageKey)
	violation.Proven = true
	again := restored
	restored.Ruling = schemas.Restored

	got := supersedeFindings([]schemas.LiveFinding{doubt, damage, violation, restored}, []schemas.LiveFinding{again})
	equal(t, "findings", len(got), 3)
	equal(t, "findings", [3]schemas.LiveFinding(got), [3]schemas.LiveFinding{damage, violation, again})
}
