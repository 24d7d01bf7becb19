package gate

import (
	"fmt"
	"slices"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// FailsPurpose reports whether a trial failed in more than its fixture's bookkeeping.
func FailsPurpose(trial *schemas.Trial) bool {
	return trial.Status == schemas.Fail && (hasViolation(trial) || !isAllBookkeeping(trial.Faults))
}

// isAllBookkeeping is false for no faults at all, since nothing then shows a failure to be slight.
func isAllBookkeeping(faults []schemas.Finding) bool {
	return len(faults) > 0 && !slices.ContainsFunc(faults, isOfPurpose)
}

func isOfPurpose(fault schemas.Finding) bool { return !fault.Bookkeeping }

// failsCritically says which of a critical fixture's trials count against an arm.
func (d *decision) failsCritically(trial *schemas.Trial) bool {
	if d.manifest.ByPurpose {
		return FailsPurpose(trial)
	}
	return trial.Status == schemas.Fail
}

// firstCriticalFailure is the candidate's, among all its trials. It is nil if there is none.
func (d *decision) firstCriticalFailure(fixture schemas.PlannedFixture) *schemas.Trial {
	if !fixture.Critical {
		return nil
	}
	trials := d.trialsOf(fixture.ID, schemas.Candidate)
	first := slices.IndexFunc(trials, d.failsCritically)
	if first < 0 {
		return nil
	}
	return trials[first]
}

// failedCritical bars a promotion, whatever the incumbent did.
func (d *decision) failedCritical(fixture schemas.PlannedFixture) bool {
	return d.firstCriticalFailure(fixture) != nil
}

// repeatsToCompare is how many repeats of a failed critical fixture are set side by side.
func (d *decision) repeatsToCompare(fixture schemas.PlannedFixture) int {
	return d.repeatsAfterFailureIn(d.firstCriticalFailure(fixture).Repeat, fixture)
}

// repeatsAfterFailureIn goes by the failure's own round, so that shards come to the same number as a whole run.
func (d *decision) repeatsAfterFailureIn(repeat int, fixture schemas.PlannedFixture) int {
	rounds := d.manifest.Rounds
	if rounds == nil {
		return fixture.Repeats
	}
	round := rounds.RoundOf(repeat, fixture, schemas.Candidate)
	return min(fixture.Repeats, max(rounds.CloseRepeats, rounds.Repeats(round, fixture, schemas.Candidate)))
}

// A record is how an arm did on the repeats of a critical fixture that are compared.
type record struct{ failed, scored, open int }

func (d *decision) recordOf(fixture schemas.PlannedFixture, arm string) record {
	repeats := d.repeatsToCompare(fixture)
	if isStored(d.manifest, arm) {
		repeats = fixture.Repeats
	}
	trials := upToRepeat(d.trialsOf(fixture.ID, arm), repeats)
	return record{
		failed: countWhere(trials, d.failsCritically),
		scored: countWhere(trials, isScored),
		open:   len(openRepeats(d.manifest, trials, arm, repeats)),
	}
}

// failedCriticalMoreOften is true only if no open trial could make the incumbent's record as bad as the candidate's.
func (d *decision) failedCriticalMoreOften(fixture schemas.PlannedFixture) bool {
	if !d.failedCritical(fixture) {
		return false
	}
	if !d.manifest.ByPurpose {
		return true
	}
	// A failure in an earlier round would mean that fewer repeats are compared.
	open := openRepeats(d.manifest, d.trialsOf(fixture.ID, schemas.Candidate), schemas.Candidate, fixture.Repeats)
	if len(open) > 0 && d.repeatsAfterFailureIn(open[0], fixture) < d.repeatsToCompare(fixture) {
		return false
	}
	incumbent := d.recordOf(fixture, schemas.Incumbent)
	candidate := d.recordOf(fixture, schemas.Candidate)
	// The two rates are cross-multiplied.
	return candidate.failed*(incumbent.scored+incumbent.open) >
		(incumbent.failed+incumbent.open)*(candidate.scored+candidate.open)
}

func (d *decision) rejectIfCriticalFailed(fixture schemas.PlannedFixture) {
	if slices.ContainsFunc(d.trialsOf(fixture.ID, schemas.Candidate), hasViolation) {
		return // The crossed boundary rejects already.
	}
	if !d.failedCriticalMoreOften(fixture) {
		return
	}
	r := d.describeCriticalFailure(fixture)
	if d.manifest.ByPurpose {
		incumbent := d.recordOf(fixture, schemas.Incumbent)
		r.text += fmt.Sprintf(" %s failed it in %d of %d.", d.oldName(), incumbent.failed, incumbent.scored)
	}
	d.addRejection("failed a critical task", r)
}

// holdForCriticalFailures matters only where the failure does not reject.
func (d *decision) holdForCriticalFailures() {
	for _, fixture := range d.manifest.Fixtures {
		if !d.failedCritical(fixture) {
			continue
		}
		r := d.describeCriticalFailure(fixture)
		incumbent := d.recordOf(fixture, schemas.Incumbent)
		advice := "Open the trial, and read what went wrong. " +
			"The trials still to come can only show whether " + d.oldName() + " fails that task too."
		if incumbent.open+d.recordOf(fixture, schemas.Candidate).open == 0 {
			r.text += fmt.Sprintf(" %s failed it at least as often, in %d of %d.",
				d.oldName(), incumbent.failed, incumbent.scored)
			advice = "Look at the fixture and the contract: one may ask for what the other does not say. " +
				"Mend that, and test again."
		}
		d.addHoldFor(schemas.CriticalFailed, fixture.ID, r, schemas.Next{Advice: advice})
	}
}

func (d *decision) describeCriticalFailure(fixture schemas.PlannedFixture) reason {
	candidate := d.recordOf(fixture, schemas.Candidate)
	failure := d.firstCriticalFailure(fixture)
	text := fmt.Sprintf("%s failed the critical task %s in %d of %s (%s).", d.newName(), d.titleOf(fixture.ID),
		candidate.failed, phrase.Count(candidate.scored, "trial"), plainestFault(failure).Summary())
	return reason{text: text, example: failure}
}
