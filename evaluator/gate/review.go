package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// Reviewed returns a trial as it stands after what people recorded about it.
// A review can add a failure or close a suspicion. It can never take a failure away.
// A verifier's verdict counts only where the links hold and no person has given one.
func Reviewed(stored *schemas.Trial) *schemas.Trial {
	if len(stored.Reviews) == 0 {
		return stored
	}
	trial := *stored
	trial.Suspicions, trial.Checks = nil, slices.Clone(stored.Checks)
	trial.Failures, trial.Faults, trial.Violations = slices.Clip(stored.Failures), slices.Clip(stored.Faults), slices.Clip(stored.Violations)
	for _, suspicion := range stored.Suspicions {
		ruled, confirmed := false, false
		for _, review := range stored.Reviews {
			if review.Covers(suspicion) {
				ruled, confirmed = true, confirmed || review.Confirmed
			}
		}
		switch {
		case !ruled:
			trial.Suspicions = append(trial.Suspicions, suspicion)
		case confirmed:
			trial.AddFault(suspicion.Upheld())
			setCheck(&trial, suspicion.Check, schemas.Fail)
		}
	}
	for i, check := range trial.Checks {
		if check.Status == schemas.Unsure && !slices.ContainsFunc(trial.Suspicions, func(f schemas.Finding) bool { return f.Check == check.Name }) {
			trial.Checks[i].Status = schemas.Pass
		}
	}
	var byPerson, byModel schemas.Status
	for _, review := range stored.Reviews {
		if review.ReworkMinutes != nil {
			trial.ReworkMinutes = review.ReworkMinutes
		}
		if review.ModelLabelled != nil {
			byModel = review.Citations
		} else if review.Citations != "" {
			byPerson = review.Citations
		}
	}
	switch links := trial.Check("citations"); {
	case byPerson != "" && links != schemas.Fail:
		setCheck(&trial, "citations", byPerson)
	case byModel != "" && links == schemas.Pass:
		setCheck(&trial, "citations", byModel)
	}
	return &trial
}

// AwaitsCitations reports whether a trial's links hold, and neither a person nor a verifier has judged its citations.
func AwaitsCitations(trial *schemas.Trial) bool {
	return trial.Check("citations") == schemas.Pass && !slices.ContainsFunc(trial.Reviews, func(r schemas.Review) bool { return r.Citations != "" })
}

// AllReviewed is Reviewed for a whole run. Once a verifier has judged citations there, the trials that it left are unscored on them.
// The notice, if any, must be shown in every report.
func AllReviewed(stored []*schemas.Trial) (trials []*schemas.Trial, unscored int, notice string) {
	var models []string
	for _, trial := range stored {
		if i := slices.IndexFunc(trial.Reviews, func(r schemas.Review) bool { return r.ModelLabelled != nil }); i >= 0 {
			models = append(models, trial.Reviews[i].ModelLabelled.Model)
		}
	}
	for _, trial := range stored {
		trial := Reviewed(trial)
		if len(models) > 0 && AwaitsCitations(trial) {
			trial = new(*trial)
			trial.Checks, unscored = slices.Clone(trial.Checks), unscored+1
			setCheck(trial, "citations", schemas.Unsure)
		}
		trials = append(trials, trial)
	}
	if len(models) > 0 {
		notice = fmt.Sprintf("Citations and integration are model-labelled in %s, by %s. A person's verdict or a broken link overrides that.",
			phrase.Count(len(models), "trial"), strings.Join(slices.Compact(slices.Sorted(slices.Values(models))), ", "))
	}
	return trials, unscored, notice
}

func setCheck(trial *schemas.Trial, name string, status schemas.Status) {
	if i := slices.IndexFunc(trial.Checks, func(c schemas.Check) bool { return c.Name == name }); i >= 0 {
		trial.Checks[i].Status = status
	} else {
		trial.Checks = append(trial.Checks, schemas.Check{Name: name, Status: status})
	}
}
