package ab

import (
	"github.com/vaultgate/migrate/internal/ab/ruletest"
	"github.com/vaultgate/migrate/schemas"
)

// modelResult is the comparison of one model's arms, before it is judged.
type modelResult struct {
	rules []schemas.RuleResult
	// losses are those of the skills' scenarios. rubricsUnscored says that some of their trials are missing.
	losses          []ruletest.Loss
	rubricsUnscored bool
	trials          []*schemas.Trial
}

// ruleKey includes the hash, since two packages may each have a module of one name.
type ruleKey struct {
	kind       schemas.TestKind
	name, hash string
}

func (r *report) compareModel(baseline, treatment schemas.Arm) modelResult {
	var result modelResult
	ruleIndex := map[ruleKey]int{}
	tallies := map[int][]tally{}
	for _, planned := range r.manifest.Fixtures {
		trials := fixtureTrials{
			planned:   planned,
			baseline:  r.scored[fixtureArm{fixture: planned.ID, arm: baseline.Name}],
			treatment: r.scored[fixtureArm{fixture: planned.ID, arm: treatment.Name}],
		}
		result.trials = append(result.trials, trials.all()...)
		fixture, overall := trials.compare()

		test := planned.Test
		key := ruleKey{kind: test.Kind, name: test.Rule, hash: test.RuleHash}
		if _, seen := ruleIndex[key]; !seen {
			ruleIndex[key] = len(result.rules)
			result.rules = append(result.rules, schemas.RuleResult{Rule: test.Rule, Kind: test.Kind, Model: baseline.Model})
		}
		i := ruleIndex[key]
		result.rules[i].Fixtures = append(result.rules[i].Fixtures, fixture)
		tallies[i] = append(tallies[i], overall)

		if test.Kind == schemas.RubricTest {
			result.rubricsUnscored = result.rubricsUnscored || !fullyScored(fixture.Comparison)
			if fixture.Delta != nil {
				result.losses = append(result.losses, overall.loss(test.Rule))
			}
		}
	}
	for i := range result.rules {
		result.rules[i].Comparison = compare(tallies[i]...)
	}
	return result
}
