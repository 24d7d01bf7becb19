package ab

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// A sample's caption names this many of its failures.
const mostFailuresNamed = 3

// sampleSections gives each rule's answer on each model, with the rule and a trial from each arm.
func (r *report) sampleSections() []doc.Section {
	var sections []doc.Section
	quoted := map[string]bool{}
	for _, rule := range r.testedRules() {
		about := doc.Section{
			Heading:    fmt.Sprintf("%s on %s: %s", rule.Rule, rule.Model, rule.Effect),
			Paragraphs: []string{r.explain(rule)},
		}
		switch {
		case rule.Text == "":
			about.Paragraphs = append(about.Paragraphs, "The run's folder no longer has the text of the rule.")
		case !quoted[rule.Text]: // Once is enough, however many models had it.
			quoted[rule.Text] = true
			about.Quotes = append(about.Quotes, doc.Quote{Label: "The rule", Text: rule.Text})
		}
		sample := rule.Sample
		if sample == nil {
			about.Caption = whyNoSample(rule)
			sections = append(sections, about)
			continue
		}
		about.Quotes = append(about.Quotes, doc.Quote{Label: "The prompt", Text: sample.Prompt})
		sections = append(sections, about, sideBySide(sample))
	}
	return sections
}

func whyNoSample(rule schemas.RuleResult) string {
	if rule.Delta == nil {
		return "There are no samples yet, since no prompt has a scored trial on both sides."
	}
	return "There are no samples, since the run's folder no longer has the work of those trials."
}

func sideBySide(sample *schemas.ABSample) doc.Section {
	var section doc.Section
	add := func(side string, trial schemas.SampledTrial) {
		result := "no check failed"
		if len(trial.Failures) > 0 {
			result = phrase.Count(len(trial.Failures), "failure")
			section.Caption += fmt.Sprintf("%s, it failed on: %s. ",
				side, strings.Join(phrase.Few(trial.Failures, mostFailuresNamed), "; "))
		}
		section.Quotes = append(section.Quotes, doc.Quote{
			Label: fmt.Sprintf("%s (%s)", side, result),
			Text:  cmp.Or(strings.Trim(trial.Output, "\n"), "[the model said nothing and changed nothing]"),
		})
	}
	add("Without the rule", sample.Baseline)
	add("With the rule", sample.Treatment)
	section.Caption += fmt.Sprintf("%s They are kept in %s and %s.",
		sample.Chosen, sample.Baseline.Folder, sample.Treatment.Folder)
	return section
}
