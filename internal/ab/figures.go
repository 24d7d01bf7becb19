package ab

import (
	"fmt"
	"slices"

	"github.com/vaultgate/migrate/internal/ab/ruletest"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// figures gives the tables behind the answer. They hold no output of the model's.
func (r *report) figures() []doc.Section {
	sections := []doc.Section{r.rulesByModel()}
	rubricsLabelled := slices.ContainsFunc(r.Rules, func(rule schemas.RuleResult) bool {
		return rule.Kind == schemas.RubricTest && rule.ModelLabelled
	})
	for _, bundle := range r.Bundles {
		section := ruletest.Totals(bundle).Section()
		section.Heading = marked(section.Heading+" on "+bundle.Model, rubricsLabelled)
		sections = append(sections, section)
	}
	for _, rule := range r.Rules {
		for _, fixture := range rule.Fixtures {
			sections = append(sections, doc.Section{
				Heading: "Checks of " + fixture.ID + " on " + rule.Model,
				Table:   checkTable(fixture),
				Caption: fmt.Sprintf("Criteria %.12s, series %d.", fixture.CriteriaHash, fixture.Series),
			})
		}
	}
	return sections
}

// rulesByModel relies on every model having the same rules, in the same order.
func (r *report) rulesByModel() doc.Section {
	models := r.manifest.ABModels()
	rules := r.testedRules()
	table := doc.Table{Heading: append([]string{"Rule"}, models...)}
	rulesPerModel := len(rules) / len(models)
	for i, rule := range rules[:rulesPerModel] {
		cells := []string{marked(rule.Rule, rule.ModelLabelled)}
		for model := range models {
			cells = append(cells, effectAndDelta(rules[model*rulesPerModel+i]))
		}
		table.Rows = append(table.Rows, doc.Row{Cells: cells})
	}
	return doc.Section{
		Heading: "The figures",
		Table:   table,
		Caption: "The baseline is the model without the rule, and the treatment is the model with it. Counts are passes. " +
			"A delta is the treatment minus the baseline, in percentage points, with its 95% interval. " +
			"Its label comes from a one-sided permutation test at 5%.",
	}
}

func effectAndDelta(rule schemas.RuleResult) string {
	if rule.Delta == nil {
		return string(rule.Effect)
	}
	return string(rule.Effect) + ", " + delta(rule.Comparison)
}

// checkTable marks the heading if every check is model-labelled, and otherwise each row that is.
func checkTable(fixture schemas.ABFixture) doc.Table {
	byProgram := func(c schemas.ABCheck) bool { return !c.ModelLabelled }
	allLabelled := len(fixture.Checks) > 0 && !slices.ContainsFunc(fixture.Checks, byProgram)
	table := doc.Table{Heading: []string{marked("Check", allLabelled), "Baseline", "Treatment", "Delta", "Label"}}
	overall := schemas.ABCheck{Name: "Overall", Comparison: fixture.Comparison}
	for _, c := range append(slices.Clone(fixture.Checks), overall) {
		name := marked(c.Name, c.ModelLabelled && !allLabelled)
		table.Rows = append(table.Rows, doc.Row{
			Tone:  labelTone(c.Label),
			Cells: []string{name, score(c.Baseline), score(c.Treatment), delta(c.Comparison), string(c.Label)},
		})
	}
	return table
}

func marked(name string, modelLabelled bool) string {
	if modelLabelled {
		return name + " (model-labelled)"
	}
	return name
}

func score(s schemas.Score) string {
	if s.Scored < s.Planned {
		return fmt.Sprintf("%d/%d (%d unscored)", s.Passed, s.Of, s.Planned-s.Scored)
	}
	return fmt.Sprintf("%d/%d", s.Passed, s.Of)
}

func delta(c schemas.Comparison) string {
	if c.Delta == nil {
		return "-"
	}
	points := func(share float64) string { return fmt.Sprintf("%+.0f", 100*share) }
	return fmt.Sprintf("%s (%s, %s)", points(*c.Delta), points(c.Interval.Low), points(c.Interval.High))
}

func labelTone(label schemas.Label) doc.Tone {
	switch label {
	case schemas.Delta:
		return doc.Good
	case schemas.InverseDelta:
		return doc.Bad
	}
	return doc.Plain
}
