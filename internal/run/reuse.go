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
	isOpen := map[schemas.Slot]bool{}
	for _, slot := range open {
		isOpen[slot] = true
	}
	var found []*schemas.Trial
	for _, trial := range trials {
		if trial.Arm == schemas.Incumbent && isScored(trial) && isOpen[trial.Slot] {
			found = append(found, trial)
		}
	}
	return found, nil
}

// incumbentChanges names what differs for the incumbent, on the fixtures that both runs have.
func incumbentChanges(earlier schemas.Manifest, now *schemas.Manifest) []string {
	// The candidate may differ, so this copy takes the new one.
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

// reuse copies an earlier run's trials into this one, having first put that in its manifest.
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
