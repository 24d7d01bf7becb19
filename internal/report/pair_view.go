package report

import (
	"cmp"
	"slices"

	"github.com/vaultgate/migrate/internal/report/noteview"
	"github.com/vaultgate/migrate/schemas"
)

// The notes get the room that the trials leave of pageBytes, and at least leastNoteBytes.
const (
	pageBytes      = 10_000_000
	leastNoteBytes = 1_500_000
	// trialBytes is about what a trial takes of a page besides its evidence and its notes.
	trialBytes = 3000
)

// pairsView is the part of the page that shows trials.
type pairsView struct {
	All    []*pairView
	Stored []noteview.Stored
}

// A pairView is the two models' trials of one repeat.
type pairView struct {
	Fixture *fixtureView
	Repeat  int
	// Names, Roles and Trials have the incumbent's, and then the candidate's.
	Names  [2]string
	Roles  [2]string
	Trials [2]*trialView
	// Work is nil on a page that has no evidence.
	Work *workView
}

// Pairs sets the trials side by side, and renders their notes unless the page is redacted.
func (p *gatePage) Pairs() pairsView {
	var pairs []*pairView
	for i := range p.Fixtures {
		pairs = append(pairs, p.pairsOf(&p.Fixtures[i])...)
	}
	if p.Redacted {
		return pairsView{All: pairs}
	}
	notes := &noteRoom{limit: max(leastNoteBytes, pageBytes-evidenceBytes-2*len(pairs)*trialBytes)}
	for _, pair := range mostNeededFirst(pairs) {
		pair.Work = viewWork(pair, notes)
	}
	return pairsView{All: pairs, Stored: notes.Stored}
}

// pairsOf gives an arm with fewer trials a slot that was not run.
func (p *gatePage) pairsOf(fixture *fixtureView) []*pairView {
	names := [2]string{p.Names.Incumbent, p.Names.Candidate}
	roles := [2]string{p.Roles.Incumbent, p.Roles.Candidate}
	pairs := make([]*pairView, max(len(fixture.Arms[0].Trials), len(fixture.Arms[1].Trials)))
	for i := range pairs {
		pairs[i] = &pairView{Fixture: fixture, Repeat: i + 1, Names: names, Roles: roles}
		for side, arm := range fixture.Arms {
			view := viewTrial(schemas.Slot{Fixture: fixture.ID, Arm: arm.Name, Repeat: i + 1}, arm.Model, nil)
			if i < len(arm.Trials) {
				view = arm.Trials[i]
			}
			pairs[i].Trials[side] = view
		}
	}
	return pairs
}

// mostNeededFirst gives the order in which pairs claim room: each fixture's first repeat and the pairs in which
// something went wrong, and then the rest. It goes repeat by repeat, so that no fixture takes all.
func mostNeededFirst(pairs []*pairView) []*pairView {
	var needed, rest []*pairView
	byRepeat := func(a, b *pairView) int { return cmp.Compare(a.Repeat, b.Repeat) }
	for _, pair := range slices.SortedStableFunc(slices.Values(pairs), byRepeat) {
		if pair.Repeat == 1 || pair.HasTrouble() {
			needed = append(needed, pair)
		} else {
			rest = append(rest, pair)
		}
	}
	return append(needed, rest...)
}

// HasTrouble reports whether either trial has a fault, or a gap in its evidence.
func (p *pairView) HasTrouble() bool {
	return slices.ContainsFunc(p.Trials[:], func(trial *trialView) bool {
		return len(trial.Faults) > 0 || (trial.Detail != nil && len(trial.Detail.Gaps) > 0)
	})
}
