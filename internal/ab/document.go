package ab

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/ab/ruletest"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/text/scrub"
	"github.com/vaultgate/migrate/schemas"
)

var tones = map[schemas.Label]report.Tone{schemas.Delta: report.Good, schemas.InverseDelta: report.Bad}

// document lays the result out. It holds no output of the subject's.
func (r *Report) document() report.Document {
	doc := report.Document{
		Title:   "Does the rule change behaviour? Run " + r.RunID,
		Verdict: strings.ToUpper(r.Verdict), Tone: map[string]report.Tone{pass: report.Good, Fail: report.Bad, Hold: report.Unsure}[r.Verdict],
		Summary:  fmt.Sprintf("%s through %s, repeats: %d", strings.Join(r.manifest.ABModels(), ", "), r.Settings.Harness, r.manifest.Repeats),
		Notices:  slices.Clone(r.Notices),
		Sections: []report.Section{{List: slices.Clone(r.Reasons)}, r.tiers()},
	}
	for _, bundle := range r.Bundles {
		section := ruletest.Totals(bundle).Section()
		section.Heading = marked(section.Heading+" on "+bundle.Model, slices.ContainsFunc(r.Rules, func(rule schemas.RuleResult) bool {
			return rule.Kind == schemas.RubricTest && rule.ModelLabelled
		}))
		doc.Sections = append(doc.Sections, section)
	}
	for _, rule := range r.Rules {
		for _, fixture := range rule.Fixtures {
			doc.Sections = append(doc.Sections, report.Section{
				Heading: fixture.ID + " on " + rule.Model, Table: checkTable(fixture),
				Caption: fmt.Sprintf("Criteria %.12s, series %d.", fixture.CriteriaHash, fixture.Series),
			})
		}
	}
	doc.Sections = append(doc.Sections, report.Section{Heading: "Notes", List: slices.Clone(r.Notes)})
	return doc
}

// tiers is the table of rules by model. Every model has the same rules, in the same order.
func (r *Report) tiers() report.Section {
	table := report.Table{Heading: append([]string{"Rule"}, r.manifest.ABModels()...)}
	for i, rule := range r.Rules {
		row := i % (len(r.Rules) / len(r.manifest.ABModels()))
		if row == len(table.Rows) {
			table.Rows = append(table.Rows, report.Row{Cells: []string{marked(rule.Rule, rule.ModelLabelled)}})
		}
		table.Rows[row].Cells = append(table.Rows[row].Cells, strings.TrimSuffix(string(rule.Label)+" "+delta(rule.Comparison), " -"))
	}
	return report.Section{Heading: "Rules by model", Table: table,
		Caption: "Counts are passes. A delta is the treatment minus the baseline, in percentage points, with its 95% interval. The label comes from a one-sided permutation test at 5%."}
}

func checkTable(fixture schemas.ABFixture) report.Table {
	all := len(fixture.Checks) > 0 && !slices.ContainsFunc(fixture.Checks, func(c schemas.ABCheck) bool { return !c.ModelLabelled })
	table := report.Table{Heading: []string{marked("Check", all), "Baseline", "Treatment", "Delta", "Label"}}
	for _, c := range append(slices.Clone(fixture.Checks), schemas.ABCheck{Name: "Overall", Comparison: fixture.Comparison}) {
		table.Rows = append(table.Rows, report.Row{Tone: tones[c.Label],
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
func (r *Report) Private() report.Document {
	doc, section := r.document(), report.Section{Heading: "Unscored"}
	seen := map[string]bool{}
	for _, trial := range r.Trials {
		if trial.Status == schemas.Error && !seen[trial.Error] {
			seen[trial.Error], section.List = true, append(section.List, trial.Folder+": "+trial.Error)
		}
	}
	if section.List = phrase.Few(section.List, 10); len(section.List) > 0 {
		doc.Sections = slices.Insert(doc.Sections, 1, section)
	}
	return doc
}

// Shared is the document without home folders and those private values.
func (r *Report) Shared(private []string) report.Document {
	doc, scrub := r.document(), scrub.New(private)
	doc.Summary = scrub(doc.Summary)
	lists := [][]string{doc.Notices}
	for i, section := range doc.Sections {
		doc.Sections[i].Heading, lists = scrub(section.Heading), append(lists, section.Paragraphs, section.List, section.Table.Heading)
		for _, row := range section.Table.Rows {
			lists = append(lists, row.Cells)
		}
	}
	for _, list := range lists {
		for i, text := range list {
			list[i] = scrub(text)
		}
	}
	return doc
}
