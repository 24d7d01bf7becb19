package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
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

// A markView is one trial in the grid.
type markView struct {
	mark
	TrialID, Label string
	// Clean means that the filter for failures hides it.
	Clean bool
}

// Marks gives the arm's trials as the grid shows them.
func (a armView) Marks() []markView {
	var marks []markView
	for _, trial := range a.Trials {
		view := markView{
			mark:    trial.Mark,
			TrialID: trialID(trial.Slot),
			Label:   fmt.Sprintf("%s, repeat %d: %s", a.Model, trial.Repeat, trial.Mark.Word),
			Clean:   isClean(trial.Trial),
		}
		if view.mark == passMark && !view.Clean {
			view.Tone = doc.Unsure
			view.Label += ", but " + citationsFailedReview
		}
		marks = append(marks, view)
	}
	return marks
}

// isClean is false for a trial that passed, and whose citations then failed a review.
func isClean(trial *schemas.Trial) bool {
	return markOf(trial) == passMark && !failedReview(trial)
}

func (a armView) isClean() bool {
	return !slices.ContainsFunc(a.Trials, func(view *trialView) bool { return !isClean(view.Trial) })
}

// SearchWords has once each word of what went wrong, and of the changed files' names.
func (f fixtureView) SearchWords() string {
	var texts []string
	for _, arm := range f.Arms {
		for _, view := range arm.Trials {
			texts = append(texts, searchTexts(view.Trial)...)
			if view.Detail != nil {
				texts = append(texts, view.Detail.work.paths()...)
			}
		}
	}
	words := strings.Fields(strings.Join(texts, " "))
	slices.Sort(words)
	return strings.Join(slices.Compact(words), " ")
}

func searchTexts(trial *schemas.Trial) []string {
	if trial == nil {
		return nil
	}
	var texts []string
	for _, f := range fewFaults(trial, itemsShown) {
		texts = append(texts, phrase.Shorten(f.String(), itemBytes))
	}
	for _, violation := range trial.Violations[:min(len(trial.Violations), itemsShown)] {
		texts = append(texts, violation.Deed())
	}
	return texts
}

func (a armView) firstFault() faultLink {
	for _, trial := range a.Trials {
		if len(trial.Faults) > 0 && trial.Faults[0].Text != "" {
			return faultLink{Text: phrase.Shorten(trial.Faults[0].Text, shortestText), TrialID: trial.ID}
		}
	}
	return faultLink{}
}
