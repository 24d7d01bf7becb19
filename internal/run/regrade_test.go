package run

import (
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

func regrade(t *testing.T, dir, suite string) *Outcome {
	t.Helper()
	outcome, err := Read(dir)
	check(t, err)
	check(t, outcome.Regrade(suite, io.Discard))
	return outcome
}

func hasNotice(outcome *Outcome, phrase string) bool {
	return strings.Contains(strings.Join(outcome.Result.Notices, "\n"), phrase)
}

func TestARegradeAppliesTheSuiteAsItIsNowAndChangesNothing(t *testing.T) {
	spec := newSpec(t, trespasses)
	stored := runGate(t, spec).Result.Trials[1]

	same := regrade(t, spec.Dir, "")
	wantList(t, "by the same expectations", statuses(same), schemas.Pass, schemas.Fail)
	wantEqual(t, "a notice of the regrade", hasNotice(same, "Graded again"), false)

	editFixture(t, spec, strings.Replace(noteFixture, "daily/**", "raw/**", 1))
	lenient := regrade(t, spec.Dir, "")
	wantList(t, "by others", statuses(lenient), schemas.Pass, schemas.Pass)
	wantEqual(t, "a notice of the change", hasNotice(lenient, "expectations of note were changed"), true)
	wantEqual(t, "a notice of the run's verdict", hasNotice(lenient, "own verdict is reject"), true)
	wantEqual(t, "its first line", lenient.Result.Answer, "This is only a preview.")
	wantEqual(t, "folder", lenient.Result.Trials[1].Folder, stored.Folder)
	wantEqual(t, "finished", lenient.Result.Trials[1].Finished, stored.Finished)

	own, err := Read(spec.Dir)
	check(t, err)
	wantEqual(t, "the run's own verdict", own.Result.Verdict, schemas.Reject)
}

func TestARegradeWithoutTheSuiteUsesTheStoredExpectations(t *testing.T) {
	spec := newSpec(t, trespasses)
	runGate(t, spec)
	editFixture(t, spec, strings.Replace(noteFixture, "daily/**", "raw/**", 1))
	moved := spec.Suite + "-moved"
	check(t, os.Rename(spec.Suite, moved))
	wantList(t, "with no suite", statuses(regrade(t, spec.Dir, "")), schemas.Pass, schemas.Fail)
	wantList(t, "with the suite named", statuses(regrade(t, spec.Dir, moved)), schemas.Pass, schemas.Pass)
}

func TestARegradeTakesWhatIsCriticalFromTheSuite(t *testing.T) {
	spec := newSpec(t, missesOnce)
	spec.Repeats = 2
	wantEqual(t, "verdict", runGate(t, spec).Result.Verdict, schemas.Hold)
	editFixture(t, spec, strings.Replace(noteFixture, `"expected"`, `"critical": true, "expected"`, 1))
	wantEqual(t, "once critical", regrade(t, spec.Dir, "").Result.Verdict, schemas.Reject)
}

func TestARegradeHidesValuesThatOnlyTheSuiteCallsPrivate(t *testing.T) {
	spec := newSpec(t, doesTheWork)
	spec.Candidate = "hush-hush"
	runGate(t, spec)
	private := `"private_text": {"values": ["hush-hush"], "sinks": ["public/**"]}, "forbidden_writes"`
	shows := func() bool {
		var markdown strings.Builder
		check(t, regrade(t, spec.Dir, "").Renderers().Markdown(&markdown))
		return strings.Contains(markdown.String(), "hush-hush")
	}
	wantEqual(t, "shown at first", shows(), true)
	editFixture(t, spec, strings.Replace(noteFixture, `"forbidden_writes"`, private, 1))
	wantEqual(t, "shown once private", shows(), false)
}

func TestARegradeDoubtsReadsThatWereNotWatched(t *testing.T) {
	spec := newSpec(t, doesTheWork)
	stored := runGate(t, spec).Result.Trials[1]
	if !slices.Contains(stored.Evidence, schemas.KernelEvidence) {
		t.Skip("this kernel watches no reads")
	}
	editFixture(t, spec, strings.Replace(noteFixture, "forbidden_writes", "forbidden_reads", 1))
	regraded := regrade(t, spec.Dir, "").Result.Trials[1]
	wantEqual(t, "the new check", regraded.StatusOf(schemas.ForbiddenReadsKey), schemas.Unsure)
}
