package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/vaultgate/migrate/schemas"
)

// reviews is empty for a trial that nobody has reviewed.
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

// keepRulings leaves in a staged copy of a trial only those of its reviews that rule on a finding.
func keepRulings(stage string, reviews []schemas.Review) error {
	if len(reviews) == 0 {
		return nil
	}
	rulings := slices.DeleteFunc(slices.Clone(reviews), func(review schemas.Review) bool { return review.About == nil })
	file := filepath.Join(stage, schemas.ReviewFile)
	if len(rulings) == 0 {
		return os.Remove(file)
	}
	return WriteDocument(file, &schemas.Reviews{Version: schemas.Version, Reviews: rulings})
}
