package report

import (
	"fmt"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// A terminal shows few of the questions that were not asked, or they would push the figures out of sight.
const unaskedInTerminal = 3

// unaskedSection lists so many of the questions that were not asked. A shared result has only what each is about.
func unaskedSection(r *schemas.Result, most int) doc.Section {
	var items []string
	for _, question := range r.Unasked {
		about := question.In
		if question.Part != "" {
			about = question.Part + " of " + about
		}
		item := fmt.Sprintf("%s, about %s (%s)", question.Fixture, about, phrase.Count(question.Trials, "trial"))
		if question.Ask != "" {
			item += ": " + question.Ask
		}
		items = append(items, item)
	}
	return doc.Section{Heading: "Questions that were not asked", List: phrase.Few(items, most)}
}

// aboutVerifier says what the verifier spent, in a sentence to follow the caption of the arms' spending.
func aboutVerifier(r *schemas.Result) string {
	verifier := r.Verifier
	if verifier == nil {
		return ""
	}
	if verifier.Calls == 0 {
		return " The verifier, " + verifier.Model + ", was not called."
	}
	spent := describeMetered(verifier.Usage, verifier.Unmetered)
	return fmt.Sprintf(" The verifier, %s, took %s (%s), which neither arm's total includes.",
		verifier.Model, phrase.Count(verifier.Calls, "call"), spent)
}

// answerFacts gives each of the verifier's answers about a trial.
func answerFacts(trial *schemas.Trial) []string {
	var all []string
	for _, answer := range trial.Answers() {
		text := fmt.Sprintf("the verifier's answer (model-labelled) is %s: %s", answer.Said, answer.Ask)
		if answer.Reason != "" {
			text += " (" + strings.TrimSpace(answer.Reason) + ")"
		}
		all = append(all, text)
	}
	return all
}
