package ab

import (
	"slices"

	"github.com/vaultgate/migrate/schemas"
)

// effectOf says what a rule did. Harm on one prompt is not made good by help on others.
func effectOf(rule schemas.RuleResult) schemas.Effect {
	_, isHarmed := harmedFixture(rule)
	switch {
	case !fullyScored(rule.Comparison):
		return schemas.NotClear
	case rule.Label == schemas.InverseDelta || isHarmed:
		return schemas.MadeWorse
	case rule.Label == schemas.Delta:
		return schemas.Helped
	case rule.Label == schemas.NoDelta:
		return schemas.NoDifference
	}
	return schemas.NotClear
}

// harmedFixture finds the first prompt on which the model clearly did worse with the rule.
func harmedFixture(rule schemas.RuleResult) (harmed schemas.ABFixture, found bool) {
	for _, fixture := range rule.Fixtures {
		if fixture.Label == schemas.InverseDelta {
			return fixture, true
		}
	}
	return schemas.ABFixture{}, false
}

// changedChecks names those that the rule clearly moved, either way. A trial can fail on another all the same.
func changedChecks(rule schemas.RuleResult) []string {
	var names []string
	for _, fixture := range rule.Fixtures {
		for _, check := range fixture.Checks {
			moved := check.Label == schemas.Delta || check.Label == schemas.InverseDelta
			if moved && !slices.Contains(names, check.Name) {
				names = append(names, check.Name)
			}
		}
	}
	return names
}
