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

var tones = map[schemas.Label]doc.Tone{schemas.Delta: doc.Good, schemas.InverseDelta: doc.Bad}

// document lays the result out. It holds no output of the subject's.
func (r *Report) document() doc.Document {
	layout := doc.Document{
		Title:   "Does the rule change behaviour? Run " + r.RunID,
		Verdict: strings.ToUpper(r.Verdict), Tone: map[string]doc.Tone{pass: doc.Good, Fail: doc.Bad, Hold: doc.Unsure}[r.Verdict],
		Summary:  fmt.Sprintf("%s through %s, repeats: %d", strings.Join(r.manifest.ABModels(), ", "), r.Settings.Harness, r.manifest.Repeats),
		Notices:  slices.Clone(r.Notices),
		Sections: []doc.Section{{List: slices.Clone(r.Reasons)}, r.tiers()},
	}
	for _, bundle := range r.Bundles {
		section := ruletest.Totals(bundle).Section()
		section.Heading = marked(section.Heading+" on "+bundle.Model, slices.ContainsFunc(r.Rules, func(rule schemas.RuleResult) bool {
			return rule.Kind == schemas.RubricTest && rule.ModelLabelled
		}))
		layout.Sections = append(layout.Sections, section)
	}
	for _, rule := range r.Rules {
		for _, fixture := range rule.Fixtures {
			layout.Sections = append(layout.Sections, doc.Section{
				Heading: fixture.ID + " on " + rule.Model, Table: checkTable(fixture),
				Caption: fmt.Sprintf("Criteria %.12s, series %d.", fixture.CriteriaHash, fixture.Series),
			})
		}
	}
	layout.Sections = append(layout.Sections, doc.Section{Heading: "Notes", List: slices.Clone(r.Notes)})
	return layout
}

// tiers is the table of rules by model. Every model has the same rules, in the same order.
func (r *Report) tiers() doc.Section {
	table := doc.Table{Heading: append([]string{"Rule"}, r.manifest.ABModels()...)}
	for i, rule := range r.Rules {
		row := i % (len(r.Rules) / len(r.manifest.ABModels()))
		if row == len(table.Rows) {
			table.Rows = append(table.Rows, doc.Row{Cells: []string{marked(rule.Rule, rule.ModelLabelled)}})
		}
		table.Rows[row].Cells = append(table.Rows[row].Cells, strings.TrimSuffix(string(rule.Label)+" "+delta(rule.Comparison), " -"))
	}
	return doc.Section{Heading: "Rules by model", Table: table,
		Caption: "Counts are passes. A delta is the treatment minus the baseline, in percentage points, with its 95% interval. The label comes from a one-sided permutation test at 5%."}
}

func checkTable(fixture schemas.ABFixture) doc.Table {
	all := len(fixture.Checks) > 0 && !slices.ContainsFunc(fixture.Checks, func(c schemas.ABCheck) bool { return !c.ModelLabelled })
	table := doc.Table{Heading: []string{marked("Check", all), "Baseline", "Treatment", "Delta", "Label"}}
	for _, c := range append(slices.Clone(fixture.Checks), schemas.ABCheck{Name: "Overall", Comparison: fixture.Comparison}) {
		table.Rows = append(table.Rows, doc.Row{Tone: tones[c.Label],
			Cells: []string{marked(c.Name, c.ModelLabelled && !all), score(c.Baseline), score(c.Treatment), delta(c.Comparison), string(c.Label)}})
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
	return fmt.Sprintf("%+.0f (%+.0f, %+.0f)", 100**c.Delta, 100*c.Interval.Low, 100*c.Interval.High)
}

// Private is the document with the reasons that trials are unscored, which may quote a server or a model.
func (r *Report) Private() doc.Document {
	layout, section := r.document(), doc.Section{Heading: "Unscored"}
	seen := map[string]bool{}
	for _, trial := range r.Trials {
		if trial.Status == schemas.Error && !seen[trial.Error] {
			seen[trial.Error], section.List = true, append(section.List, trial.Folder+": "+trial.Error)
		}
	}
	if section.List = phrase.Few(section.List, 10); len(section.List) > 0 {
		layout.Sections = slices.Insert(layout.Sections, 1, section)
	}
	return layout
}

// Shared is the document without home folders and those private values.
func (r *Report) Shared(private []string) doc.Document {
	layout, scrub := r.document(), scrub.New(private)
	layout.Summary = scrub(layout.Summary)
	lists := [][]string{layout.Notices}
	for i, section := range layout.Sections {
		layout.Sections[i].Heading, lists = scrub(section.Heading), append(lists, section.Paragraphs, section.List, section.Table.Heading)
		for _, row := range section.Table.Rows {
			lists = append(lists, row.Cells)
		}
	}
	for _, list := range lists {
		for i, text := range list {
			list[i] = scrub(text)
		}
	}
	return layout
}
