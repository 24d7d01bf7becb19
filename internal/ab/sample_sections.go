package ab

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// A sample's label names this many of its failures.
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
		sections = append(sections, about, doc.Section{
			Quotes: []doc.Quote{
				sampleQuote("Without the rule", sample.Baseline),
				sampleQuote("With the rule", sample.Treatment),
			},
			Caption: fmt.Sprintf("%s They are kept in %s and %s.",
				sample.Chosen, sample.Baseline.Folder, sample.Treatment.Folder),
		})
	}
	return sections
}

func whyNoSample(rule schemas.RuleResult) string {
	if rule.Delta == nil {
		return "There are no samples yet, since no prompt has a scored trial on both sides."
	}
	return "There are no samples, since the run's folder no longer has the work of those trials."
}

func sampleQuote(side string, trial schemas.SampledTrial) doc.Quote {
	result := "no check failed"
	if len(trial.Failures) > 0 {
		result = "failed: " + strings.Join(phrase.Few(trial.Failures, mostFailuresNamed), "; ")
	}
	return doc.Quote{
		Label: fmt.Sprintf("%s (%s)", side, result),
		Text:  cmp.Or(strings.Trim(trial.Output, "\n"), "[the model said nothing and changed nothing]"),
	}
}
