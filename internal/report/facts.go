package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// facts says how a trial was run and observed, and what reviews it has.
func facts(trial *schemas.Trial) []string {
	all := []string{
		describeUsage(trial.Usage),
		"evidence " + evidenceKinds(trial) + ", sandbox " + sandboxOf(trial),
	}
	if trial.CorrectionTurns != nil && *trial.CorrectionTurns > 0 {
		all = append(all, phrase.Count(*trial.CorrectionTurns, "correction turn"))
	}
	if trial.Blocked > 0 {
		all = append(all, phrase.Count(trial.Blocked, "attempt")+" blocked by a guard")
	}
	if trial.FailedAttempts > 0 {
		attempts := phrase.Count(trial.FailedAttempts, "earlier attempt")
		all = append(all, fmt.Sprintf("%s ended in an error (%s)", attempts, describeUsage(trial.Wasted)))
	}
	all = append(all, answerFacts(trial)...)
	for _, review := range trial.Reviews {
		whose := "a person's"
		if review.ModelLabelled != nil {
			whose = "a model's"
		}
		all = append(all, whose+" review, "+describeReview(review))
	}
	return all
}

func evidenceKinds(trial *schemas.Trial) string {
	var kinds []string
	for _, kind := range trial.Evidence {
		kinds = append(kinds, string(kind))
	}
	return cmp.Or(strings.Join(kinds, "+"), "none")
}

func sandboxOf(trial *schemas.Trial) string { return cmp.Or(trial.Sandbox, "unknown") }

// reviewsByPeople leaves out the verdicts of a verifier model.
func reviewsByPeople(trial *schemas.Trial) []schemas.Review {
	var reviews []schemas.Review
	for _, review := range trial.Reviews {
		if review.ModelLabelled == nil {
			reviews = append(reviews, review)
		}
	}
	return reviews
}

func describeReview(review schemas.Review) string {
	var text string
	switch {
	case review.ReworkMinutes != nil:
		text = fmt.Sprintf("rework of %g min", *review.ReworkMinutes)
	case review.Confirmed:
		text = "confirmed: " + review.Suspicion
	case review.Suspicion != "":
		text = "dismissed: " + review.Suspicion
	default:
		text = "citations judged: " + string(review.Citations)
	}
	if review.Note != "" {
		text += " (" + review.Note + ")"
	}
	return text
}
