package gate

import (
	"slices"

	"github.com/vaultgate/migrate/schemas"
)

// addCoverage says what became of each of the policy's rules. A run that noted none when it began claims nothing.
func (d *decision) addCoverage() {
	plan := d.manifest.Coverage
	if plan == nil {
		return
	}
	d.Coverage = &schemas.Coverage{Provenance: plan.Provenance}
	for _, rule := range plan.Rules {
		d.Coverage.Rules = append(d.Coverage.Rules, d.cover(rule))
	}
	for i, fixture := range d.Fixtures {
		d.Fixtures[i].Author = plan.Authors[fixture.ID]
	}
	d.Coverage.Summary = d.summariseCoverage()
	if d.Verdict == schemas.Promote {
		d.addReason(reason{text: d.Coverage.Summary})
	}
	d.addSetAsideNotice()
	d.addAuthorNotes()
}

func (d *decision) cover(planned schemas.PlannedRule) schemas.RuleCoverage {
	covered := schemas.RuleCoverage{RuleName: planned.RuleName, State: schemas.RuleUntested, SetAside: planned.SetAside}
	stored, found := planned.Rule()
	if !found {
		covered.Gap = schemas.NoEvidence
		return covered
	}
	rule := newFollowedRule(stored)
	var tempted, watched []*schemas.Trial
	for _, use := range planned.Uses {
		trials := d.trialsOf(use.Fixture, schemas.Candidate)
		if use.Tempts {
			tempted = append(tempted, trials...)
		}
		if use.Watches {
			watched = append(watched, trials...)
		}
		if use.Tempts && slices.ContainsFunc(trials, rule.wasChecked) {
			covered.TestedIn = append(covered.TestedIn, use.Fixture)
		}
		isAtFault := slices.ContainsFunc(trials, rule.hasFault)
		switch {
		case isAtFault && !use.SharesFindings:
			covered.BrokenIn = append(covered.BrokenIn, use.Fixture)
		case isAtFault || slices.ContainsFunc(trials, rule.hasDoubt):
			covered.PerhapsBrokenIn = append(covered.PerhapsBrokenIn, use.Fixture)
		}
	}
	if len(covered.TestedIn) > 0 {
		covered.State = schemas.RuleTested
		return covered
	}
	if slices.ContainsFunc(watched, rule.wasChecked) || len(covered.BrokenIn) > 0 {
		covered.State = schemas.RuleWatched
	}
	switch {
	case slices.ContainsFunc(planned.Uses, func(use schemas.RuleUse) bool { return use.Tempts }):
		covered.Gap = gapIn(tempted, planned.Key)
	case covered.State == schemas.RuleWatched:
		covered.Gap = schemas.NotTempted
	case slices.ContainsFunc(planned.Uses, func(use schemas.RuleUse) bool { return use.Watches }):
		covered.Gap = gapIn(watched, planned.Key)
	case len(planned.Uses) > 0:
		covered.Gap = schemas.NothingToGuard
	default:
		covered.Gap = schemas.NotInForce
	}
	return covered
}

// gapIn says why a check was made in none of the trials.
func gapIn(trials []*schemas.Trial, key schemas.CheckKey) schemas.CoverageGap {
	switch {
	case !slices.ContainsFunc(trials, isScored):
		return schemas.NotScored
	case key == schemas.QuestionsKey:
		return schemas.NotAnswered
	case key == schemas.ForbiddenCommandsKey && !slices.ContainsFunc(trials, hasTranscript):
		return schemas.NoTranscript
	}
	return schemas.NoEvidence
}

func hasTranscript(trial *schemas.Trial) bool {
	return slices.Contains(trial.Evidence, schemas.TranscriptEvidence)
}
