package store

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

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

// CopyAsIncumbent brings over the scored trials of either arm of another run, to stand as this run's incumbent's.
// Of their reviews only the rulings on findings come too: the new trials have no rework or judged citations to match.
func (r *Run) CopyAsIncumbent(from *Run, trials []*schemas.Trial) error {
	for _, trial := range trials {
		stage, err := r.Stage()
		if err != nil {
			return err
		}
		if err := tree.Copy(from.path(trial.Folder), stage); err != nil {
			return err
		}
		grade := &schemas.Trial{}
		if err := schemas.ReadFile(filepath.Join(stage, schemas.TrialFile), grade); err != nil {
			return err
		}
		grade.Arm = schemas.Incumbent
		if err := WriteDocument(filepath.Join(stage, schemas.TrialFile), grade); err != nil {
			return err
		}
		if err := keepRulings(stage, trial.Reviews); err != nil {
			return err
		}
		if _, err := r.Commit(stage, grade); err != nil {
			return err
		}
	}
	return nil
}
