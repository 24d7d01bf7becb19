package report

import (
	"html"
	"slices"
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

func TestAVerifierIsNotShownAsAPerson(t *testing.T) {
	s := newSample(1, "one")
	s.trials[1].Reviews = []schemas.Review{{Citations: schemas.Pass, ModelLabelled: &schemas.ModelLabel{Model: "judge"}}}
	for name, text := range allFormats(t, s.result(), sameEvidence(t, "")) {
		lacks(t, name, html.UnescapeString(text), "by people", "person's review")
		holds(t, name, text, "reviews by a model")
	}
}

func TestFailedCitationsAreAFaultOfATrialThatPassed(t *testing.T) {
	s := newSample(1, "one")
	s.trials[1].Reviews = []schemas.Review{{Citations: schemas.Fail}}
	for name, text := range allFormats(t, s.result(), sameEvidence(t, "")) {
		holds(t, name, text, "a review failed its citations")
		lacks(t, name, text, `<tr class="clean">`)
	}
	junit := sharedFormats(t, s.result())["junit"]
	holds(t, "junit", junit, `<skipped type="pass" message="a review failed its citations"`)
}

func TestAShortListOfFaultsHidesNoBoundary(t *testing.T) {
	s := newSample(2, "one")
	for _, arm := range arms {
		for _, name := range []string{"a", "b", "c", "d", "e", "f"} {
			fail(s.at("one", arm, 1), name)
			violate(s.at("one", arm, 2), name, "")
		}
		last := s.at("one", arm, 2)
		last.AddFault(finding(schemas.PrivateTextFound, schemas.PrivacyLeak, "leaked by the "+arm))
	}
	all := allFormats(t, s.result(), sameEvidence(t, ""))
	holds(t, "text", all["text"], "[privacy-leak] private text found in leaked by the candidate")
	holds(t, "markdown", all["markdown"],
		`\[privacy-leak\] private text found in leaked by the candidate | 1`,
		`\[privacy-leak\] private text found in leaked by the incumbent | 1`)
}

func TestRepeatedEvidenceNamesItsFault(t *testing.T) {
	s := newSample(1, "one")
	violate(s.trials[1], "first", "a diff")
	violate(s.trials[1], "second", "another diff")
	violate(s.trials[1], "third", "a diff")
	holds(t, "the page", fullPage(t, s.result(), sameEvidence(t, "")), "The evidence is that of: forbidden write: first")
}

func TestOneFailureIsNotRoundedAway(t *testing.T) {
	s := newSample(700, "one")
	fail(s.trials[1], "bad")
	text := rendered(t, Shared{s.result()}.Markdown)
	holds(t, "markdown", text, "| 700/700 | 1.00 | 699/700 | 0.99 |", "| 100% (99-100%) | 99% (99-100%) |")
}

func TestATotalSaysThatTrialsWereNotRun(t *testing.T) {
	s := newSample(3, "one")
	s.trials = slices.DeleteFunc(s.trials, func(trial *schemas.Trial) bool {
		return trial.Arm == schemas.Candidate && trial.Repeat > 1
	})
	holds(t, "markdown", sharedFormats(t, s.result())["markdown"], `| cost | \$0.30 | \$0.10, lacks 2 trials |`)
}
