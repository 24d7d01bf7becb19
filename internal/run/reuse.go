package run

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

// reusable lists the incumbent's trials in an earlier run that fill open slots of this one, each its own repeat.
func reusable(manifest *schemas.Manifest, open []schemas.Slot, earlier *store.Run) ([]*schemas.Trial, error) {
	if changed := incumbentChanges(*earlier.Manifest, manifest); len(changed) > 0 {
		problem := "the incumbent's trials in " + earlier.Dir + " had other inputs"
		return nil, refusal(problem, changed, "leave out --reuse to run the incumbent again")
	}
	trials, err := earlier.Trials()
	if err != nil {
		return nil, err
	}
	wanted := map[schemas.Slot]bool{}
	for _, slot := range open {
		wanted[slot] = slot.Arm == schemas.Incumbent
	}
	return slices.DeleteFunc(trials, func(t *schemas.Trial) bool { return !wanted[t.Slot] || !isScored(t) }), nil
}

// incumbentChanges names what differs for the incumbent, on the fixtures that both runs have.
func incumbentChanges(earlier schemas.Manifest, now *schemas.Manifest) []string {
	earlier.Arms = gateArms(earlier.Model(schemas.Incumbent), now.Model(schemas.Candidate))
	changed := slices.Concat(settingChanges(&earlier, now), unpinnedEdits(&earlier, now))
	if earlier.Context.Hash != now.Context.Hash { // That changes every tree, and is named already.
		return changed
	}
	for _, fixture := range now.Fixtures {
		if was, found := earlier.Fixture(fixture.ID); found {
			changed = append(changed, fixtureChanges(was, fixture)...)
		}
	}
	return changed
}

// unpinnedEdits goes by a script's time where the earlier run has no hash of it. The first release stored none.
func unpinnedEdits(earlier, now *schemas.Manifest) []string {
	var changed []string
	for _, name := range slices.Sorted(maps.Keys(now.Settings.Scripts)) {
		if _, pinned := earlier.Settings.Scripts[name]; pinned {
			continue
		}
		info, err := os.Stat(name)
		if err == nil && info.ModTime().After(earlier.Created) {
			changed = append(changed, name+" was saved after that run began")
		}
	}
	return changed
}

// reuse copies those trials into the run, having first put that on its record.
func reuse(run, earlier *store.Run, trials []*schemas.Trial) error {
	if len(trials) == 0 {
		return nil
	}
	manifest := *run.Manifest
	from := fmt.Sprintf("from run %s of %s", earlier.Manifest.ID, earlier.Manifest.Created.Format(time.DateOnly))
	amendment := schemas.Amendment{Kind: schemas.Reused, Detail: from}
	if !hasAmendment(&manifest, amendment) {
		amend(&manifest, amendment)
	}
	if err := run.SaveManifest(&manifest); err != nil {
		return err
	}
	return run.CopyAttempts(earlier, trials)
}
