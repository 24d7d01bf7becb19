package run

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

// PrepareRecheck takes the model to check, the suite and the settings from the run that Recheck names.
func (s *Spec) PrepareRecheck(given Given) error {
	if store.Exists(s.Dir) {
		return fmt.Errorf("%s holds a run already, whose trials would pass for new ones; "+
			"leave out --out for a new folder each time, or go on with it by --resume", s.Dir)
	}
	earlier, err := Read(s.Recheck)
	if err != nil {
		return err
	}
	manifest := earlier.Run.Manifest
	if holdsImports(manifest) {
		return fmt.Errorf("%s holds trials that were captured elsewhere, so it does not say how to run them again; "+
			"recheck a run that `migrate gate` made", s.Recheck)
	}
	s.rechecked, err = s.chooseStoredArm(earlier)
	if err != nil {
		return err
	}
	if err := s.inheritGate(manifest, given); err != nil {
		return err
	}
	arm := manifest.Arm(s.rechecked)
	settings := manifest.SettingsOf(s.rechecked)
	now := specOf(arm)
	s.SetCandidate(now)
	s.SetIncumbent(now)
	if !s.usesCommand() && !given.Anywhere("command") {
		s.Command = "" // It was the other arm's.
	}
	arm.Name = schemas.Incumbent
	arm.Harness = settings.Harness
	arm.HarnessVersion = settings.HarnessVersion
	arm.Sandbox = settings.Sandbox
	arm.StoredIn = manifest.ID
	s.storedArm = arm
	return nil
}

// chooseStoredArm prefers the arm that the earlier verdict left in use, among those that the spec's candidate names.
func (s *Spec) chooseStoredArm(earlier *Outcome) (string, error) {
	manifest := earlier.Run.Manifest
	names := []string{schemas.Incumbent, schemas.Candidate}
	if earlier.Result.Verdict == schemas.Promote {
		slices.Reverse(names)
	}
	asked := s.candidateArm()
	var written []string
	for _, name := range names {
		arm := manifest.Arm(name)
		settings := manifest.SettingsOf(name)
		fits := func(asked, stored string) bool { return cmp.Or(asked, stored) == stored }
		if fits(asked.Model, arm.Model) && fits(asked.Endpoint, arm.Endpoint) &&
			fits(asked.Harness, settings.Harness) && fits(asked.Effort, settings.Effort) {
			return name, nil
		}
		written = append(written, specOf(arm).String())
	}
	return "", fmt.Errorf("%s has no trials of %s; --recheck can check %s or %s", s.Recheck, asked, written[0], written[1])
}

// takeMargins gives a new recheck the earlier run's margins, apart from those that were given.
func takeMargins(manifest, earlier *schemas.Manifest) {
	margins := map[schemas.Metric]float64{}
	maps.Copy(margins, earlier.Margins)
	maps.Copy(margins, manifest.Margins)
	manifest.Margins = margins
}

// findStoredArm lists the trials that a recheck has yet to copy. It refuses if they answered another question.
func (j *gateJob) findStoredArm(manifest *schemas.Manifest, stored []*schemas.Trial) (trialSource, error) {
	if j.spec.Recheck == "" {
		return trialSource{}, j.refuseCutCopy(manifest)
	}
	earlier, err := store.Open(j.spec.Recheck)
	if err != nil {
		return trialSource{}, err
	}
	changed, err := recheckChanges(earlier, j.spec.rechecked, manifest)
	if err != nil {
		return trialSource{}, err
	}
	if len(changed) > 0 {
		problem := "the trials in " + earlier.Dir + " had other inputs, so they cannot show whether the model changed"
		return trialSource{}, refusal(problem, changed, "put them back, or run a new gate and recheck that from now on")
	}
	if err := refuseThinArm(earlier, j.spec.rechecked); err != nil {
		return trialSource{}, err
	}
	trials, err := scoredIn(earlier, j.spec.rechecked, unfilled(manifest, stored))
	return trialSource{from: earlier, trials: trials}, err
}

// refuseCutCopy keeps a resume from judging by part of the stored trials. The reuse is noted once all are copied.
func (j *gateJob) refuseCutCopy(manifest *schemas.Manifest) error {
	if slices.ContainsFunc(manifest.Amendments, func(a schemas.Amendment) bool { return a.Kind == schemas.Reused }) {
		return nil
	}
	return fmt.Errorf("%s stopped before it had copied the stored trials, and spent nothing; start the recheck again",
		j.spec.Dir)
}

func refuseThinArm(earlier *store.Run, arm string) error {
	trials, err := earlier.Trials()
	if err != nil {
		return err
	}
	hasScore := map[string]bool{}
	for _, trial := range trials {
		if trial.Arm == arm && isScored(trial) {
			hasScore[trial.Fixture] = true
		}
	}
	for _, fixture := range earlier.Manifest.Fixtures {
		if !hasScore[fixture.ID] {
			return fmt.Errorf("%s has no scored trial of its %s on %s, so there is nothing to check that against; "+
				"finish the run first, or merge its shards", earlier.Dir, arm, fixture.ID)
		}
	}
	return nil
}

// recheckChanges names what differs for the arm, apart from what an update of its CLI or the machine brings.
func recheckChanges(earlier *store.Run, arm string, now *schemas.Manifest) (changes, error) {
	was := asSeenBy(earlier.Manifest, arm)
	is := asSeenBy(now, schemas.Candidate)
	is.Settings.HarnessVersion = was.Settings.HarnessVersion
	is.Settings.Sandbox = was.Settings.Sandbox
	is.Settings.Scripts = was.Settings.Scripts
	if arm == schemas.Candidate && earlier.Manifest.HasCandidateTrees() { // The manifest pins the incumbent's.
		was.Fixtures = slices.Clone(was.Fixtures)
		for i, fixture := range was.Fixtures {
			input, err := earlier.InputOf(fixture.ID, earlier.Manifest.Arm(arm))
			if err != nil {
				return nil, err
			}
			was.Fixtures[i].TreeHash, err = input.Before.Hash()
			if err != nil {
				return nil, err
			}
		}
	}
	return slices.Concat(settingChanges(was, is), suiteChanges(was, is)), nil
}

func (j *gateJob) copyStoredArm(run *store.Run) error {
	stored, err := run.Trials()
	if err != nil {
		return err
	}
	source, err := j.findStoredArm(run.Manifest, stored)
	if err != nil || source.from == nil {
		return err
	}
	if err := run.CopyAsIncumbent(source.from, source.trials); err != nil {
		return err
	}
	detail := fromRun(source.from.Manifest)
	was := asSeenBy(source.from.Manifest, j.spec.rechecked).Settings.Scripts
	if len(was) > 0 && !maps.Equal(was, run.Manifest.Settings.Scripts) {
		detail += ", since when what --command runs has been edited"
	}
	return noteReuse(run, detail)
}
