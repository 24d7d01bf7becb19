package report

import (
	"fmt"
	"io"
	"net/url"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

type gatePage struct {
	doc.Document
	Result      *schemas.Result
	Placeholder string
	// Redacted is set on a page that has no evidence.
	Redacted bool
	Legend   []mark
	Fixtures []*fixtureView
	Totals   []string
	Plots    []plot
	Units    string
	Spending []total
	Risk     doc.Section
	About    []string
}

type fixtureView struct {
	schemas.FixtureResult
	Arms [2]armView
	// Clean means that every trial passed without a fault. Fault is the candidate's first, in the trial FaultIn.
	Clean          bool
	Fault, FaultIn string
}

type armView struct {
	Name, Tally, PassK string
	Trials             []*trialView
}

type trialView struct {
	schemas.Slot
	ID, Model string
	Mark      mark
	// Trial is nil in a slot that was not run.
	Trial  *schemas.Trial
	Facts  []string
	Faults []faultView
	Detail *detail
}

type faultView struct {
	fault
	Proof *excerpt
}

// HTML writes the result and excerpts of its evidence as one page. The page is as private as the run.
func HTML(w io.Writer, r *schemas.Result, of EvidenceOf) error {
	page := newGatePage(r)
	page.addEvidence(of)
	return doc.WritePage(w, pages(), "gate", page)
}

// HTML writes the page without any evidence.
func (s Shared) HTML(w io.Writer) error {
	page := newGatePage(s.result)
	page.Redacted = true
	return doc.WritePage(w, pages(), "gate", page)
}

func newGatePage(r *schemas.Result) *gatePage {
	page := &gatePage{
		Document: headline(r), Result: r, Placeholder: aboutPlaceholder(r.Next), Legend: marks, Plots: plots(r.Metrics), Units: units, Spending: totals(r),
		Risk: doc.Section{Heading: "Risk and evidence", Table: sideBySide(riskRows(r)), Caption: aboutRisk}, About: provenance(r),
		Totals: []string{"all", tally(r.Incumbent.Tally) + " passed", tally(r.Candidate.Tally) + " passed"},
	}
	for _, f := range grid(r) {
		view := &fixtureView{FixtureResult: f.FixtureResult, Clean: true}
		for side, counts := range []schemas.Tally{f.Incumbent, f.Candidate} {
			arm := armView{Name: arms[side], Tally: tally(counts), PassK: passK(counts)}
			for i, stored := range f.trials[arm.Name] {
				slot := schemas.Slot{Fixture: f.ID, Arm: arm.Name, Repeat: i + 1}
				trial := viewTrial(slot, stored, []string{r.Incumbent.Model, r.Candidate.Model}[side])
				arm.Trials = append(arm.Trials, trial)
				view.Clean = view.Clean && trial.Mark == passMark && len(trial.Faults) == 0
				if arm.Name == schemas.Candidate && view.Fault == "" && len(trial.Faults) > 0 {
					view.Fault, view.FaultIn = phrase.Shorten(trial.Faults[0].Text, shortestText), trial.ID
				}
			}
			view.Arms[side] = arm
		}
		page.Fixtures = append(page.Fixtures, view)
	}
	return page
}

func viewTrial(slot schemas.Slot, trial *schemas.Trial, model string) *trialView {
	view := &trialView{Slot: slot, ID: fmt.Sprintf("%s.%s-%d", url.PathEscape(slot.Fixture), slot.Arm, slot.Repeat), Model: model, Mark: markOf(trial), Trial: trial}
	if trial == nil {
		return view
	}
	view.Facts = facts(trial)
	shownWith := map[string]string{}
	for _, f := range fewFaults(trial, itemsShown) {
		f.Text = phrase.Shorten(f.Text, longestText)
		if earlier, shown := shownWith[f.Evidence]; !shown {
			shownWith[f.Evidence] = f.Text
		} else if f.Evidence != "" {
			f.Evidence = "The evidence is that of: " + earlier
		}
		view.Faults = append(view.Faults, faultView{f, excerptOf(f.Evidence)})
	}
	return view
}

func (p *gatePage) addEvidence(of EvidenceOf) {
	weight := func(view *trialView) int { return map[bool]int{true: 1, false: troubleWeight}[view.Mark == passMark] }
	views, shares := map[*schemas.Trial]*trialView{}, 0
	for _, fixture := range p.Fixtures {
		for _, view := range slices.Concat(fixture.Arms[0].Trials, fixture.Arms[1].Trials) {
			if view.Trial != nil {
				views[view.Trial], shares = view, shares+weight(view)
			}
		}
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for trial, view := range views {
		group.Go(func() error {
			var proofs []*excerpt
			for _, f := range view.Faults {
				proofs = append(proofs, f.Proof)
			}
			budget := evidenceBytes / shares * weight(view)
			view.Detail = readDetail(trial, of, budget, fit(proofs, max(budget/2, proofBytes)))
			return nil
		})
	}
	_ = group.Wait() // Each trial tells of its own trouble.
	p.Risk.Table.Rows = append(p.Risk.Table.Rows, sumRow(p.Result, "paths outside the vault", func(t *schemas.Trial) int { return views[t].Detail.outsideCount })...)
}
