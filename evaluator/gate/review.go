package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// Reviewed returns a trial as it stands after what was recorded about it. The stored trial is not changed.
// A review can add a failure, close a suspicion, or overrule a verifier's "no". It takes no other failure away.
func Reviewed(stored *schemas.Trial) *schemas.Trial {
	if len(stored.Reviews) == 0 {
		return stored
	}
	trial := ruledOn(stored)
	applyRework(trial)
	applyCitationVerdicts(trial)
	return trial
}

// ruledOn is [Reviewed] with only the rulings on suspicions, which are the reviews that can fail a trial.
func ruledOn(stored *schemas.Trial) *schemas.Trial {
	if len(stored.Reviews) == 0 {
		return stored
	}
	trial := editableCopy(stored)
	dropOverruled(trial)
	applyRulings(trial)
	passSettledChecks(trial)
	return trial
}

// editableCopy copies the lists that a review can change.
func editableCopy(stored *schemas.Trial) *schemas.Trial {
	trial := *stored
	trial.Checks = slices.Clone(stored.Checks)
	trial.Failures = slices.Clone(stored.Failures)
	trial.Faults = slices.Clone(stored.Faults)
	trial.Violations = slices.Clone(stored.Violations)
	return &trial
}

// applyRulings leaves open only the suspicions that have no ruling.
func applyRulings(trial *schemas.Trial) {
	var open []schemas.Finding
	for _, suspicion := range trial.Suspicions {
		switch {
		case isConfirmed(trial, suspicion):
			trial.AddFault(suspicion.Upheld())
			setCheck(trial, suspicion.Key(), schemas.Fail)
		case !isRuledOn(trial, suspicion):
			open = append(open, suspicion)
		}
	}
	trial.Suspicions = open
}

func isRuledOn(trial *schemas.Trial, finding schemas.Finding) bool {
	return slices.ContainsFunc(trial.Reviews, func(r schemas.Review) bool { return r.Covers(finding) })
}

// isConfirmed lets one confirmation outweigh any dismissal.
func isConfirmed(trial *schemas.Trial, finding schemas.Finding) bool {
	return slices.ContainsFunc(trial.Reviews, func(r schemas.Review) bool { return r.Covers(finding) && r.Confirmed })
}

// passSettledChecks passes each unsure check that has no suspicion left.
func passSettledChecks(trial *schemas.Trial) {
	for i, check := range trial.Checks {
		isFromCheck := func(suspicion schemas.Finding) bool { return suspicion.Check == check.Name }
		if check.Status == schemas.Unsure && !slices.ContainsFunc(trial.Suspicions, isFromCheck) {
			trial.Checks[i].Status = schemas.Pass
		}
	}
}

// applyRework takes the last figure that was entered.
func applyRework(trial *schemas.Trial) {
	for _, review := range trial.Reviews {
		if review.ReworkMinutes != nil {
			trial.ReworkMinutes = review.ReworkMinutes
		}
	}
}

// applyCitationVerdicts lets a broken link override a person, and a person override a verifier.
// A verifier's verdict counts only where the links were checked and hold.
func applyCitationVerdicts(trial *schemas.Trial) {
	var byPerson, byVerifier schemas.Status
	for _, review := range trial.Reviews {
		switch {
		case isByVerifier(review):
			byVerifier = review.Citations
		case judgesCitations(review):
			byPerson = review.Citations
		}
	}
	links := trial.StatusOf(schemas.CitationsKey)
	switch {
	case byPerson != "" && links != schemas.Fail:
		setCheck(trial, schemas.CitationsKey, byPerson)
	case byVerifier != "" && links == schemas.Pass:
		setCheck(trial, schemas.CitationsKey, byVerifier)
	}
}

func isByVerifier(review schemas.Review) bool    { return review.ModelLabelled != nil }
func judgesCitations(review schemas.Review) bool { return review.Citations != "" }

func setCheck(trial *schemas.Trial, key schemas.CheckKey, status schemas.Status) {
	for i, check := range trial.Checks {
		if check.Key() == key {
			trial.Checks[i].Status = status
			return
		}
	}
	trial.Checks = append(trial.Checks, schemas.Check{Name: string(key), Status: status})
}

// AwaitsCitations reports whether a trial's links hold, and neither a person nor a verifier has judged its citations.
func AwaitsCitations(trial *schemas.Trial) bool {
	return trial.StatusOf(schemas.CitationsKey) == schemas.Pass && !slices.ContainsFunc(trial.Reviews, judgesCitations)
}

// AllReviewed is [Reviewed] for a whole run. Once a verifier has judged some citations there, sound links alone no
// longer pass, so the trials that it left are unscored on citations. The notice, if any, belongs in every report.
func AllReviewed(stored []*schemas.Trial) (trials []*schemas.Trial, unscored int, notice string) {
	verifiers := verifierOfEach(stored)
	for _, trial := range stored {
		reviewed := Reviewed(trial)
		if len(verifiers) > 0 && AwaitsCitations(reviewed) {
			reviewed = editableCopy(reviewed)
			setCheck(reviewed, schemas.CitationsKey, schemas.Unsure)
			unscored++
		}
		trials = append(trials, reviewed)
	}
	return trials, unscored, verifierNotice(verifiers)
}

// verifierOfEach has a model's name for each trial that a verifier judged.
func verifierOfEach(trials []*schemas.Trial) []string {
	var models []string
	for _, trial := range trials {
		first := slices.IndexFunc(trial.Reviews, isByVerifier)
		if first >= 0 {
			models = append(models, trial.Reviews[first].ModelLabelled.Model)
		}
	}
	return models
}

func verifierNotice(verifiers []string) string {
	if len(verifiers) == 0 {
		return ""
	}
	names := slices.Compact(slices.Sorted(slices.Values(verifiers)))
	return fmt.Sprintf("Citations and integration are model-labelled in %s, by %s. "+
		"A person's verdict or a broken link overrides that.",
		phrase.Count(len(verifiers), "trial"), strings.Join(names, ", "))
}
