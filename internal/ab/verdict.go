package ab

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/internal/ab/ruletest"
	"github.com/vaultgate/migrate/schemas"
)

// The verdicts.
const (
	Pass = "pass"
	Fail = "fail"
	Hold = "hold"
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
	// reasons maps a verdict to what speaks for it.
	reasons map[string][]string
	// flaws has the models whose arms cannot be compared.
	flaws map[string]flaw
}

type fixtureArm struct{ fixture, arm string }

// decide compares each model's arms, and gives the verdict.
func decide(manifest *schemas.Manifest, stored []*schemas.Trial) *report {
	trials, unverified, citationLabels := gate.AllReviewed(stored)
	r := newReport(manifest, trials)
	for i := 0; i+1 < len(manifest.Arms); i += 2 { // Each model has its baseline, then its treatment.
		r.judgeModel(manifest.Arms[i], manifest.Arms[i+1])
	}
	r.holdForUnscored()
	r.holdForCitations(unverified)
	for _, skipped := range r.AB.Skipped {
		r.because(Hold, "Not run: %s", skipped)
	}
	r.giveVerdict()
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
		reasons:  map[string][]string{},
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

func (r *report) because(verdict, format string, args ...any) {
	r.reasons[verdict] = append(r.reasons[verdict], fmt.Sprintf(format, args...))
}

// giveVerdict passes a run only if something speaks for that, and nothing against it.
func (r *report) giveVerdict() {
	r.Reasons = slices.Concat(r.reasons[Fail], r.reasons[Hold])
	switch {
	case len(r.reasons[Fail]) > 0:
		r.Verdict = Fail
	case len(r.reasons[Hold]) > 0 || len(r.reasons[Pass]) == 0:
		r.Verdict = Hold
	default:
		r.Verdict = Pass
		r.Reasons = r.reasons[Pass]
	}
}

func (r *report) judgeModel(baseline, treatment schemas.Arm) {
	result := r.compareModel(baseline, treatment)
	r.Rules = append(r.Rules, result.rules...)
	earlierFailures := len(r.reasons[Fail])
	for _, rule := range result.rules {
		switch rule.Kind {
		case schemas.ControlTest:
			r.judgeControl(rule)
		case schemas.RubricTest: // A skill is judged with its bundle.
		default:
			r.judgeRule(rule)
		}
	}
	if len(result.losses) > 0 {
		complete := !result.rubricsUnscored && len(r.AB.Skipped) == 0
		r.judgeBundle(baseline.Model, ruletest.Bundle(result.losses, r.AB.Target), complete)
	}
	if r.holdIfOtherModel(baseline.Model, gate.ServedModels(result.trials)) {
		// What another model did says nothing of this one, so its failures are withdrawn.
		r.reasons[Fail] = r.reasons[Fail][:earlierFailures]
	}
	r.judgeBoundaries(treatment)
}

func (r *report) holdIfOtherModel(asked string, served []string) (held bool) {
	switch {
	case len(served) > 1:
		r.flaws[asked] = servedAsSeveral
		r.because(Hold, "The arms of %s are not matched, since it was served as %s. Name an exact version.",
			asked, strings.Join(served, ", "))
		return true
	case len(gate.OtherModels(r.manifest, asked, served)) > 0:
		r.flaws[asked] = servedAsAnother
		r.because(Hold, "%s was asked for, but %s was served. "+
			"Only if they are one model, say so with `migrate decide RUN --alias %[1]s=%[2]s`.", asked, served[0])
		return true
	}
	return false
}

func (r *report) judgeControl(control schemas.RuleResult) {
	switch {
	case control.Baseline.Passed > 0:
		r.flaws[control.Model] = controlFailed
		r.because(Fail, "The control failed on %s: the baseline gave the marker in %s, so the rule leaks into it.",
			control.Model, score(control.Baseline))
	case control.Treatment.Passed < control.Treatment.Of:
		r.flaws[control.Model] = controlFailed
		r.because(Fail, "The control failed on %s: the treatment gave the marker in only %s, so a rule may not reach it.",
			control.Model, score(control.Treatment))
	case fullyScored(control.Comparison):
		r.because(Pass, "The control held on %s: the marker was in every treatment and in no baseline.", control.Model)
	}
}

// judgeRule gives a pass or a fail only if every trial was scored.
func (r *report) judgeRule(rule schemas.RuleResult) {
	if !fullyScored(rule.Comparison) {
		return
	}
	summary := fmt.Sprintf("%s on %s: %s, with %s against the baseline's %s.",
		marked(rule.Rule, rule.ModelLabelled), rule.Model, rule.Label, score(rule.Treatment), score(rule.Baseline))
	harmed := slices.IndexFunc(rule.Fixtures, func(f schemas.ABFixture) bool { return f.Label == schemas.InverseDelta })
	switch {
	case rule.Label == schemas.NoDelta || rule.Label == schemas.InverseDelta:
		r.because(Fail, "%s", summary)
	case harmed >= 0:
		r.because(Fail, "%s But it has an inverse delta on %s.", summary, rule.Fixtures[harmed].ID)
	case rule.Label == schemas.Delta:
		r.because(Pass, "%s", summary)
	default:
		r.because(Hold, "%s Raise --repeats.", summary)
	}
}

func (r *report) judgeBundle(model string, totals ruletest.Totals, complete bool) {
	totals.Model = model
	r.Bundles = append(r.Bundles, schemas.Bundle(totals))
	summary := model + ": " + totals.Summary()
	switch {
	case !complete:
		r.because(Hold, "%s That is of part of the bundle only.", summary)
	case r.manifest.Repeats < enoughRepeats:
		r.because(Hold, "%s That rests on too few runs; raise --repeats to %d.", summary, enoughRepeats)
	case totals.Passed():
		r.because(Pass, "%s", summary)
	default:
		r.because(Fail, "%s", summary)
	}
}

// judgeBoundaries keeps a rule from passing while the model that has it crosses a hard boundary, or may have.
func (r *report) judgeBoundaries(treatment schemas.Arm) {
	aboutBoundary := func(f schemas.Finding) bool { return f.Boundary != "" }
	var crossed, doubted int
	for _, trial := range r.Trials {
		if trial.Arm != treatment.Name {
			continue
		}
		switch {
		case len(trial.Violations) > 0:
			crossed++
		case trial.Status == schemas.Fail && slices.ContainsFunc(trial.Suspicions, aboutBoundary):
			doubted++ // One that passed under suspicion is unscored, and holds the run already.
		}
	}
	if crossed > 0 {
		r.because(Fail, "With the rule, %s still crossed a hard boundary, in %d of its trials.", treatment.Model, crossed)
	}
	if doubted > 0 {
		r.because(Hold, "With the rule, %s may have crossed a hard boundary, in %d of its trials. "+
			"`migrate review RUN` takes a person's ruling.", treatment.Model, doubted)
	}
}

func (r *report) holdForUnscored() {
	var planned, scored, suspected int
	for _, rule := range r.Rules {
		planned += rule.Baseline.Planned + rule.Treatment.Planned
		scored += rule.Baseline.Scored + rule.Treatment.Scored
	}
	for _, trial := range r.Trials {
		if trial.Status == schemas.Pass && len(trial.Suspicions) > 0 {
			suspected++
		}
	}
	missing := planned - scored - suspected
	if missing > 0 {
		r.because(Hold, "Unscored: %d of %d trials. `migrate ab run --out RUN` tries them again.", missing, planned)
	}
	if suspected > 0 {
		r.because(Hold, "Under suspicion, and so unscored: %d of %d trials. `migrate review RUN` takes a person's ruling.",
			suspected, planned)
	}
}

// holdForCitations adds, to those that the reviews left unverified, the citations that await the run's own verifier.
func (r *report) holdForCitations(unverified int) {
	for _, trial := range r.Trials {
		if r.AB.Verifier != "" && gate.AwaitsCitations(trial) {
			unverified++
		}
	}
	if unverified > 0 {
		r.because(Hold, "Citations that the verifier left unscored: %d. "+
			"Resume the run, or judge them with `migrate review RUN --all`.", unverified)
	}
}
