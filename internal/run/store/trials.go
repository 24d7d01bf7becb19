package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/vaultgate/migrate/internal/vault/tree"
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
	for attempt := 1; r.has(attemptFolder(slot, attempt)); attempt++ {
		folders = append(folders, attemptFolder(slot, attempt))
	}
	return folders
}

// Stage makes a folder in which to gather a trial's evidence.
func (r *Run) Stage() (string, error) { return os.MkdirTemp(r.path(partialDir), "") }

// Commit moves a staged trial into its slot in one step, and returns where it went.
// One that ended in an error is kept apart and leaves the slot open. A scored one is never replaced.
func (r *Run) Commit(stage string, trial *schemas.Trial) (folder string, err error) {
	folder = scoredFolder(trial.Slot)
	if r.has(folder) {
		return "", fmt.Errorf("%s is already scored, and is never replaced", r.path(folder))
	}
	if trial.Status == schemas.Error {
		folder = attemptFolder(trial.Slot, len(r.errorFolders(trial.Slot))+1)
	}
	parent := filepath.Dir(r.path(folder))
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	if err := syncTree(stage); err != nil {
		return "", err
	}
	if err := os.Rename(stage, r.path(folder)); err != nil {
		return "", err
	}
	_ = os.Remove(stage + begunSuffix) // A copied or imported trial has no such note.
	return folder, syncOne(parent)
}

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
	return slices.DeleteFunc(trials, func(trial *schemas.Trial) bool { return trial == nil }), err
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
			if !slices.ContainsFunc(trial.Suspicions, func(f schemas.Finding) bool { return f.ID == suspicion.ID }) {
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

func (r *Run) reviews(trial *schemas.Trial) ([]schemas.Review, error) {
	var stored schemas.Reviews
	err := schemas.ReadFile(r.path(trial.Folder, schemas.ReviewFile), &stored)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for i := range stored.Reviews {
		stored.Reviews[i].Upgrade()
	}
	return stored.Reviews, nil
}

// AddReview records what a person found, beside the trial that it leaves as it was.
func (r *Run) AddReview(trial *schemas.Trial, review schemas.Review) error {
	trial.Reviews = append(trial.Reviews, review)
	reviews := &schemas.Reviews{Version: schemas.Version, Reviews: trial.Reviews}
	return WriteDocument(r.path(trial.Folder, schemas.ReviewFile), reviews)
}

// Evidence is what a stored trial left.
type Evidence struct {
	Trace      *schemas.Trace
	Transcript schemas.Transcript
	After      tree.Tree
}

// Evidence reads a trial's trace, and rebuilds its resulting tree from the before-state.
func (r *Run) Evidence(trial *schemas.Trial, before tree.Tree) (Evidence, error) {
	evidence := Evidence{
		Trace:      &schemas.Trace{},
		Transcript: schemas.Transcript(r.path(trial.Folder, schemas.TranscriptFile)),
	}
	traceFile := r.path(trial.Folder, schemas.TraceFile)
	if err := schemas.ReadFile(traceFile, evidence.Trace); err != nil {
		return evidence, err
	}
	capture := evidence.Trace.Capture
	leavesVault := func(change schemas.Change) bool { return !filepath.IsLocal(change.Path) }
	if capture == nil || slices.ContainsFunc(capture.Changes, leavesVault) {
		return evidence, damaged(traceFile)
	}
	evidence.After = before.Apply(capture.Changes, r.path(trial.Folder, schemas.ChangesDir))
	return evidence, nil
}

// CopyAttempts brings attempts over from another run.
func (r *Run) CopyAttempts(from *Run, attempts []*schemas.Trial) error {
	for _, attempt := range attempts {
		stage, err := r.Stage()
		if err != nil {
			return err
		}
		if err := tree.Copy(from.path(attempt.Folder), stage); err != nil {
			return err
		}
		if _, err := r.Commit(stage, attempt); err != nil {
			return err
		}
	}
	return nil
}
