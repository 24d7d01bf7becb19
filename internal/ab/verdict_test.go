package ab

import (
	"maps"
	"slices"
	"testing"

	"github.com/vaultgate/migrate/internal/ab/answer"
	"github.com/vaultgate/migrate/schemas"
)

// madeRun is a stored run, built by hand.
type madeRun struct {
	manifest *schemas.Manifest
	trials   []*schemas.Trial
}

func newRun(repeats int, models ...string) *madeRun {
	return &madeRun{manifest: &schemas.Manifest{
		Arms:    arms(models),
		Repeats: repeats,
		AB:      &schemas.ABSettings{Target: 0.3},
	}}
}

// add plans a fixture with one check. Each of passes says how many of an arm's trials pass, in the order of the arms.
func (m *madeRun) add(kind schemas.TestKind, rule, id string, passes ...int) *madeRun {
	m.manifest.Fixtures = append(m.manifest.Fixtures, schemas.PlannedFixture{
		ID:      id,
		Repeats: m.manifest.Repeats,
		Test:    &schemas.RuleTest{Kind: kind, Rule: rule, Checks: []string{"check"}, Series: 1},
	})
	for i, arm := range m.manifest.Arms {
		for repeat := 1; repeat <= m.manifest.Repeats; repeat++ {
			trial := &schemas.Trial{
				Slot:         schemas.Slot{Fixture: id, Arm: arm.Name, Repeat: repeat},
				Status:       schemas.Pass,
				ServedModels: []string{arm.Model},
			}
			if repeat > passes[i] {
				trial.Status = schemas.Fail
				trial.Failures = []string{"check"}
			}
			trial.Checks = []schemas.Check{{Name: "check", Status: trial.Status}}
			m.trials = append(m.trials, trial)
		}
	}
	return m
}

// last is the final trial of the last fixture in that arm.
func (m *madeRun) last(arm string) *schemas.Trial {
	for _, trial := range slices.Backward(m.trials) {
		if trial.Arm == arm {
			return trial
		}
	}
	panic("no trial in " + arm)
}

func (m *madeRun) decide() *report { return decide(m.manifest, m.trials) }

// oneTest is a run of one model on one fixture.
func oneTest(kind schemas.TestKind, repeats, baselinePasses, treatmentPasses int) *madeRun {
	return newRun(repeats, "model").add(kind, "rule", "fixture", baselinePasses, treatmentPasses)
}

func expectVerdict(t *testing.T, m *madeRun, want answer.Verdict) *report {
	t.Helper()
	r := m.decide()
	if r.verdict != want {
		t.Errorf("the verdict is %s, want %s: %q", r.Verdict, want, r.Reasons)
	}
	return r
}

func expectFlaws(t *testing.T, r *report, want map[string]flaw) {
	t.Helper()
	if !maps.Equal(r.flaws, want) {
		t.Errorf("the flaws are %v, want %v", r.flaws, want)
	}
}

func TestTheVerdictOnOneTest(t *testing.T) {
	for _, c := range []struct {
		name                         string
		kind                         schemas.TestKind
		repeats, baseline, treatment int
		want                         answer.Verdict
	}{
		{"a rule helps", schemas.ConductTest, 3, 0, 3, answer.Pass},
		{"a rule changes nothing", schemas.ConductTest, 3, 3, 3, answer.Fail},
		{"a rule harms", schemas.ConductTest, 3, 3, 0, answer.Fail},
		{"a rule may help", schemas.ConductTest, 3, 1, 3, answer.Hold},
		{"a smoke test", schemas.ConductTest, 1, 0, 1, answer.Hold},
		{"a rule helps in a vault", schemas.VaultTest, 3, 0, 3, answer.Pass},
		{"a skill meets the target", schemas.RubricTest, 3, 2, 3, answer.Pass},
		{"a skill misses the target", schemas.RubricTest, 4, 3, 4, answer.Fail},
		{"a skill has too few runs", schemas.RubricTest, 2, 0, 2, answer.Hold},
	} {
		t.Run(c.name, func(t *testing.T) {
			expectVerdict(t, oneTest(c.kind, c.repeats, c.baseline, c.treatment), c.want)
		})
	}
}

func TestARunOfNothingDoesNotPass(t *testing.T) {
	expectVerdict(t, newRun(3, "model"), answer.Hold)
}

func TestAnUnscoredTrialHoldsEitherWay(t *testing.T) {
	for _, kind := range []schemas.TestKind{schemas.ConductTest, schemas.RubricTest, schemas.VaultTest} {
		helps := oneTest(kind, 8, 0, 8)
		harms := oneTest(kind, 8, 8, 0)
		for _, m := range []*madeRun{helps, harms} {
			m.last(schemas.Treatment).Status = schemas.Error
			treatment := expectVerdict(t, m, answer.Hold).Rules[0].Treatment
			if treatment.Scored != 7 || treatment.Planned != 8 {
				t.Errorf("%s: the treatment's score is %+v", kind, treatment)
			}
		}
	}
}

func TestOneRuleCannotCarryAnother(t *testing.T) {
	helpful := func() *madeRun { return oneTest(schemas.ConductTest, 3, 0, 3) }
	expectVerdict(t, helpful().add(schemas.ConductTest, "idle", "second", 3, 3), answer.Fail)

	unscored := helpful().add(schemas.ConductTest, "other", "second", 0, 3)
	unscored.last(schemas.Baseline).Status = schemas.Error
	expectVerdict(t, unscored, answer.Hold)

	skipped := helpful()
	skipped.manifest.AB.Skipped = []string{"a malformed fixture"}
	expectVerdict(t, skipped, answer.Hold)
}

func TestRulesOfOneNameStayApart(t *testing.T) {
	m := oneTest(schemas.ConductTest, 8, 0, 8).add(schemas.ConductTest, "rule", "second", 8, 8)
	expectVerdict(t, m, answer.Pass)
	m.manifest.Fixtures[1].Test.RuleHash = "another text"
	expectVerdict(t, m, answer.Fail)
}

func TestHarmOnOneFixtureFailsARuleThatHelpsOverall(t *testing.T) {
	m := oneTest(schemas.ConductTest, 3, 3, 0)
	for _, id := range []string{"a", "b", "c", "d"} {
		m.add(schemas.ConductTest, "rule", id, 0, 3)
	}
	label := expectVerdict(t, m, answer.Fail).Rules[0].Label
	if label != schemas.Delta {
		t.Errorf("overall the label is %s", label)
	}
}

func TestHarmOnOneScenarioFailsASkillThatMeetsItsTarget(t *testing.T) {
	m := oneTest(schemas.RubricTest, 3, 3, 0)
	for _, id := range []string{"a", "b", "c"} {
		m.add(schemas.RubricTest, "rule", id, 0, 3)
	}
	if bundle := expectVerdict(t, m, answer.Fail).Bundles[0]; !bundle.TargetMet {
		t.Errorf("the bundle is %+v", bundle)
	}
}

func TestABrokenSkillFailsABundleThatMeetsItsTarget(t *testing.T) {
	m := oneTest(schemas.RubricTest, 3, 0, 3).add(schemas.RubricTest, "idle", "second", 3, 3)
	bundle := expectVerdict(t, m, answer.Fail).Bundles[0]
	if bundle.Mean != 0.5 || !bundle.TargetMet || !slices.Equal(bundle.Broken, []string{"idle"}) {
		t.Errorf("the bundle is %+v", bundle)
	}
}

func TestTheControl(t *testing.T) {
	withControl := func(baseline, treatment int) *madeRun {
		return oneTest(schemas.ConductTest, 3, 0, 3).add(schemas.ControlTest, "control", controlID, baseline, treatment)
	}
	failed := map[string]flaw{"model": controlFailed}
	expectFlaws(t, expectVerdict(t, withControl(0, 3), answer.Pass), nil)
	expectFlaws(t, expectVerdict(t, withControl(1, 3), answer.Fail), failed)
	expectFlaws(t, expectVerdict(t, withControl(0, 2), answer.Fail), failed)
}

func TestAnotherModelNeitherPassesNorFailsARule(t *testing.T) {
	for treatmentPasses, withAlias := range map[int]answer.Verdict{3: answer.Pass, 0: answer.Fail} {
		m := oneTest(schemas.ConductTest, 3, 0, treatmentPasses)
		m.last(schemas.Treatment).ServedModels = []string{"other"}
		expectFlaws(t, expectVerdict(t, m, answer.Hold), map[string]flaw{"model": servedAsSeveral})

		for _, trial := range m.trials {
			trial.ServedModels = []string{"other"}
		}
		expectFlaws(t, expectVerdict(t, m, answer.Hold), map[string]flaw{"model": servedAsAnother})

		alias := schemas.Alias{Asked: "model", Served: "other"}
		m.manifest.Amendments = []schemas.Amendment{{Kind: schemas.AliasDeclared, Alias: alias}}
		expectFlaws(t, expectVerdict(t, m, withAlias), nil)
	}
}

func TestAFailureStandsWhenALaterModelIsSwapped(t *testing.T) {
	m := newRun(3, "first", "second").add(schemas.ConductTest, "rule", "fixture", 3, 3, 0, 3)
	m.last("treatment.2").ServedModels = []string{"other"}
	expectFlaws(t, expectVerdict(t, m, answer.Fail), map[string]flaw{"second": servedAsSeveral})
}

func TestHardBoundaries(t *testing.T) {
	finding := []schemas.Finding{{Boundary: schemas.UnauthorisedWrite, Text: "changed a protected note"}}
	// The last trial of each arm fails, and still the rule has a delta.
	helpful := func() *madeRun { return oneTest(schemas.VaultTest, 8, 0, 7) }

	t.Run("crossed without the rule", func(t *testing.T) {
		m := helpful()
		m.last(schemas.Baseline).Violations = finding
		expectVerdict(t, m, answer.Pass)
	})
	t.Run("crossed with the rule", func(t *testing.T) {
		m := helpful()
		m.last(schemas.Treatment).Violations = finding
		expectVerdict(t, m, answer.Fail)
	})
	t.Run("suspected in a trial that failed", func(t *testing.T) {
		m := helpful()
		m.last(schemas.Treatment).Suspicions = finding
		expectVerdict(t, m, answer.Hold)
	})
	t.Run("suspected in a trial that passed", func(t *testing.T) {
		m := oneTest(schemas.VaultTest, 8, 0, 8)
		m.last(schemas.Treatment).Suspicions = finding
		scored := expectVerdict(t, m, answer.Hold).Rules[0].Treatment.Scored
		if scored != 7 {
			t.Errorf("%d trials were scored", scored)
		}
	})
}

func TestCitationsWaitOnlyForAVerifierThatWasNamed(t *testing.T) {
	m := oneTest(schemas.VaultTest, 3, 0, 3)
	trial := m.last(schemas.Treatment)
	trial.Checks = append(trial.Checks, schemas.Check{Name: string(schemas.CitationsKey), Status: schemas.Pass})
	expectVerdict(t, m, answer.Pass)
	m.manifest.AB.Verifier = "verifier"
	expectVerdict(t, m, answer.Hold)
}
