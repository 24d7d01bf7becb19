package ab

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/ab/ruletest"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/text/scrub"
	"github.com/vaultgate/migrate/schemas"
)

// document lays the result out. It holds no output of the subject's.
func (r *report) document() doc.Document {
	sections := []doc.Section{{List: slices.Clone(r.Reasons)}, r.rulesByModel()}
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
				Heading: fixture.ID + " on " + rule.Model,
				Table:   checkTable(fixture),
				Caption: fmt.Sprintf("Criteria %.12s, series %d.", fixture.CriteriaHash, fixture.Series),
			})
		}
	}
	sections = append(sections, doc.Section{Heading: "Notes", List: slices.Clone(r.Notes)})
	models := strings.Join(r.manifest.ABModels(), ", ")
	return doc.Document{
		Title:    "Does the rule change behaviour? Run " + r.RunID,
		Verdict:  strings.ToUpper(r.Verdict),
		Tone:     verdictTone(r.Verdict),
		Summary:  fmt.Sprintf("%s through %s, repeats: %d", models, r.Settings.Harness, r.manifest.Repeats),
		Notices:  slices.Clone(r.Notices),
		Sections: sections,
	}
}

func verdictTone(verdict string) doc.Tone {
	switch verdict {
	case Pass:
		return doc.Good
	case Fail:
		return doc.Bad
	}
	return doc.Unsure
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

// rulesByModel relies on every model having the same rules, in the same order.
func (r *report) rulesByModel() doc.Section {
	models := r.manifest.ABModels()
	table := doc.Table{Heading: append([]string{"Rule"}, models...)}
	rulesPerModel := len(r.Rules) / len(models)
	for i, rule := range r.Rules[:rulesPerModel] {
		cells := []string{marked(rule.Rule, rule.ModelLabelled)}
		for model := range models {
			cells = append(cells, labelAndDelta(r.Rules[model*rulesPerModel+i].Comparison))
		}
		table.Rows = append(table.Rows, doc.Row{Cells: cells})
	}
	return doc.Section{
		Heading: "Rules by model",
		Table:   table,
		Caption: "Counts are passes. A delta is the treatment minus the baseline, in percentage points, " +
			"with its 95% interval. The label comes from a one-sided permutation test at 5%.",
	}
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

func labelAndDelta(c schemas.Comparison) string {
	if c.Delta == nil {
		return string(c.Label)
	}
	return string(c.Label) + " " + delta(c)
}

// privateDocument adds the reasons that trials are unscored, which may quote a server or a model.
func (r *report) privateDocument() doc.Document {
	var unscored []string
	seen := map[string]bool{}
	for _, trial := range r.Trials {
		if trial.Status == schemas.Error && !seen[trial.Error] {
			seen[trial.Error] = true
			unscored = append(unscored, trial.Folder+": "+trial.Error)
		}
	}
	layout := r.document()
	if len(unscored) > 0 {
		section := doc.Section{Heading: "Unscored", List: phrase.Few(unscored, 10)}
		layout.Sections = slices.Insert(layout.Sections, 1, section)
	}
	return layout
}

// sharedDocument leaves out home folders and those private values.
func (r *report) sharedDocument(private []string) doc.Document {
	hide := scrub.New(private)
	hideInEach := func(texts []string) {
		for i, text := range texts {
			texts[i] = hide(text)
		}
	}
	layout := r.document()
	layout.Summary = hide(layout.Summary)
	hideInEach(layout.Notices)
	for i, section := range layout.Sections {
		layout.Sections[i].Heading = hide(section.Heading)
		hideInEach(section.Paragraphs)
		hideInEach(section.List)
		hideInEach(section.Table.Heading)
		for _, row := range section.Table.Rows {
			hideInEach(row.Cells)
		}
	}
	return layout
}
