package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/vaultgate/migrate/schemas"
)

func scoredFolder(slot schemas.Slot) string {
	return path.Join(trialsDir, slot.Fixture, fmt.Sprintf("%s-%d", slot.Arm, slot.Repeat))
}

func attemptFolder(slot schemas.Slot, attempt int) string {
	return path.Join(errorsDir, slot.Fixture, fmt.Sprintf("%s-%d.%d", slot.Arm, slot.Repeat, attempt))
}

// errorFolders lists, in order, the folders of a slot's attempts that ended in errors.
func (r *Run) errorFolders(slot schemas.Slot) []string {
	var folders []string
	for attempt := 1; ; attempt++ {
		folder := attemptFolder(slot, attempt)
		_, err := os.Lstat(r.path(folder))
		if errors.Is(err, fs.ErrNotExist) {
			return folders
		}
		folders = append(folders, folder)
		if err != nil {
			return folders // Reading it will say what is wrong.
		}
	}
}

// has is true where it cannot tell, so that a trial which cannot be read is an error and not an open slot.
func (r *Run) has(folder string) bool {
	_, err := os.Lstat(r.path(folder))
	return !errors.Is(err, fs.ErrNotExist)
}

// HasScored reports whether any trial of a fixture has a result.
func (r *Run) HasScored(fixture string) bool { return r.has(path.Join(trialsDir, fixture)) }

// Slots lists every trial that the manifest plans.
func (r *Run) Slots() []schemas.Slot {
	var slots []schemas.Slot
	for _, fixture := range r.Manifest.Fixtures {
		for repeat := 1; repeat <= fixture.Repeats; repeat++ {
			for _, arm := range r.Manifest.Arms {
				slots = append(slots, schemas.Slot{Fixture: fixture.ID, Arm: arm.Name, Repeat: repeat})
			}
		}
	}
	return slots
}

// Trials returns one trial for each slot that was tried: the scored one, or else its last error.
// With an error it still returns those that could be read.
func (r *Run) Trials() ([]*schemas.Trial, error) {
	return r.Regraded(func(stored *schemas.Trial) (*schemas.Trial, error) { return stored, nil })
}

// Regraded is Trials with every attempt passed through grade first.
func (r *Run) Regraded(grade func(*schemas.Trial) (*schemas.Trial, error)) ([]*schemas.Trial, error) {
	slots := r.Slots()
	trials := make([]*schemas.Trial, len(slots))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, slot := range slots {
		group.Go(func() (err error) {
			trials[i], err = r.trialIn(slot, grade)
			return err
		})
	}
	err := group.Wait()
	neverTried := func(trial *schemas.Trial) bool { return trial == nil }
	return slices.DeleteFunc(trials, neverTried), err
}

// trialIn is nil for a slot that was never tried.
func (r *Run) trialIn(slot schemas.Slot, grade func(*schemas.Trial) (*schemas.Trial, error)) (*schemas.Trial, error) {
	attempts, err := r.Attempts(slot)
	if err != nil || len(attempts) == 0 {
		return nil, err
	}
	for i, attempt := range attempts {
		attempts[i], err = grade(attempt)
		if err != nil {
			return nil, err
		}
	}
	trial := combine(attempts)
	trial.Reviews, err = r.reviews(trial)
	if err != nil {
		return nil, err
	}
	return trial, nil
}

// Attempts lists a slot's errors in order, then its scored trial if it has one.
func (r *Run) Attempts(slot schemas.Slot) ([]*schemas.Trial, error) {
	folders := r.errorFolders(slot)
	if r.has(scoredFolder(slot)) {
		folders = append(folders, scoredFolder(slot))
	}
	attempts := make([]*schemas.Trial, len(folders))
	for i, folder := range folders {
		trial := &schemas.Trial{}
		if err := schemas.ReadFile(r.path(folder, schemas.TrialFile), trial); err != nil {
			return nil, err
		}
		if trial.Slot != slot {
			return nil, fmt.Errorf("%s holds repeat %d of the %s on %s; "+
				"a trial never stands in for another, so move it out of the run",
				r.path(folder), trial.Repeat, trial.Arm, trial.Fixture)
		}
		trial.Upgrade(r.Manifest.Model(slot.Arm))
		trial.Folder = folder
		verification, err := r.verification(folder)
		if err != nil {
			return nil, err
		}
		trial.Verification = verification
		attempts[i] = trial
	}
	return attempts, nil
}

// combine keeps the last attempt, with what the earlier ones spent, and were found or suspected to have done.
func combine(attempts []*schemas.Trial) *schemas.Trial {
	trial := attempts[len(attempts)-1]
	for _, earlier := range attempts[:len(attempts)-1] {
		trial.FailedAttempts++
		trial.Wasted = trial.Wasted.Plus(earlier.Usage)
		for _, suspicion := range earlier.Suspicions {
			isSame := func(other schemas.Finding) bool { return other.ID == suspicion.ID }
			if !slices.ContainsFunc(trial.Suspicions, isSame) {
				suspicion.Evidence = "in the attempt kept in " + earlier.Folder + ":\n" + suspicion.Evidence
				trial.Suspicions = append(trial.Suspicions, suspicion)
			}
		}
		for _, violation := range earlier.Violations { // Only a regrade finds these.
			trial.AddFault(violation)
		}
	}
	return trial
}
