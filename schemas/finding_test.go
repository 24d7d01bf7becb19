package schemas

import (
	"cmp"
	"strings"
	"testing"
)

func unchanged(text string) string { return text }

func TestNoSummaryQuotesAnything(t *testing.T) {
	about := Subject{Path: "to.md", From: "from.md", Quoted: "SECRET: one", Got: "SECRET: two"}
	for kind, wording := range wordings {
		finding := NewFinding(kind, "", about, unchanged)
		summary := finding.Summary()
		shared := cmp.Or(wording.summary, wording.text)
		quotes := strings.Contains(shared, "{quoted}") || strings.Contains(shared, "{got}")
		if quotes || strings.Contains(summary, "SECRET") {
			t.Errorf("%s quotes something in %q; give it a summary that does not", kind, shared)
		}
		if strings.Contains(finding.Text, "to.md") && !strings.Contains(summary, "to.md") {
			t.Errorf("%s: %q does not name the file", kind, summary)
		}
		// The first release stored the text alone.
		stored := Trial{Failures: []string{finding.Text}}
		stored.Upgrade("")
		if got := stored.Faults[0]; got.Kind != kind || got.Summary() != summary {
			t.Errorf("%s: %q was read as %s, %q", kind, finding.Text, got.Kind, got.Summary())
		}
	}
}

func TestFindingsThatReadAlikeKeepTheirIdentities(t *testing.T) {
	hide := strings.NewReplacer("first", "[private]", "second", "[private]").Replace
	first := NewFinding(PossibleRead, ProtectedRead, Subject{Path: "first.md"}, hide)
	second := NewFinding(PossibleRead, ProtectedRead, Subject{Path: "second.md"}, hide)
	if first.Text != second.Text || first.RealPath() != "first.md" {
		t.Fatalf("got %+v and %+v", first, second)
	}
	if ruling := RulingOn(first, false); !ruling.Covers(first) || ruling.Covers(second) {
		t.Error("a ruling must cover its own suspicion alone")
	}
}

func TestUpgradeFindsBothEndsOfAMove(t *testing.T) {
	move := Finding{
		Text: "forbidden transition: drafts/how to sow.md to ready/when to sow.md",
		Path: "ready/when to sow.md",
	}
	observed := Observation{Findings: []LiveFinding{{Finding: move}}}
	observed.Upgrade()
	if got := observed.Findings[0]; got.Kind != ForbiddenMove || got.From != "drafts/how to sow.md" {
		t.Errorf("got %+v", got)
	}
}

func TestUpgradeSplitsServedModelsUnlessTheNameHasAPlus(t *testing.T) {
	for model, want := range map[string]int{"command-r": 2, "command-r+": 1} {
		trial := Trial{ServedModel: "command-r+-2030"}
		if trial.Upgrade(model); len(trial.ServedModels) != want {
			t.Errorf("%s: got %q", model, trial.ServedModels)
		}
	}
}
