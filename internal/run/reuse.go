package run

import (
	"cmp"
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

// trialSource is an earlier run, with those of its trials that fill slots of the incumbent's in this one.
type trialSource struct {
	from   *store.Run
	trials []*schemas.Trial
}

// findTrialSources looks in the run that --reuse names, and in those of the other candidates. No slot is filled twice.
func (j *gateJob) findTrialSources(manifest *schemas.Manifest, stored []*schemas.Trial) ([]trialSource, error) {
	earlierRuns, err := store.Rivals(j.spec.Dir)
	if err != nil {
		return nil, err
	}
	if len(pending(manifest, stored)) == 0 {
		earlierRuns = nil // A run that is over keeps its verdict, however far the others go.
	}
	if j.spec.Reuse != "" {
		earlier, err := store.Open(j.spec.Reuse)
		if err != nil {
			return nil, err
		}
		earlierRuns = slices.Insert(earlierRuns, 0, earlier)
	}
	var sources []trialSource
	for _, earlier := range earlierRuns {
		trials, err := reusable(manifest, unfilled(manifest, stored), earlier)
		if err != nil {
			return nil, err
		}
		sources = append(sources, trialSource{from: earlier, trials: trials})
		stored = slices.Concat(stored, trials)
	}
	return sources, nil
}

// findReusable lists the trials that the run would copy, and copies none.
func (j *gateJob) findReusable() error {
	if j.manifest.IsRecheck() {
		source, err := j.findStoredArm(j.manifest, j.stored)
		for _, trial := range source.trials {
			trial.Arm = schemas.Incumbent
		}
		j.reusable = source.trials
		return err
	}
	sources, err := j.findTrialSources(j.manifest, j.stored)
	for _, source := range sources {
		j.reusable = append(j.reusable, source.trials...)
	}
	return err
}

// copyReusable looks again under the lock, since another candidate may have run meanwhile.
func (j *gateJob) copyReusable(run *store.Run) error {
	if run.Manifest.IsRecheck() {
		return j.copyStoredArm(run)
	}
	stored, err := run.Trials()
	if err != nil {
		return err
	}
	sources, err := j.findTrialSources(run.Manifest, stored)
	if err != nil {
		return err
	}
	for _, source := range sources {
		if err := reuse(run, source.from, source.trials); err != nil {
			return err
		}
	}
	return nil
}

// earlierRuns lists the runs that trials are taken from, with those beside them, all of which hold the answers.
func (s *Spec) earlierRuns() []string {
	earlier := cmp.Or(s.Recheck, s.Reuse)
	if earlier == "" {
		return nil
	}
	return append(store.Beside(earlier), earlier)
}
