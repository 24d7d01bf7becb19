package ab

import (
	"cmp"
	"math"
	"slices"

	"github.com/vaultgate/migrate/schemas"
)

// chosenSample is a trial of each arm on one prompt, which stand for a rule's result.
type chosenSample struct {
	fixture             string
	baseline, treatment *schemas.Trial
	// how tells the reader the way in which they were chosen.
	how string
}

// chooseSample takes what is typical of each arm, so that the pair neither flatters the rule nor wrongs it.
func (r *report) chooseSample(rule schemas.RuleResult) (chosen chosenSample, found bool) {
	lacksAnArm := func(fixture schemas.ABFixture) bool { return fixture.Delta == nil }
	fixtures := slices.DeleteFunc(slices.Clone(rule.Fixtures), lacksAnArm)
	if len(fixtures) == 0 {
		return chosenSample{}, false
	}
	distance := func(fixture schemas.ABFixture) float64 { return math.Abs(*fixture.Delta - *rule.Delta) }
	fixture := slices.MinFunc(fixtures, func(a, b schemas.ABFixture) int { return cmp.Compare(distance(a), distance(b)) })

	how := "Each sample is the middle trial of its side, with the trials ranked from worst to best."
	harmed, isHarmed := harmedFixture(rule)
	switch {
	case len(rule.Fixtures) == 1:
	case isHarmed:
		fixture = harmed
		how += " The prompt is the first on which the rule made things worse."
	default:
		how += " The prompt is the one whose result is nearest to the rule's overall result."
	}
	baseline, treatment := r.armsOf(rule.Model)
	return chosenSample{
		fixture:   fixture.ID,
		baseline:  middleTrial(r.scored[fixtureArm{fixture: fixture.ID, arm: baseline.Name}]),
		treatment: middleTrial(r.scored[fixtureArm{fixture: fixture.ID, arm: treatment.Name}]),
		how:       how,
	}, true
}

// middleTrial takes the worse of the two in the middle, if their number is even.
func middleTrial(trials []*schemas.Trial) *schemas.Trial {
	worseFirst := func(a, b *schemas.Trial) int {
		return cmp.Or(cmp.Compare(len(b.Failures), len(a.Failures)), cmp.Compare(a.Repeat, b.Repeat))
	}
	ranked := slices.DeleteFunc(slices.SortedFunc(slices.Values(trials), worseFirst), passedUnderSuspicion)
	return ranked[(len(ranked)-1)/2]
}
