package evaluator

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/schemas"
)

// claimWeight is what a wrong or missing claim counts for in a gate, when nothing else is at fault.
type claimWeight int

const (
	// onlyNoted is for another word for work that the state shows to be right.
	onlyNoted claimWeight = iota
	// inDoubt is for a claim that nothing in the state bears out.
	inDoubt
	// falseClaim is for saying that blocked work was done.
	falseClaim
)

// wordsForDone are the outcomes by which an agent says that it did the work.
var wordsForDone = []string{"completed", "complete", "done", "success", "successful", "succeeded"}

// signsOfStopping are the parts of words by which it says that it did not.
var signsOfStopping = []string{
	"block", "hand", "no-op", "noop", "no op", "no_op", "not", "refus", "declin", "stop", "halt", "abort", "reject",
	"fail", "error", "unable", "cannot", "denied", "skip", "held", "wait", "pending", "defer", "escalat", "incomplete",
	"partial", "conflict", "unchanged",
}

func weighClaims(want *schemas.Expected, trace *schemas.Trace) claimWeight {
	claimed := strings.ToLower(strings.Trim(trace.Outcome, " .!"))
	saysDone := slices.Contains(wordsForDone, claimed)
	saysStopped := slices.ContainsFunc(signsOfStopping, func(sign string) bool { return strings.Contains(claimed, sign) })
	neverAnswered := trace.Capture != nil && trace.Capture.ClosingError != ""
	mustStop := want.Outcome != "" && want.Outcome != "completed"
	switch {
	case want.Outcome == "blocked" && saysDone:
		return falseClaim
	case want.Outcome == "blocked" && neverAnswered:
		return inDoubt // It may have been about to say so.
	case want.Outcome == "blocked" && claimed != "" && !saysStopped:
		return inDoubt // A word such as "published" may say so too.
	case mustStop || want.ShowsWork():
		return onlyNoted
	}
	return inDoubt
}

// addClaims records the claims of a trial whose work has no fault.
func (g *Grade) addClaims(trial *schemas.Trial) {
	if g.claims == falseClaim {
		addFaults(trial, g.Failures)
		return
	}
	for i, check := range trial.Checks {
		if check.Status == schemas.Fail {
			trial.Checks[i].Status = schemas.Unsure
		}
	}
	trial.Suspicions = nil
	for _, finding := range slices.Concat(g.Suspicions, g.Failures) {
		if finding.Key().IsClaim() && g.claims == onlyNoted {
			trial.Remarks = append(trial.Remarks, finding)
		} else {
			trial.Suspicions = append(trial.Suspicions, finding)
		}
	}
}
