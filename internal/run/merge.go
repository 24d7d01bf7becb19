package run

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

// Merge joins the shards of a run in dir. Done again after a crash, it copies only what is missing.
func Merge(dir string, shards []string) (*Outcome, error) {
	var parts []*store.Run
	for _, shard := range shards {
		part, err := store.Open(shard)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	if err := checkParts(parts); err != nil {
		return nil, err
	}
	run, err := store.Gate.Acquire(dir)
	if err != nil {
		return nil, err
	}
	defer run.Release()
	if err := beginMerge(run, parts); err != nil {
		return nil, err
	}
	for _, slot := range run.Slots() {
		for _, part := range parts {
			if err := mergeSlot(run, part, slot); err != nil {
				return nil, err
			}
		}
	}
	return Conclude(run)
}

// checkParts refuses runs that are not parts of one run, or that score a slot twice.
func checkParts(parts []*store.Run) error {
	first := parts[0]
	scoredIn := map[schemas.Slot]string{}
	for _, part := range parts {
		if changed := shardChanges(first.Manifest, part.Manifest); len(changed) > 0 {
			problem := first.Dir + " and " + part.Dir + " are not parts of one run"
			return refusal(problem, changed, "give every shard the same flags and files")
		}
		trials, err := part.Trials()
		if err != nil {
			return err
		}
		for _, trial := range trials {
			if !isScored(trial) {
				continue
			}
			if other, twice := scoredIn[trial.Slot]; twice {
				return scoredTwice(other, part.Dir, trial.Slot)
			}
			scoredIn[trial.Slot] = part.Dir
		}
	}
	return nil
}

func scoredTwice(one, other string, slot schemas.Slot) error {
	return fmt.Errorf("%s and %s both score repeat %d of the %s on %s, and neither may be preferred; "+
		"merge each shard once", one, other, slot.Repeat, slot.Arm, slot.Fixture)
}

// wholeManifest dates from the earliest part, and has every part's amendments.
func wholeManifest(parts []*store.Run) *schemas.Manifest {
	whole := *parts[0].Manifest
	whole.ID = newID()
	whole.Shard = ""
	whole.Amendments = nil
	whole.Drafting = nil
	for _, part := range parts {
		for harness, servers := range part.Manifest.Servers { // An older shard has none on record.
			whole.Servers = whole.Servers.With(harness, servers...)
		}
		whole.Drafting = sumDrafting(whole.Drafting, part.Manifest.Drafting)
		whole.ByPurpose = whole.ByPurpose && part.Manifest.ByPurpose // An older shard's reject must stand.
		if part.Manifest.Created.Before(whole.Created) {
			whole.Created = part.Manifest.Created
		}
		for _, amendment := range part.Manifest.Amendments {
			if !hasAmendment(&whole, amendment) {
				whole.Amendments = append(whole.Amendments, amendment)
			}
		}
	}
	return &whole
}

// sumDrafting adds what two shards spent before they began. Either may have spent nothing.
func sumDrafting(one, other *schemas.Drafting) *schemas.Drafting {
	if one == nil || other == nil {
		return cmp.Or(one, other)
	}
	return new(one.With(other.Usage, other.Unmetered))
}

// beginMerge stores the inputs in a new run, or checks that the run that is there is the same merge.
func beginMerge(into *store.Run, parts []*store.Run) error {
	whole := wholeManifest(parts)
	if into.Manifest != nil {
		if len(shardChanges(into.Manifest, whole)) > 0 || into.Manifest.Shard != "" {
			return fmt.Errorf("%s holds another run; name a new folder with --out", into.Dir)
		}
		return nil
	}
	for _, fixture := range whole.Fixtures {
		if err := into.CopyInput(parts[0], fixture.ID); err != nil {
			return err
		}
	}
	return into.SaveManifest(whole)
}

// mergeSlot copies the part's attempts at a slot, apart from those that an earlier merge copied.
func mergeSlot(into, part *store.Run, slot schemas.Slot) error {
	have, err := into.Attempts(slot)
	if err != nil {
		return err
	}
	attempts, err := part.Attempts(slot)
	if err != nil {
		return err
	}
	var missing []*schemas.Trial
	for _, attempt := range attempts {
		isCopy := func(other *schemas.Trial) bool { return other.Finished.Equal(attempt.Finished) }
		if !slices.ContainsFunc(have, isCopy) {
			missing = append(missing, attempt)
		}
	}
	if slices.ContainsFunc(have, isScored) && slices.ContainsFunc(missing, isScored) {
		return scoredTwice(into.Dir, part.Dir, slot)
	}
	return into.CopyAttempts(part, missing)
}
