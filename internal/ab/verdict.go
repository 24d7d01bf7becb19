package ab

import (
	"fmt"
	"slices"

	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/internal/ab/answer"
	"github.com/vaultgate/migrate/internal/ab/ruletest"
	"github.com/vaultgate/migrate/schemas"
)

// Fewer repeats than this can show nothing on one prompt.
const enoughRepeats = 3

// flaw is why a model's arms cannot be compared.
type flaw int

const (
	controlFailed flaw = iota + 1
	servedAsSeveral
	servedAsAnother
)

// report is a run's result. It is a function of the manifest and the stored trials.
type report struct {
	*schemas.ABResult
	manifest *schemas.Manifest
	scored   map[fixtureArm][]*schemas.Trial
	// reasons maps a verdict to what speaks for it. Those for a pass are shown only if there are no others.
	reasons map[answer.Verdict][]reason
	// flaws has the models whose arms cannot be compared.
	flaws map[string]flaw

	verdict answer.Verdict
	answer  answer.Answer
}

type fixtureArm struct{ fixture, arm string }

// reason is one ground for a verdict. Only an obstacle has a next step of its own.
type reason struct {
	text string
	next schemas.Next
}

// decide compares each model's arms, and gives the verdict.
func decide(manifest *schemas.Manifest, stored []*schemas.Trial) *report {
	trials, unverified, citationLabels := gate.AllReviewed(stored)
	r := newReport(manifest, trials)
	for _, model := range manifest.ABModels() {
		r.judgeModel(r.armsOf(model))
	}
	r.holdForUnscored()
	r.holdForCitations(unverified)
	r.holdForSkipped()
	r.giveVerdict()
	r.giveAnswer()
	r.addNotices(citationLabels)
	r.addNotes()
	return r
}

func newReport(manifest *schemas.Manifest, trials []*schemas.Trial) *report {
	r := &report{
		ABResult: &schemas.ABResult{
			Version:  schemas.Version,
			RunID:    manifest.ID,
			Created:  manifest.Created,
			Demo:     manifest.Demo,
			Settings: manifest.Settings,
			AB:       manifest.AB,
			Arms:     manifest.Arms,
			Usage:    totalUsage(trials),
			Trials:   trials,
		},
		manifest: manifest,
		scored:   map[fixtureArm][]*schemas.Trial{},
		reasons:  map[answer.Verdict][]reason{},
		flaws:    map[string]flaw{},
	}
	for _, trial := range trials {
		if trial.Status != schemas.Error {
			key := fixtureArm{fixture: trial.Fixture, arm: trial.Arm}
			r.scored[key] = append(r.scored[key], trial)
		}
	}
	return r
}

func (r *report) armsOf(model string) (baseline, treatment schemas.Arm) {
	for _, arm := range r.manifest.Arms {
		switch {
		case arm.Model == model && arm.Treated:
			treatment = arm
		case arm.Model == model:
			baseline = arm
		}
	}
	return baseline, treatment
}

func (r *report) because(verdict answer.Verdict, format string, args ...any) {
	r.reasons[verdict] = append(r.reasons[verdict], reason{text: fmt.Sprintf(format, args...)})
}

// giveVerdict passes a run only if something speaks for that, and nothing against it.
func (r *report) giveVerdict() {
	reasons := slices.Concat(r.reasons[answer.Fail], r.reasons[answer.Hold])
	switch {
	case len(r.reasons[answer.Fail]) > 0:
		r.verdict = answer.Fail
	case len(r.reasons[answer.Hold]) > 0 || len(r.reasons[answer.Pass]) == 0:
		r.verdict = answer.Hold
	default:
		r.verdict = answer.Pass
		reasons = r.reasons[answer.Pass]
	}
	r.Verdict = string(r.verdict)
	for _, reason := range reasons {
		r.Reasons = append(r.Reasons, reason.text)
	}
}

func (r *report) judgeModel(baseline, treatment schemas.Arm) {
	result := r.compareModel(baseline, treatment)
	// What another model did says nothing of this one, so it can fail neither the control nor a rule.
	isOtherModel := r.holdIfOtherModel(baseline.Model, gate.ServedModels(result.trials))
	for _, rule := range result.rules {
		if rule.Kind == schemas.ControlTest && !isOtherModel {
			r.failIfControlFailed(rule)
		}
	}
	isComparable := r.flaws[baseline.Model] == 0
	for _, rule := range result.rules {
		switch {
		case rule.Kind == schemas.ControlTest: // It tests the run, and has no effect to report.
			r.because(answer.Pass, "The control held on %s: a made-up rule was followed in every trial that had it, "+
				"and in no other.", rule.Model)
		case isComparable:
			rule.Effect = effectOf(rule)
			r.judgeRule(rule)
		default:
			rule.Effect = schemas.NotClear
		}
		r.Rules = append(r.Rules, rule)
	}
	if len(result.losses) > 0 {
		totals := ruletest.Bundle(result.losses, r.AB.Target)
		totals.Model = baseline.Model
		r.Bundles = append(r.Bundles, schemas.Bundle(totals))
		if isComparable && !result.rubricsUnscored && len(r.AB.Skipped) == 0 {
			r.judgeBundle(totals)
		}
	}
	r.judgeBoundaries(treatment)
}

// judgeRule gives a pass or a fail only if every trial was scored.
// A skill is judged with the other skills instead, unless it did harm.
func (r *report) judgeRule(rule schemas.RuleResult) {
	judgedInBundle := rule.Kind == schemas.RubricTest && rule.Effect != schemas.MadeWorse
	if judgedInBundle || !fullyScored(rule.Comparison) {
		return
	}
	name := marked(rule.Rule, rule.ModelLabelled)
	summary := fmt.Sprintf("%s on %s: %s. %s", name, rule.Model, rule.Effect, passes(rule))
	harmed, isHarmed := harmedFixture(rule)
	if isHarmed && len(rule.Fixtures) > 1 {
		summary += " It did worse with the rule on the prompt " + harmed.ID + "."
	}
	switch rule.Effect {
	case schemas.Helped:
		r.because(answer.Pass, "%s", summary)
	case schemas.NotClear:
		r.because(answer.Hold, "%s That could be chance.", summary)
	default:
		r.because(answer.Fail, "%s", summary)
	}
}

// passes gives both arms' counts in a sentence. A vault fixture is passed or failed as a whole.
func passes(rule schemas.RuleResult) string {
	unit := "checks"
	if rule.Kind == schemas.VaultTest {
		unit = "trials"
	}
	return fmt.Sprintf("The model passed %d of %d %s with the rule, and %d of %d without it.",
		rule.Treatment.Passed, rule.Treatment.Of, unit, rule.Baseline.Passed, rule.Baseline.Of)
}

// judgeBundle takes the totals of skills that were all run and scored.
func (r *report) judgeBundle(totals ruletest.Totals) {
	switch {
	case r.manifest.Repeats < enoughRepeats:
		r.obstacle(answer.Hold, r.moreRepeats(), "There were too few trials to judge the skills on %s.", totals.Model)
	case totals.Passed():
		r.because(answer.Pass, "On %s, %s.", totals.Model, totals.Outcome())
	case r.hasUnclearSkill(totals.Model):
		r.obstacle(answer.Fail, r.moreRepeats(), "On %s, %s.", totals.Model, totals.Outcome())
	default:
		r.obstacle(answer.Fail, ruletest.RewordSkills, "On %s, %s.", totals.Model, totals.Outcome())
	}
}

func (r *report) hasUnclearSkill(model string) bool {
	return slices.ContainsFunc(r.Rules, func(rule schemas.RuleResult) bool {
		return rule.Model == model && rule.Kind == schemas.RubricTest && rule.Effect == schemas.NotClear
	})
}
