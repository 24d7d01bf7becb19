package run

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

// reusable lists the incumbent's trials in an earlier run that fill open slots of this one, each its own repeat.
func reusable(manifest *schemas.Manifest, open []schemas.Slot, earlier *store.Run) ([]*schemas.Trial, error) {
	if changed := incumbentChanges(*earlier.Manifest, manifest); len(changed) > 0 {
		problem := "the incumbent's trials in " + earlier.Dir + " had other inputs"
		return nil, refusal(problem, changed, "leave out --reuse to run the incumbent again")
	}
	return scoredIn(earlier, schemas.Incumbent, open)
}

// scoredIn lists an arm's scored trials in an earlier run whose repeat is among the incumbent's open slots.
func scoredIn(earlier *store.Run, arm string, open []schemas.Slot) ([]*schemas.Trial, error) {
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
		slot := schemas.Slot{Fixture: trial.Fixture, Arm: schemas.Incumbent, Repeat: trial.Repeat}
		if trial.Arm == arm && isScored(trial) && isOpen[slot] {
			found = append(found, trial)
		}
	}
	return found, nil
}

// unfilled lists every slot that the run could ever need and has no score for, whether or not it is due yet.
func unfilled(manifest *schemas.Manifest, stored []*schemas.Trial) []schemas.Slot {
	scored := map[schemas.Slot]bool{}
	for _, trial := range stored {
		scored[trial.Slot] = isScored(trial)
	}
	return slices.DeleteFunc(schedule(manifest), func(slot schemas.Slot) bool { return scored[slot] })
}

// incumbentChanges names what differs for the incumbent, on the fixtures that both runs have.
func incumbentChanges(earlier schemas.Manifest, now *schemas.Manifest) []string {
	was := asSeenBy(&earlier, schemas.Incumbent)
	is := asSeenBy(now, schemas.Incumbent)
	changed := slices.Concat(settingChanges(was, is), unpinnedEdits(was, is))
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

// asSeenBy gives the manifest that a run would have if that arm were its incumbent, and had no other beside it.
func asSeenBy(manifest *schemas.Manifest, name string) *schemas.Manifest {
	arm := manifest.Arm(name)
	seen := *manifest
	seen.Arms = []schemas.Arm{{Name: schemas.Incumbent, Model: arm.Model, Endpoint: arm.Endpoint}}
	seen.Settings = manifest.SettingsOf(name)
	seen.Servers = nil
	if arm.Endpoint == "" {
		seen.Servers = manifest.Servers.Of(seen.Settings.Harness)
	}
	if harnesses.Info(seen.Settings.Harness).Name != "" { // Any --command was the other arm's.
		seen.Settings.Command = ""
		seen.Settings.Scripts = nil
	}
	return &seen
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
	if err := noteReuse(run, fromRun(earlier.Manifest)); err != nil {
		return err
	}
	return run.CopyAttempts(earlier, trials)
}

func fromRun(earlier *schemas.Manifest) string {
	return fmt.Sprintf("from run %s of %s", earlier.ID, earlier.Created.Format(time.DateOnly))
}

func noteReuse(run *store.Run, detail string) error {
	manifest := *run.Manifest
	amendment := schemas.Amendment{Kind: schemas.Reused, Detail: detail}
	if !hasAmendment(&manifest, amendment) {
		amend(&manifest, amendment)
	}
	return run.SaveManifest(&manifest)
}

// A loan is an earlier run's trials, which fill slots of the incumbent's in this one.
type loan struct {
	from   *store.Run
	trials []*schemas.Trial
}

// findLoans looks in the run that --reuse names, and in those of the other candidates. No slot is filled twice.
func (j *gateJob) findLoans(manifest *schemas.Manifest, stored []*schemas.Trial) ([]loan, error) {
	lenders, err := store.Rivals(j.spec.Dir)
	if err != nil {
		return nil, err
	}
	if len(pending(manifest, stored)) == 0 {
		lenders = nil // A run that is over keeps its verdict, however far the others go.
	}
	if j.spec.Reuse != "" {
		earlier, err := store.Open(j.spec.Reuse)
		if err != nil {
			return nil, err
		}
		lenders = slices.Insert(lenders, 0, earlier)
	}
	var loans []loan
	for _, lender := range lenders {
		trials, err := reusable(manifest, unfilled(manifest, stored), lender)
		if err != nil {
			return nil, err
		}
		loans = append(loans, loan{from: lender, trials: trials})
		stored = slices.Concat(stored, trials)
	}
	return loans, nil
}

// borrow copies what can be reused. It looks again under the lock, since another candidate may have run meanwhile.
func (j *gateJob) borrow(run *store.Run) error {
	if run.Manifest.IsRecheck() {
		return j.copyStoredArm(run)
	}
	stored, err := run.Trials()
	if err != nil {
		return err
	}
	loans, err := j.findLoans(run.Manifest, stored)
	if err != nil {
		return err
	}
	for _, loan := range loans {
		if err := reuse(run, loan.from, loan.trials); err != nil {
			return err
		}
	}
	return nil
}
