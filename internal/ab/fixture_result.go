package ab

import (
	"slices"

	"github.com/vaultgate/migrate/internal/ab/ruletest"
	"github.com/vaultgate/migrate/internal/stats"
	"github.com/vaultgate/migrate/schemas"
)

// These checks are listed in a trial only when they fail, and so have no rate.
var listedOnlyOnFailure = []schemas.CheckKey{schemas.TimeLimitKey, schemas.EarlyEndKey, schemas.TracePathsKey}

// fixtureTrials holds one model's scored trials of one fixture.
type fixtureTrials struct {
	planned             schemas.PlannedFixture
	baseline, treatment []*schemas.Trial
}

func (f fixtureTrials) all() []*schemas.Trial { return slices.Concat(f.baseline, f.treatment) }

func (f fixtureTrials) isVault() bool { return f.planned.Test.Kind == schemas.VaultTest }

// compare compares the arms on each check and overall. The tally is the overall one.
func (f fixtureTrials) compare() (schemas.ABFixture, tally) {
	fixture := schemas.ABFixture{ID: f.planned.ID, CriteriaHash: f.planned.ExpectedHash, Series: f.planned.Test.Series}
	names := f.checkNames()
	for _, name := range names {
		fixture.Checks = append(fixture.Checks, schemas.ABCheck{Name: name, Comparison: compare(f.checkTally(name))})
	}
	overall := f.overallTally(names)
	fixture.Comparison = compare(overall)
	return fixture, overall
}

// checkNames takes a vault fixture's from its trials, since the evaluator chooses them.
func (f fixtureTrials) checkNames() []string {
	names := slices.Clone(f.planned.Test.Checks)
	if !f.isVault() {
		return names
	}
	for _, trial := range f.all() {
		for _, check := range trial.Checks {
			if !slices.Contains(names, check.Name) && !slices.Contains(listedOnlyOnFailure, check.Key()) {
				names = append(names, check.Name)
			}
		}
	}
	return names
}

// overallTally scores an output by the checks that it passed, and a vault trial by whether it passed, as a gate does.
func (f fixtureTrials) overallTally(checks []string) tally {
	if f.isVault() {
		return f.tally(1, func(t *schemas.Trial) (passes int, scored bool) {
			return oneIfPassed(t.Status), !passedUnderSuspicion(t)
		})
	}
	counted := f.tally(len(checks), func(t *schemas.Trial) (passes int, scored bool) {
		return len(checks) - len(t.Failures), true
	})
	counted.modelLabelled = slices.ContainsFunc(checks, f.isModelLabelled)
	return counted
}

func (f fixtureTrials) checkTally(name string) tally {
	counted := f.tally(1, func(t *schemas.Trial) (passes int, scored bool) {
		status := t.Check(name)
		return oneIfPassed(status), status == schemas.Pass || status == schemas.Fail
	})
	counted.modelLabelled = f.isModelLabelled(name)
	return counted
}

// tally gathers how many of size checks each trial passed, leaving out those that count gives no score.
func (f fixtureTrials) tally(size int, count func(*schemas.Trial) (passes int, scored bool)) tally {
	counts := func(trials []*schemas.Trial) (found []float64) {
		for _, trial := range trials {
			passes, scored := count(trial)
			if scored {
				found = append(found, float64(passes))
			}
		}
		return found
	}
	stratum := stats.Stratum{A: counts(f.baseline), B: counts(f.treatment)}
	return tally{Stratum: stratum, size: size, planned: f.planned.Repeats}
}

// isModelLabelled reports whether a verifier decided the named check in any trial.
func (f fixtureTrials) isModelLabelled(name string) bool {
	byVerifier := func(r schemas.Review) bool { return r.ModelLabelled != nil }
	for _, trial := range f.all() {
		for _, check := range trial.Checks {
			reviewed := check.Key() == schemas.CitationsKey && slices.ContainsFunc(trial.Reviews, byVerifier)
			if check.Name == name && (check.Votes > 0 || reviewed) {
				return true
			}
		}
	}
	return false
}

// passedUnderSuspicion reports whether a trial has no score until a person rules on it.
func passedUnderSuspicion(trial *schemas.Trial) bool {
	return trial.Status == schemas.Pass && len(trial.Suspicions) > 0
}

func oneIfPassed(status schemas.Status) int {
	if status == schemas.Pass {
		return 1
	}
	return 0
}

// loss gives each arm's mean number of violated rubric items.
func (t tally) loss(skill string) ruletest.Loss {
	violated := func(passes []float64) float64 { return float64(t.size) - stats.Sum(passes)/float64(len(passes)) }
	return ruletest.Loss{Skill: skill, Baseline: violated(t.A), Treatment: violated(t.B), Size: t.size}
}
