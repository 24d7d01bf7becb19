package store

import (
	"errors"
	"io/fs"

	"github.com/vaultgate/migrate/schemas"
)

// verification is nil for a trial that no verifier was asked about.
func (r *Run) verification(folder string) (*schemas.Verification, error) {
	if r.Manifest.Verifier == "" {
		return nil, nil
	}
	stored := &schemas.Verification{}
	err := schemas.ReadFile(r.path(folder, schemas.AnswersFile), stored)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return stored, err
}

// ReplaceAnswers stores the answers that came late for a scored trial, and the grade that follows from them.
// The answers go first: after a crash between the two, the trial is still under suspicion and has not passed.
func (r *Run) ReplaceAnswers(trial *schemas.Trial) error {
	if err := WriteDocument(r.path(trial.Folder, schemas.AnswersFile), trial.Verification); err != nil {
		return err
	}
	grade := *trial
	grade.Folder = ""
	grade.Verification = nil
	return WriteDocument(r.path(trial.Folder, schemas.TrialFile), &grade)
}
