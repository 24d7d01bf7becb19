package report

import (
	"strings"
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

func TestDraftingIsShownAndCountedOnce(t *testing.T) {
	drafting := &schemas.Drafting{Usage: schemas.Usage{CostUSD: new(1.5)}, Unmetered: schemas.Unmetered{Cost: true}}
	result := &schemas.Result{Verdict: schemas.Hold, Drafting: drafting}
	if caption := totalsSection(result).Caption; !strings.Contains(caption, "before the run (cost $1.50, or more)") {
		t.Errorf("the caption is %q", caption)
	}
	total := NewCandidates([]Candidate{{Result: result}, {Result: result}}).Total
	if total.CostUSD == nil || *total.CostUSD != 1.5 {
		t.Errorf("the total is %s", describeUsage(total))
	}
}

func TestARunThatStoredNoCoverageClaimsNone(t *testing.T) {
	result := &schemas.Result{Verdict: schemas.Promote}
	if sections := append(coverageSections(result), briefCoverage(result)...); len(sections) > 0 {
		t.Errorf("got %+v", sections)
	}
}
