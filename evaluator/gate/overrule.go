package gate

import (
	"slices"

	"github.com/vaultgate/migrate/schemas"
)

// dropOverruled takes back each "no" of the verifier's that a person has dismissed. A model's label is no proof,
// so it is the one kind of fault that a review can remove.
func dropOverruled(trial *schemas.Trial) {
	isOverruled := func(fault schemas.Finding) bool {
		return fault.Kind == schemas.AnsweredNo && isRuledOn(trial, fault) && !isConfirmed(trial, fault)
	}
	if !slices.ContainsFunc(trial.Faults, isOverruled) {
		return
	}
	standing := slices.DeleteFunc(slices.Clone(trial.Faults), isOverruled)
	isOfWork := func(fault schemas.Finding) bool { return !fault.Key().IsClaim() }
	trial.Failures = nil
	trial.Faults = nil
	if slices.ContainsFunc(standing, isOfWork) {
		trial.Faults = standing
		for _, fault := range standing {
			trial.Failures = append(trial.Failures, fault.Text)
		}
	} else { // A wrong claim alone is only a suspicion.
		trial.Status = schemas.Pass
		trial.Suspicions = slices.Concat(trial.Suspicions, standing)
	}
	reopenChecksWithoutFaults(trial)
}

// reopenChecksWithoutFaults leaves unsure each failed check whose faults are gone.
// It passes later, unless a suspicion of its own is open.
func reopenChecksWithoutFaults(trial *schemas.Trial) {
	for i, check := range trial.Checks {
		isItsOwn := func(fault schemas.Finding) bool { return fault.Check == check.Name }
		if check.Status == schemas.Fail && !slices.ContainsFunc(trial.Faults, isItsOwn) {
			trial.Checks[i].Status = schemas.Unsure
		}
	}
}
