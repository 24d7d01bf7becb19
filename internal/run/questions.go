package run

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// ResultOf gives the gate's result, with what became of the fixtures' questions.
func ResultOf(manifest *schemas.Manifest, trials []*schemas.Trial) *schemas.Result {
	result := gate.Decide(manifest, trials)
	noteUnasked(result, manifest)
	if manifest.Verifier != "" {
		result.Verifier = sumVerifier(manifest.Verifier, result.Trials)
		noteLabels(result)
	}
	return result
}

// noteUnasked is prominent beside a promotion, which might otherwise seem to cover the questions.
func noteUnasked(result *schemas.Result, manifest *schemas.Manifest) {
	result.Unasked = findUnasked(result.Trials, manifest.Verifier != "")
	if len(result.Unasked) == 0 {
		return
	}
	why := "To use one, run a new gate with --verifier MODEL."
	switch {
	case holdsImports(manifest):
		why = "An import has no verifier."
	case manifest.Demo:
		why = "The demo has no verifier."
	case manifest.Verifier != "":
		why = "The questions have changed since it was asked, or their trials were imported or had failed at the time."
	}
	text := fmt.Sprintf("Not asked: %s of meaning, which the gate's answer does not cover. "+
		"Only a further model, a verifier, can judge what a text means. %s",
		phrase.Count(len(result.Unasked), "question"), why)
	if result.Verdict == schemas.Promote && !manifest.Demo {
		result.Notices = append(result.Notices, text)
	} else {
		result.Notes = append(result.Notes, text)
	}
}

// findUnasked passes over the trials that had failed already, if that is the only reason why they were not asked.
func findUnasked(trials []*schemas.Trial, hasVerifier bool) []schemas.UnaskedQuestion {
	type fixtureQuestion struct {
		fixture string
		schemas.Question
	}
	var all []schemas.UnaskedQuestion
	position := map[fixtureQuestion]int{}
	for _, trial := range trials {
		if !isScored(trial) || hasVerifier && trial.Status == schemas.Fail {
			continue
		}
		for _, question := range trial.Unasked {
			key := fixtureQuestion{fixture: trial.Fixture, Question: question}
			if _, listed := position[key]; !listed {
				position[key] = len(all)
				all = append(all, newUnasked(trial.Fixture, question))
			}
			all[position[key]].Trials++
		}
	}
	return all
}

func newUnasked(fixture string, question schemas.Question) schemas.UnaskedQuestion {
	place := question.In.Place
	unasked := schemas.UnaskedQuestion{Fixture: fixture, In: cmp.Or(place.Path, question.In.String()), Ask: question.Ask}
	if place.IsPart() {
		unasked.Part = place.PartName()
	}
	return unasked
}

func sumVerifier(model string, trials []*schemas.Trial) *schemas.VerifierResult {
	sum := &schemas.VerifierResult{Model: model}
	for _, trial := range trials {
		if asked := trial.Verification; asked != nil {
			sum.Calls += asked.Calls
			sum.Usage = sum.Plus(asked.Usage)
			sum.Unmetered.Cost = sum.Unmetered.Cost || asked.Unmetered.Cost
			sum.Unmetered.Tokens = sum.Unmetered.Tokens || asked.Unmetered.Tokens
		}
	}
	return sum
}

// noteLabels says how much of the verdict rests on a model's word, and where a person has overruled it.
func noteLabels(result *schemas.Result) {
	model := result.Verifier.Model
	mention := func(in *[]string, condition func(*schemas.Trial) bool, before, after string) {
		meeting := slices.DeleteFunc(slices.Clone(result.Trials), func(t *schemas.Trial) bool { return !condition(t) })
		if len(meeting) > 0 {
			*in = append(*in, before+phrase.Count(len(meeting), "trial")+after)
		}
	}
	mention(&result.Notices, func(t *schemas.Trial) bool { return len(t.OpenLabels()) > 0 },
		"The verifier "+model+" failed ", ". That is model-labelled, and no proof: "+
			"`migrate review` shows its reasons, and lets you overrule it.")
	mention(&result.Notices, hasOverruling, "A person overruled the verifier's no in ", ".")
	mention(&result.Notes, func(t *schemas.Trial) bool { return t.Verification != nil },
		"The answers to the questions of ", " are model-labelled, by "+model+".")
	mention(&result.Notes, awaitsReply, "The verifier gave no usable reply about ", ". Resume the run to ask it again.")
	if model == result.Incumbent.Model || model == result.Candidate.Model {
		result.Notes = append(result.Notes, "The verifier is one of the two models, and may favour its own writing.")
	}
}

func hasOverruling(trial *schemas.Trial) bool {
	return slices.ContainsFunc(trial.Reviews, schemas.Review.Overrules)
}
