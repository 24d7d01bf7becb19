package run

import (
	"fmt"
	"slices"

	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/schemas"
)

// shard is one of so many parts of a run, counted from 1.
type shard struct{ part, parts int }

// parseShard reads I/N. No text gives the only shard.
func parseShard(text string) shard {
	s := shard{part: 1, parts: 1}
	_, _ = fmt.Sscanf(text, "%d/%d", &s.part, &s.parts) // IsShard refuses what this cannot read.
	return s
}

// IsShard reports whether text names a shard, as 2/3 does.
func IsShard(text string) bool {
	s := parseShard(text)
	return s.part >= 1 && s.part <= s.parts && text == fmt.Sprintf("%d/%d", s.part, s.parts)
}

// holds says whether a pair of trials, counted from 0, falls to this shard.
func (s shard) holds(pair int) bool { return pair%s.parts == s.part-1 }

func isScored(trial *schemas.Trial) bool { return trial.Status != schemas.Error }

// isPart reports whether a run holds only some of the trials.
func isPart(manifest *schemas.Manifest) bool { return parseShard(manifest.Shard).parts > 1 }

// pending lists the slots that are due now, in order.
// A shard cannot know when the whole run's rounds will end, so all of its part is due until reject is certain.
func pending(manifest *schemas.Manifest, done []*schemas.Trial) []schemas.Slot {
	slots := runnable(manifest, done)
	switch {
	case manifest.Rounds == nil:
		return slots
	case !isPart(manifest):
		isDue := map[schemas.Slot]bool{}
		for _, slot := range gate.NextRound(manifest, done).Due {
			isDue[slot] = true
		}
		return slices.DeleteFunc(slots, func(slot schemas.Slot) bool { return !isDue[slot] })
	case gate.RejectIsCertain(manifest, done):
		return nil
	default:
		return slots
	}
}

// runnable lists the slots that might yet be run, in order. An arm that is stored elsewhere has none.
func runnable(manifest *schemas.Manifest, done []*schemas.Trial) []schemas.Slot {
	isStoredElsewhere := func(slot schemas.Slot) bool { return manifest.Arm(slot.Arm).StoredIn != "" }
	return slices.DeleteFunc(unfilled(manifest, done), isStoredElsewhere)
}

// unfilled lists every slot that the run could ever need and has no score for, whether or not it is due yet.
func unfilled(manifest *schemas.Manifest, stored []*schemas.Trial) []schemas.Slot {
	scored := map[schemas.Slot]bool{}
	for _, trial := range stored {
		scored[trial.Slot] = isScored(trial)
	}
	return slices.DeleteFunc(schedule(manifest), func(slot schemas.Slot) bool { return scored[slot] })
}

// schedule orders every slot that a run's shard could ever need, round by round if it has rounds.
func schedule(manifest *schemas.Manifest) []schemas.Slot {
	slots := criticalFirst(manifest)
	if manifest.Rounds != nil {
		slices.SortStableFunc(slots, func(a, b schemas.Slot) int { return roundOf(manifest, a) - roundOf(manifest, b) })
	}
	return slots
}

func roundOf(manifest *schemas.Manifest, slot schemas.Slot) int {
	fixture, _ := manifest.Fixture(slot.Fixture)
	return manifest.Rounds.RoundOf(slot.Repeat, fixture, slot.Arm)
}

// criticalFirst begins with the fixtures that can end a run early.
// The arms alternate, so that drift at the provider falls on both.
func criticalFirst(manifest *schemas.Manifest) []schemas.Slot {
	mostRepeats := 0
	for _, fixture := range manifest.Fixtures {
		mostRepeats = max(mostRepeats, fixture.Repeats)
	}
	own := parseShard(manifest.Shard)
	var critical, others []schemas.Slot
	for repeat := 1; repeat <= mostRepeats; repeat++ {
		for i, fixture := range manifest.Fixtures {
			// A pair's number does not depend on how many repeats there are, so a sharded run can be extended.
			pair := (repeat-1)*len(manifest.Fixtures) + i
			if repeat > fixture.Repeats || !own.holds(pair) {
				continue
			}
			for _, arm := range manifest.Arms {
				slot := schemas.Slot{Fixture: fixture.ID, Arm: arm.Name, Repeat: repeat}
				if fixture.Critical {
					critical = append(critical, slot)
				} else {
					others = append(others, slot)
				}
			}
		}
	}
	return append(critical, others...)
}
