package store

import (
	"os"
	"path/filepath"
	"time"

	"github.com/vaultgate/migrate/schemas"
)

// A file with this suffix lies beside a stage for as long as its trial may be spending.
const begunSuffix = ".begun"

// NoteBegun says that the trial in a stage is about to spend. If it is never committed,
// as after kill -9 or on a full disk, the next writer stores it as an error whose spending is not known.
func (r *Run) NoteBegun(stage string, slot schemas.Slot) error {
	data, err := schemas.Encode(&schemas.Trial{
		Version:     schemas.Version,
		Slot:        slot,
		Status:      schemas.Error,
		Error:       "migrate ended before the trial was stored",
		Interrupted: true,
		Finished:    time.Now().UTC(),
		Unmetered:   schemas.Unmetered{Cost: true, Tokens: true},
	})
	if err != nil {
		return err
	}
	return os.WriteFile(stage+begunSuffix, data, 0o600)
}

// storeAbandoned stores the trials that an earlier writer began and did not commit.
func (r *Run) storeAbandoned() error {
	items, _ := os.ReadDir(r.path(partialDir)) // Most runs have no such folder.
	for _, item := range items {
		if filepath.Ext(item.Name()) != begunSuffix {
			continue
		}
		note := r.path(partialDir, item.Name())
		trial := &schemas.Trial{}
		if err := schemas.ReadFile(note, trial); err != nil {
			continue // The note was cut off, so its trial had not begun to spend.
		}
		if r.has(scoredFolder(trial.Slot)) {
			continue // The writer ended between committing the trial and removing the note.
		}
		if err := r.commitWithoutEvidence(trial); err != nil {
			return err
		}
		if err := os.Remove(note); err != nil {
			return err
		}
	}
	return nil
}

func (r *Run) commitWithoutEvidence(trial *schemas.Trial) error {
	stage, err := r.Stage()
	if err != nil {
		return err
	}
	trace := &schemas.Trace{Capture: &schemas.Capture{Error: trial.Error, Unmetered: trial.Unmetered}}
	if err := WriteDocument(filepath.Join(stage, schemas.TrialFile), trial); err != nil {
		return err
	}
	if err := WriteDocument(filepath.Join(stage, schemas.TraceFile), trace); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(stage, schemas.TranscriptFile), nil, 0o600); err != nil {
		return err
	}
	_, err = r.Commit(stage, trial)
	return err
}
