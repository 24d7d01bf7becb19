package runner

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"

	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

// Reusable lists the incumbent's trials in an earlier run that fill slots of this one, each its own repeat.
func Reusable(manifest *schemas.Manifest, slots []schemas.Slot, earlier *store.Run) ([]*schemas.Trial, error) {
	theirs := *earlier.Manifest
	theirs.Arms = []schemas.Arm{{Name: schemas.Incumbent, Model: theirs.Model(schemas.Incumbent)}, {Name: schemas.Candidate, Model: manifest.Model(schemas.Candidate)}}
	changed := slices.Concat(settingChanges(&theirs, manifest), unpinnedEdits(&theirs, manifest))
	for _, fixture := range manifest.Fixtures {
		if was, found := theirs.Fixture(fixture.ID); found && theirs.Context.Hash == manifest.Context.Hash {
			changed = append(changed, fixtureChanges(was, fixture)...)
		}
	}
	if len(changed) > 0 {
		return nil, refusal("the incumbent's trials in "+earlier.Dir+" had other inputs", changed, "leave out --reuse to run the incumbent again")
	}
	trials, err := earlier.Trials()
	open := map[schemas.Slot]bool{}
	for _, slot := range slots {
		open[slot] = slot.Arm == schemas.Incumbent
	}
	return slices.DeleteFunc(trials, func(t *schemas.Trial) bool { return !open[t.Slot] || t.Status == schemas.Error }), err
}

// unpinnedEdits goes by a script's time where the earlier run has no hash of it, as one from the first release has not.
func unpinnedEdits(earlier, now *schemas.Manifest) []string {
	var changed []string
	for _, name := range slices.Sorted(maps.Keys(now.Settings.Scripts)) {
		_, pinned := earlier.Settings.Scripts[name]
		if info, err := os.Stat(name); !pinned && err == nil && info.ModTime().After(earlier.Created) {
			changed = append(changed, name+" was saved after that run began")
		}
	}
	return changed
}

// Reuse copies those trials into the run, having first put that on its record.
func Reuse(run, earlier *store.Run, trials []*schemas.Trial) error {
	if len(trials) == 0 {
		return nil
	}
	manifest := *run.Manifest
	from := fmt.Sprintf("from run %s of %s", earlier.Manifest.ID, earlier.Manifest.Created.Format("2006-01-02"))
	if !hasAmendment(&manifest, schemas.Reused, from) {
		amend(&manifest, schemas.Reused, from, "")
	}
	if err := run.SaveManifest(&manifest); err != nil {
		return err
	}
	return run.CopyAttempts(earlier, trials)
}

func hasAmendment(manifest *schemas.Manifest, kind schemas.AmendmentKind, detail string) bool {
	return slices.ContainsFunc(manifest.Amendments, func(a schemas.Amendment) bool { return a.Kind == kind && a.Detail == detail })
}

// CheckMerge refuses runs that are not parts of one run, or that score a slot twice. It returns the manifest of the whole.
func CheckMerge(parts []*store.Run) (*schemas.Manifest, error) {
	first := parts[0]
	whole := *first.Manifest
	whole.ID, whole.Shard, whole.Amendments = newID(), "", nil
	scoredIn := map[schemas.Slot]string{}
	for _, part := range parts {
		if changed := differences(first.Manifest, part.Manifest); len(changed) > 0 {
			return nil, refusal(first.Dir+" and "+part.Dir+" are not parts of one run", changed, "give every shard the same flags and files")
		}
		if part.Manifest.Created.Before(whole.Created) {
			whole.Created = part.Manifest.Created
		}
		for _, amendment := range part.Manifest.Amendments {
			if !hasAmendment(&whole, amendment.Kind, amendment.Detail) {
				whole.Amendments = append(whole.Amendments, amendment)
			}
		}
		trials, err := part.Trials()
		if err != nil {
			return nil, err
		}
		for _, trial := range slices.DeleteFunc(trials, func(t *schemas.Trial) bool { return t.Status == schemas.Error }) {
			if other, twice := scoredIn[trial.Slot]; twice {
				return nil, conflict(other, part.Dir, trial.Slot)
			}
			scoredIn[trial.Slot] = part.Dir
		}
	}
	return &whole, nil
}

func conflict(a, b string, slot schemas.Slot) error {
	return fmt.Errorf("%s and %s both score repeat %d of the %s on %s, and neither may be preferred; merge each shard once",
		a, b, slot.Repeat, slot.Arm, slot.Fixture)
}

func differences(a, b *schemas.Manifest) []string {
	changed := slices.Concat(settingChanges(a, b), suiteChanges(a, b))
	if a.Repeats != b.Repeats {
		changed = append(changed, change("--repeats", strconv.Itoa(a.Repeats), strconv.Itoa(b.Repeats)))
	}
	if !maps.Equal(a.Margins, b.Margins) || !slices.Equal(a.Require, b.Require) {
		changed = append(changed, "--margin or --require differs")
	}
	return changed
}

// Merge copies the parts into a run. Done again after a crash, it copies only what is missing.
func Merge(into *store.Run, whole *schemas.Manifest, parts []*store.Run) error {
	if into.Manifest == nil {
		for _, fixture := range whole.Fixtures {
			input, err := parts[0].Input(fixture.ID)
			if err == nil {
				err = into.SaveInput(input.Fixture, input.Before)
			}
			if err != nil {
				return err
			}
		}
		if err := into.SaveManifest(whole); err != nil {
			return err
		}
	} else if changed := differences(into.Manifest, whole); len(changed) > 0 || into.Manifest.Shard != "" {
		return fmt.Errorf("%s holds another run; name a new folder with --out", into.Dir)
	}
	for _, slot := range into.Slots() {
		for _, part := range parts {
			if err := mergeSlot(into, part, slot); err != nil {
				return err
			}
		}
	}
	return nil
}

func mergeSlot(into, part *store.Run, slot schemas.Slot) error {
	have, err := into.Attempts(slot)
	if err != nil {
		return err
	}
	attempts, err := part.Attempts(slot)
	if err != nil {
		return err
	}
	attempts = slices.DeleteFunc(attempts, func(t *schemas.Trial) bool {
		return slices.ContainsFunc(have, func(h *schemas.Trial) bool { return h.Finished.Equal(t.Finished) })
	})
	isScored := func(t *schemas.Trial) bool { return t.Status != schemas.Error }
	if slices.ContainsFunc(have, isScored) && slices.ContainsFunc(attempts, isScored) {
		return conflict(into.Dir, part.Dir, slot)
	}
	return into.CopyAttempts(part, attempts)
}
