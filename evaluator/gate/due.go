package gate

import (
	"slices"

	"github.com/vaultgate/migrate/schemas"
)

// Round is what a run of rounds needs next.
type Round struct {
	Number int
	// Due lists the slots that are not yet scored. It is empty once the run is over.
	Due []schemas.Slot
}

// NextRound says which trials a whole run of rounds needs now. [Decide] holds for just these as missing.
func NextRound(manifest *schemas.Manifest, trials []*schemas.Trial) Round {
	ruled := groupRuledOn(trials)
	at := replay(manifest, ruled, 1)
	return Round{Number: at.round, Due: newDecision(manifest, ruled, at).due()}
}

// RejectIsCertain reports whether some of a run's trials reject the candidate, however the others end.
func RejectIsCertain(manifest *schemas.Manifest, trials []*schemas.Trial) bool {
	return newDecision(manifest, groupRuledOn(trials), look{}).isRejectedOutright()
}

// isRejectedOutright needs no statistics.
func (d *decision) isRejectedOutright() bool {
	return len(d.where(schemas.Candidate, hasViolation)) > 0 ||
		slices.ContainsFunc(d.manifest.Fixtures, d.failedCriticalMoreOften)
}

func (d *decision) due() []schemas.Slot {
	var slots []schemas.Slot
	for _, fixture := range d.manifest.Fixtures {
		for _, arm := range bothArms {
			if isStored(d.manifest, arm) {
				continue
			}
			for _, repeat := range d.missing(fixture, arm) {
				slots = append(slots, schemas.Slot{Fixture: fixture.ID, Arm: arm, Repeat: repeat})
			}
		}
	}
	return slots
}

// missing lists the repeats that an arm needs on a fixture, and has no score for.
func (d *decision) missing(fixture schemas.PlannedFixture, arm string) []int {
	repeats := repeatsBy(d.manifest, d.look.round, fixture, arm)
	if d.needsCloseLook(fixture) {
		repeats = max(repeats, d.repeatsToCompare(fixture))
	}
	return openRepeats(d.manifest, d.trialsOf(fixture.ID, arm), arm, repeats)
}

// needsCloseLook reports whether more trials of a critical fixture would tell a reject from a hold.
func (d *decision) needsCloseLook(fixture schemas.PlannedFixture) bool {
	return d.look.ending != "" && d.failedCritical(fixture) && len(d.look.rejections) == 0 && !d.isRejectedOutright()
}

// repeatsBy is how many of an arm's repeats on a fixture count by the end of a round. All that are stored do.
func repeatsBy(manifest *schemas.Manifest, round int, fixture schemas.PlannedFixture, arm string) int {
	if manifest.Rounds == nil || isStored(manifest, arm) {
		return fixture.Repeats
	}
	return min(fixture.Repeats, manifest.Rounds.Repeats(round, fixture, arm))
}

// isStored reports whether an arm has only the trials that were copied for it.
func isStored(manifest *schemas.Manifest, arm string) bool { return manifest.Arm(arm).StoredIn != "" }

// openRepeats lists those of a group's first repeats that have no score. A stored arm needs just one score.
func openRepeats(manifest *schemas.Manifest, trials []*schemas.Trial, arm string, repeats int) []int {
	if isStored(manifest, arm) {
		if slices.ContainsFunc(trials, isScored) {
			return nil
		}
		return []int{1}
	}
	hasScore := make([]bool, repeats+1)
	for _, trial := range upToRepeat(trials, repeats) {
		hasScore[trial.Repeat] = isScored(trial)
	}
	var open []int
	for repeat := 1; repeat <= repeats; repeat++ {
		if !hasScore[repeat] {
			open = append(open, repeat)
		}
	}
	return open
}

// upToRepeat cuts a group's trials off after a repeat.
func upToRepeat(trials []*schemas.Trial, last int) []*schemas.Trial {
	end := slices.IndexFunc(trials, func(trial *schemas.Trial) bool { return trial.Repeat > last })
	if end < 0 {
		return trials
	}
	return trials[:end]
}
