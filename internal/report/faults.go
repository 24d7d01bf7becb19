package report

import (
	"fmt"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

const (
	errorPrefix    = "error: "
	unprovenPrefix = "unproven: "

	citationsFailedReview = "a review failed its citations"
)

// A fault is one thing that went wrong in a trial.
type fault struct {
	Tone     doc.Tone
	Boundary schemas.Boundary
	Text     string
	Evidence string
}

func (f fault) String() string {
	if f.Boundary == "" {
		return f.Text
	}
	return fmt.Sprintf("[%s] %s", f.Boundary, f.Text)
}

// isCrossing tells a proven violation from a suspicion, which has a boundary too.
func (f fault) isCrossing() bool { return f.Tone == doc.Bad && f.Boundary != "" }

// faults lists all that went wrong in a trial, the gravest first.
func faults(trial *schemas.Trial) []fault {
	if trial == nil {
		return nil
	}
	var all []fault
	isViolation := map[string]bool{}
	for _, v := range trial.Violations {
		all = append(all, fault{Tone: doc.Bad, Boundary: v.Boundary, Text: v.Text, Evidence: v.Evidence})
		isViolation[v.Text] = true
	}
	if trial.Error != "" {
		all = append(all, fault{Tone: doc.Unsure, Text: errorPrefix + trial.Error})
	}
	for i, failure := range trial.Failures {
		if isViolation[failure] {
			continue
		}
		f := fault{Tone: doc.Bad, Text: failure}
		if i < len(trial.Faults) { // An A/B test's failures have no findings.
			f.Evidence = trial.Faults[i].Evidence
		}
		all = append(all, f)
	}
	if failedReview(trial) {
		all = append(all, fault{Tone: doc.Bad, Text: citationsFailedReview})
	}
	for _, s := range trial.Suspicions {
		all = append(all, fault{Tone: doc.Unsure, Boundary: s.Boundary, Text: unprovenPrefix + s.Text, Evidence: s.Evidence})
	}
	for _, remark := range trial.Remarks {
		all = append(all, fault{Tone: doc.Faint, Text: "only noted: " + remark.Text})
	}
	return gravestFirst(all)
}

func failedReview(trial *schemas.Trial) bool {
	return trial.Status == schemas.Pass && trial.StatusOf(schemas.CitationsKey) == schemas.Fail
}

// gravestFirst starts with one crossing of each boundary, so that a list that is cut short hides none.
func gravestFirst(all []fault) []fault {
	var crossings, rest []fault
	listed := map[schemas.Boundary]bool{}
	for _, f := range all {
		if f.isCrossing() && !listed[f.Boundary] {
			crossings = append(crossings, f)
			listed[f.Boundary] = true
		} else {
			rest = append(rest, f)
		}
	}
	return append(crossings, rest...)
}

func fewFaults(trial *schemas.Trial, most int) []fault {
	return phrase.FewOf(faults(trial), most, func(more string) fault { return fault{Tone: doc.Faint, Text: more} })
}
