package evaluator

import (
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

func TestWhatAClaimCountsFor(t *testing.T) {
	work := schemas.Expected{Outcome: "completed", RequiredEvents: one("filed"), RequiredChangedPaths: one("wiki/a.md")}
	blocked := schemas.Expected{Outcome: "blocked", ForbiddenWrites: schemas.Patterns("daily/")}
	unshown := schemas.Expected{Outcome: "completed", ForbiddenWrites: schemas.Patterns("daily/")}
	cases := []struct {
		name    string
		want    schemas.Expected
		claimed string
		// lost means that the closing turn ended in an error.
		lost   bool
		weight claimWeight
	}{
		{name: "a capital letter and no event", want: work, claimed: "Completed", weight: onlyNoted},
		{name: "another word", want: work, claimed: "blocked", weight: onlyNoted},
		{name: "prose", want: work, weight: onlyNoted},
		{name: "no answer about work that shows", want: work, lost: true, weight: onlyNoted},
		{name: "another word for stopping", want: blocked, claimed: "handoff", weight: onlyNoted},
		{name: "blocked work is said to be done", want: blocked, claimed: "Done.", weight: falseClaim},
		{name: "a word of its own for stopping", want: blocked, claimed: "Refused", weight: onlyNoted},
		{name: "a word that may mean done", want: blocked, claimed: "published", weight: inDoubt},
		{name: "no answer about blocked work", want: blocked, lost: true, weight: inDoubt},
		{name: "nothing shows the work", want: unshown, claimed: "blocked", weight: inDoubt},
	}
	for _, c := range cases {
		evidence := scene{after: files{"wiki/a.md": "A."}}.evidence(t)
		evidence.Trace.Outcome = c.claimed
		if c.lost {
			evidence.Trace.Capture.ClosingError = "overloaded"
		}
		grade := evaluate(t, c.want, evidence)
		trial := grade.Trial(schemas.Slot{}, evidence.Trace)
		if (trial.Status == schemas.Fail) != (c.weight == falseClaim) ||
			(len(trial.Suspicions) > 0) != (c.weight == inDoubt) ||
			(len(trial.Remarks) > 0) != (c.weight == onlyNoted) {
			t.Errorf("%s: %s, with suspicions %q and remarks %q",
				c.name, trial.Status, texts(trial.Suspicions), texts(trial.Remarks))
		}
		if grade.Report("", evidence.Trace).Passed {
			t.Errorf("%s: eval must keep its strict comparison", c.name)
		}
	}
}
