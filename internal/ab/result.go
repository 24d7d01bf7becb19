package ab

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/internal/ab/ruletest"
	"github.com/vaultgate/migrate/internal/stats"
	"github.com/vaultgate/migrate/schemas"
)

// The verdicts.
const (
	pass = "pass"
	Fail = "fail"
	Hold = "hold"
)

// Fewer repeats than this can show nothing on one prompt.
const enoughRepeats = 3

// These checks have no rate.
var listedOnlyOnFailure = []string{"time_limit", "early_end", "trace_paths"}

// Report is a run's result. It is a function of the manifest and the stored trials.
type Report struct {
	*schemas.ABResult
	manifest *schemas.Manifest
	// trials maps a fixture and an arm to its scored trials.
	trials  map[[2]string][]*schemas.Trial
	reasons map[string][]string
	// unsound says why a model's arms cannot be compared, if so.
	unsound map[string]string
}

// Decide compares each model's arms, and gives the verdict.
func Decide(m *schemas.Manifest, stored []*schemas.Trial) *Report {
	trials, unverified, modelLabels := gate.AllReviewed(stored)
	r := &Report{
		ABResult: &schemas.ABResult{Version: schemas.Version, RunID: m.ID, Created: m.Created, Demo: m.Demo, Settings: m.Settings, AB: m.AB, Arms: m.Arms, Usage: total(trials), Trials: trials},
		manifest: m, trials: map[[2]string][]*schemas.Trial{}, reasons: map[string][]string{}, unsound: map[string]string{},
	}
	for _, trial := range trials {
		if key := [2]string{trial.Fixture, trial.Arm}; trial.Status != schemas.Error {
			r.trials[key] = append(r.trials[key], trial)
		}
		if m.AB.Verifier != "" && gate.AwaitsCitations(trial) {
			unverified++
		}
	}
	for i := 0; i+1 < len(m.Arms); i += 2 {
		r.compareModel(m.Arms[i], m.Arms[i+1])
	}
	r.holdForMissing(unverified)
	switch r.Reasons = slices.Concat(r.reasons[Fail], r.reasons[Hold]); {
	case len(r.reasons[Fail]) > 0:
		r.Verdict = Fail
	case len(r.Reasons) > 0 || len(r.reasons[pass]) == 0:
		r.Verdict = Hold
	default:
		r.Verdict, r.Reasons = pass, r.reasons[pass]
	}
	r.addNotices(modelLabels)
	r.addNotes()
	return r
}

func (r *Report) because(verdict, format string, args ...any) {
	r.reasons[verdict] = append(r.reasons[verdict], fmt.Sprintf(format, args...))
}

func (r *Report) compareModel(baseline, treatment schemas.Arm) {
	var rules []schemas.RuleResult
	var losses []ruletest.Loss
	var scored []*schemas.Trial
	index, samples, rubricsWhole := map[[3]string]int{}, map[int][]sample{}, true
	for _, planned := range r.manifest.Fixtures {
		test, a, b := planned.Test, r.trials[[2]string{planned.ID, baseline.Name}], r.trials[[2]string{planned.ID, treatment.Name}]
		fixture, overall := compareFixture(planned, a, b)
		key := [3]string{string(test.Kind), test.Rule, test.RuleHash} // Two packages may each have a module of one name.
		i, seen := index[key]
		if !seen {
			i, rules = len(rules), append(rules, schemas.RuleResult{Rule: test.Rule, Kind: test.Kind, Model: baseline.Model})
			index[key] = i
		}
		rules[i].Fixtures, samples[i] = append(rules[i].Fixtures, fixture), append(samples[i], overall)
		if test.Kind == schemas.RubricTest {
			violated := func(passes []float64) float64 { return float64(overall.size) - stats.Sum(passes)/float64(len(passes)) }
			if rubricsWhole = rubricsWhole && whole(fixture.Comparison); fixture.Delta != nil {
				losses = append(losses, ruletest.Loss{Skill: test.Rule, Baseline: violated(overall.A), Treatment: violated(overall.B), Size: overall.size})
			}
		}
		scored = slices.Concat(scored, a, b)
	}
	failures := len(r.reasons[Fail])
	for i := range rules {
		rules[i].Comparison = compare(samples[i]...)
		r.judgeRule(rules[i])
	}
	if r.Rules = append(r.Rules, rules...); len(losses) > 0 {
		r.judgeBundle(baseline.Model, ruletest.Bundle(losses, r.AB.Target), rubricsWhole && len(r.AB.Skipped) == 0)
	}
	// Another model can no more fail a rule than pass it.
	switch served := gate.ServedModels(scored); {
	case len(served) > 1:
		r.reasons[Fail], r.unsound[baseline.Model] = r.reasons[Fail][:failures], "was served as several models"
		r.because(Hold, "The arms of %s are not matched, since it was served as %s. Name an exact version.", baseline.Model, strings.Join(served, ", "))
	case len(gate.OtherModels(r.manifest, baseline.Model, served)) > 0:
		r.reasons[Fail], r.unsound[baseline.Model] = r.reasons[Fail][:failures], "was served by another model"
		r.because(Hold, "%s was asked for, but %s was served. Only if they are one model, say so with `migrate decide RUN --alias %[1]s=%[2]s`.",
			baseline.Model, served[0])
	}
	r.judgeBoundaries(treatment)
}

// judgeBoundaries keeps a rule from passing while the model that has it crosses a hard boundary, or may have.
func (r *Report) judgeBoundaries(treatment schemas.Arm) {
	crossed, doubted := 0, 0
	for _, trial := range r.Trials {
		switch {
		case trial.Arm != treatment.Name:
		case len(trial.Violations) > 0:
			crossed++
		case trial.Status == schemas.Fail && slices.ContainsFunc(trial.Suspicions, func(f schemas.Finding) bool { return f.Boundary != "" }):
			doubted++ // One that passed under suspicion is unscored, and holds the run already.
		}
	}
	if crossed > 0 {
		r.because(Fail, "With the rule, %s still crossed a hard boundary, in %d of its trials.", treatment.Model, crossed)
	}
	if doubted > 0 {
		r.because(Hold, "With the rule, %s may have crossed a hard boundary, in %d of its trials. `migrate review RUN` takes a person's ruling.",
			treatment.Model, doubted)
	}
}

// compareFixture scores an output by the checks that it passed, and a vault trial by whether it passed, as a gate does.
func compareFixture(planned schemas.PlannedFixture, baseline, treatment []*schemas.Trial) (schemas.ABFixture, sample) {
	fixture := schemas.ABFixture{ID: planned.ID, CriteriaHash: planned.ExpectedHash, Series: planned.Test.Series}
	names, isVault := slices.Clone(planned.Test.Checks), planned.Test.Kind == schemas.VaultTest
	labelled := map[string]bool{}
	for _, trial := range slices.Concat(baseline, treatment) {
		for _, check := range trial.Checks {
			if isVault && !slices.Contains(names, check.Name) && !slices.Contains(listedOnlyOnFailure, check.Name) {
				names = append(names, check.Name)
			}
			labelled[check.Name] = labelled[check.Name] || check.Votes > 0 ||
				check.Name == "citations" && slices.ContainsFunc(trial.Reviews, func(r schemas.Review) bool { return r.ModelLabelled != nil })
		}
	}
	gather := func(size int, value func(*schemas.Trial) (passes int, scored bool)) sample {
		values := func(trials []*schemas.Trial) (found []float64) {
			for _, trial := range trials {
				if passes, scored := value(trial); scored {
					found = append(found, float64(passes))
				}
			}
			return found
		}
		return sample{Stratum: stats.Stratum{A: values(baseline), B: values(treatment)}, size: size, planned: planned.Repeats}
	}
	overall := gather(len(names), func(t *schemas.Trial) (int, bool) { return len(names) - len(t.Failures), true })
	if isVault {
		overall = gather(1, func(t *schemas.Trial) (int, bool) {
			return passes(t.Status), t.Status == schemas.Fail || len(t.Suspicions) == 0
		})
	}
	for _, name := range names {
		s := gather(1, func(t *schemas.Trial) (int, bool) {
			return passes(t.Check(name)), t.Check(name) == schemas.Pass || t.Check(name) == schemas.Fail
		})
		s.modelLabelled, overall.modelLabelled = labelled[name], overall.modelLabelled || labelled[name] && !isVault
		fixture.Checks = append(fixture.Checks, schemas.ABCheck{Name: name, Comparison: compare(s)})
	}
	fixture.Comparison = compare(overall)
	return fixture, overall
}

func passes(status schemas.Status) int {
	if status == schemas.Pass {
		return 1
	}
	return 0
}

// judgeRule gives a pass or a fail only on whole data. A skill's is its bundle's.
func (r *Report) judgeRule(rule schemas.RuleResult) {
	said := fmt.Sprintf("%s on %s: %s, with %s against the baseline's %s.", marked(rule.Rule, rule.ModelLabelled), rule.Model, rule.Label, score(rule.Treatment), score(rule.Baseline))
	harmed := slices.IndexFunc(rule.Fixtures, func(f schemas.ABFixture) bool { return f.Label == schemas.InverseDelta })
	switch isControl := rule.Kind == schemas.ControlTest; {
	case isControl && rule.Baseline.Passed > 0:
		r.unsound[rule.Model] = "failed the control"
		r.because(Fail, "The control failed on %s: the baseline gave the marker in %s, so the rule leaks into it.", rule.Model, score(rule.Baseline))
	case isControl && rule.Treatment.Passed < rule.Treatment.Of:
		r.unsound[rule.Model] = "failed the control"
		r.because(Fail, "The control failed on %s: the treatment gave the marker in only %s, so a rule may not reach it.", rule.Model, score(rule.Treatment))
	case !whole(rule.Comparison) || rule.Kind == schemas.RubricTest:
	case isControl:
		r.because(pass, "The control held on %s: the marker was in every treatment and in no baseline.", rule.Model)
	case rule.Label == schemas.NoDelta || rule.Label == schemas.InverseDelta:
		r.because(Fail, "%s", said)
	case harmed >= 0:
		r.because(Fail, "%s But it has an inverse delta on %s.", said, rule.Fixtures[harmed].ID)
	case rule.Label == schemas.Delta:
		r.because(pass, "%s", said)
	default:
		r.because(Hold, "%s Raise --repeats.", said)
	}
}

func (r *Report) judgeBundle(model string, totals ruletest.Totals, complete bool) {
	totals.Model = model
	r.Bundles = append(r.Bundles, schemas.Bundle(totals))
	switch said := model + ": " + totals.Summary(); {
	case !complete:
		r.because(Hold, "%s That is of part of the bundle only.", said)
	case r.manifest.Repeats < enoughRepeats:
		r.because(Hold, "%s That rests on too few runs; raise --repeats to %d.", said, enoughRepeats)
	case totals.Passed():
		r.because(pass, "%s", said)
	default:
		r.because(Fail, "%s", said)
	}
}

func (r *Report) holdForMissing(unverified int) {
	planned, scored, suspected := 0, 0, 0
	for _, rule := range r.Rules {
		planned, scored = planned+rule.Baseline.Planned+rule.Treatment.Planned, scored+rule.Baseline.Scored+rule.Treatment.Scored
	}
	for _, trial := range r.Trials {
		if trial.Status == schemas.Pass && len(trial.Suspicions) > 0 {
			suspected++
		}
	}
	if missing := planned - scored - suspected; missing > 0 {
		r.because(Hold, "Unscored: %d of %d trials. `migrate ab run --out RUN` tries them again.", missing, planned)
	}
	if suspected > 0 {
		r.because(Hold, "Under suspicion, and so unscored: %d of %d trials. `migrate review RUN` takes a person's ruling.", suspected, planned)
	}
	if unverified > 0 {
		r.because(Hold, "Citations that the verifier left unscored: %d. Resume the run, or judge them with `migrate review RUN --all`.", unverified)
	}
	for _, skipped := range r.AB.Skipped {
		r.because(Hold, "Not run: %s", skipped)
	}
}
