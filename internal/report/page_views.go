package report

import (
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

type fixtureView struct {
	schemas.FixtureResult
	// Arms has the incumbent, and then the candidate.
	Arms []armView
	// Clean means that every trial passed without a fault.
	Clean bool
	// FirstFault is the candidate's, if it has one.
	FirstFault faultLink
}

type faultLink struct{ Text, TrialID string }

type armView struct {
	Name, Model, Tally, PassK string
	Trials                    []*trialView
}

func viewFixture(r *schemas.Result, fixture gridRow) fixtureView {
	incumbent := viewArm(fixture, schemas.Incumbent, r.Incumbent.Model, fixture.Incumbent)
	candidate := viewArm(fixture, schemas.Candidate, r.Candidate.Model, fixture.Candidate)
	return fixtureView{
		FixtureResult: fixture.FixtureResult,
		Arms:          []armView{incumbent, candidate},
		Clean:         incumbent.isClean() && candidate.isClean(),
		FirstFault:    candidate.firstFault(),
	}
}

func viewArm(fixture gridRow, arm, model string, tally schemas.Tally) armView {
	view := armView{Name: arm, Model: model, Tally: tallyText(tally), PassK: passKText(tally)}
	for i, trial := range fixture.trials[arm] {
		slot := schemas.Slot{Fixture: fixture.ID, Arm: arm, Repeat: i + 1}
		view.Trials = append(view.Trials, viewTrial(slot, model, trial))
	}
	return view
}

func (a armView) isClean() bool {
	for _, trial := range a.Trials {
		if trial.Mark != passMark || len(trial.Faults) > 0 {
			return false
		}
	}
	return true
}

func (a armView) firstFault() faultLink {
	for _, trial := range a.Trials {
		if len(trial.Faults) > 0 && trial.Faults[0].Text != "" {
			return faultLink{Text: phrase.Shorten(trial.Faults[0].Text, shortestText), TrialID: trial.ID}
		}
	}
	return faultLink{}
}
