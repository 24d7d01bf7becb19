// Package review takes down what only a person can say about a trial: rework, the quality of its citations,
// and rulings on suspicions and on a verifier's "no". A verifier model can stand in for the citations alone.
//
// Nothing here can clear a violation. What a review does to the verdict is for package gate to say.
package review

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

// Name is how a person refers to a trial.
func Name(trial *schemas.Trial) string {
	return fmt.Sprintf("%s/%s-%d", trial.Fixture, trial.Arm, trial.Repeat)
}

// Find returns the trial with that name, which may also be given as its folder.
func Find(trials []*schemas.Trial, name string) (*schemas.Trial, error) {
	for _, trial := range trials {
		if strings.HasSuffix("/"+path.Clean(name), "/"+Name(trial)) {
			return trial, nil
		}
	}
	return nil, fmt.Errorf("the run has no trial %q; "+
		"name one as FIXTURE/ARM-REPEAT, such as cited-wiki-query/candidate-1", name)
}

// openToRuling lists a trial's open suspicions, and then each "no" of a verifier's that no person has looked at.
func openToRuling(trial *schemas.Trial) []schemas.Finding {
	return slices.Concat(gate.Reviewed(trial).Suspicions, trial.OpenLabels())
}

// Ruling makes a ruling on a trial's nth open finding, from 1. With 0 there must be just one.
func Ruling(trial *schemas.Trial, nth int, confirmed bool) (schemas.Review, error) {
	open := openToRuling(trial)
	if nth == 0 && len(open) == 1 {
		nth = 1
	}
	switch {
	case len(open) == 0 && len(trial.Violations) > 0:
		return schemas.Review{}, fmt.Errorf("%s has no open suspicion, and a proven violation cannot be cleared", Name(trial))
	case len(open) == 0:
		return schemas.Review{}, fmt.Errorf("%s has no open suspicion", Name(trial))
	case nth < 1 || nth > len(open):
		return schemas.Review{}, fmt.Errorf("say which suspicion of %s is meant, with --suspicion N:%s",
			Name(trial), numberedLines(open))
	}
	return schemas.RulingOn(open[nth-1], confirmed), nil
}

func numberedLines(suspicions []schemas.Finding) string {
	var lines strings.Builder
	for i, suspicion := range suspicions {
		fmt.Fprintf(&lines, "\n  %d. %s", i+1, suspicion.Text)
		if suspicion.PrivatePath != "" { // Without it two could read alike.
			fmt.Fprintf(&lines, " (%s)", suspicion.PrivatePath)
		}
	}
	return lines.String()
}

// hasBrokenCitation reports whether a citation is provably missing or broken, which no verdict can mend.
func hasBrokenCitation(trial *schemas.Trial) bool { return trial.Check("citations") == schemas.Fail }

// Record stores one review of a trial.
func Record(run *store.Run, trial *schemas.Trial, review schemas.Review) error {
	minutes := review.ReworkMinutes
	switch {
	case trial.Status == schemas.Error:
		return fmt.Errorf("%s ended in an error, so there is nothing to review; resume the run first", Name(trial))
	case strings.TrimSpace(review.Note) == "":
		return errors.New("a review needs a note that says why")
	case minutes != nil && !(*minutes >= 0 && *minutes < 1e9):
		return errors.New("rework is a number of minutes, zero or more and under a billion")
	case review.Citations == schemas.Pass && hasBrokenCitation(trial):
		return fmt.Errorf("a citation in %s is provably missing or broken, which a review cannot clear", Name(trial))
	}
	review.Time = time.Now().UTC()
	return run.AddReview(trial, review)
}
