package ab

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/text/scrub"
	"github.com/vaultgate/migrate/schemas"
)

// So much of a rule, a prompt or a sample is shown in a terminal, where several must fit.
const (
	terminalQuoteLines = 16
	terminalQuoteBytes = 1000
)

// document gives the answer, then the evidence that a caller brings, and then the figures.
func (r *report) document(evidence []doc.Section) doc.Document {
	models := strings.Join(r.manifest.ABModels(), ", ")
	repeats := phrase.Count(r.manifest.Repeats, "trial")
	return doc.Document{
		Answer:   r.answer.Headline(),
		Because:  r.answer.Because(),
		Tone:     r.answer.Tone(),
		Next:     doc.StepAnywhere(r.Next),
		Notices:  r.Notices,
		Reasons:  doc.ReasonsOf(r.Reasons),
		Title:    "A/B run " + r.RunID,
		Verdict:  r.verdict.Word(),
		Summary:  fmt.Sprintf("%s through %s, %s of each prompt on each side", models, r.Settings.Harness, repeats),
		Sections: slices.Concat(evidence, r.figures(), []doc.Section{{Heading: "Notes", List: r.Notes}}),
	}
}

// sharedDocument quotes no rule, prompt or output, and leaves out home folders and those private values.
func (r *report) sharedDocument(private []string) doc.Document {
	leftOut := doc.Section{Caption: "This copy is for sharing, so it quotes neither the rule nor the model's work. " +
		"The samples are in report.html, in the run's folder."}
	return r.document([]doc.Section{leftOut}).Scrubbed(scrub.New(private))
}

// privateDocument quotes the rules, the samples and the errors.
func (r *report) privateDocument() doc.Document {
	return r.document(slices.Concat(r.unscoredSections(), r.sampleSections()))
}

// terminalDocument is the private one with short quotes, and with a command that can be copied as it is.
func (r *report) terminalDocument(dir string) doc.Document {
	layout := r.privateDocument()
	layout.Next = doc.StepIn(dir, r.Next)
	for _, section := range layout.Sections {
		for i, quote := range section.Quotes {
			section.Quotes[i].Text = quoteStart(quote.Text)
		}
	}
	return layout
}

func quoteStart(text string) string {
	text = strings.TrimRight(text, "\n")
	lines := strings.Split(text, "\n")
	start := strings.Join(lines[:min(len(lines), terminalQuoteLines)], "\n")
	start = phrase.Shorten(start, terminalQuoteBytes)
	if start == text {
		return text
	}
	return start + "\n[report.html shows more]"
}

// unscoredSections lists why trials have no score, which may quote a server or a model.
func (r *report) unscoredSections() []doc.Section {
	var unscored []string
	seen := map[string]bool{}
	for _, trial := range r.Trials {
		if trial.Status == schemas.Error && !seen[trial.Error] {
			seen[trial.Error] = true
			unscored = append(unscored, trial.Folder+": "+trial.Error)
		}
	}
	return doc.Filled([]doc.Section{{Heading: "Why some trials have no score", List: phrase.Few(unscored, 10)}})
}
