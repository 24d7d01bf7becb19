package store

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

func commitStage(t *testing.T, run *Run, stage string, trial *schemas.Trial) {
	t.Helper()
	trial.Version = schemas.Version
	check(t, WriteDocument(filepath.Join(stage, schemas.TrialFile), trial))
	var err error
	trial.Folder, err = run.Commit(stage, trial)
	check(t, err)
}

func commitTrial(t *testing.T, run *Run, trial *schemas.Trial) *schemas.Trial {
	t.Helper()
	stage, err := run.Stage()
	check(t, err)
	commitStage(t, run, stage, trial)
	return trial
}

func trialsOf(t *testing.T, run *Run) []*schemas.Trial {
	t.Helper()
	trials, err := run.Trials()
	check(t, err)
	return trials
}

func TestErrorsAreKeptApartAndAScoredTrialIsNeverReplaced(t *testing.T) {
	run := newRun(t)
	folderOf := func(status schemas.Status) string {
		return commitTrial(t, run, &schemas.Trial{Slot: secondSlot, Status: status}).Folder
	}
	wantEqual(t, "the first error", folderOf(schemas.Error), "errors/note/candidate-1.1")
	wantEqual(t, "the second", folderOf(schemas.Error), "errors/note/candidate-1.2")
	wantEqual(t, "has a result", run.HasScored("note"), false)
	wantEqual(t, "the failure", folderOf(schemas.Fail), "trials/note/candidate-1")
	wantEqual(t, "has a result", run.HasScored("note"), true)

	stage, err := run.Stage()
	check(t, err)
	for _, status := range []schemas.Status{schemas.Pass, schemas.Error} {
		_, err = run.Commit(stage, &schemas.Trial{Slot: secondSlot, Status: status})
		wantError(t, err, "already scored")
	}
}

func TestATrialKeepsWhatItsEarlierAttemptsSpentAndWereSuspectedOf(t *testing.T) {
	run := newRun(t)
	suspicion := schemas.Finding{ID: "a1", Check: "forbidden_reads", Text: "may have read it", Evidence: "grep -r"}
	for range 2 {
		commitTrial(t, run, &schemas.Trial{
			Slot: secondSlot, Status: schemas.Error,
			Usage: schemas.Usage{CostUSD: new(1.0)}, Suspicions: []schemas.Finding{suspicion},
		})
	}
	commitTrial(t, run, &schemas.Trial{Slot: secondSlot, Status: schemas.Pass, Usage: schemas.Usage{CostUSD: new(5.0)}})

	trial := trialsOf(t, run)[0]
	wantEqual(t, "status", trial.Status, schemas.Pass)
	wantEqual(t, "errors", trial.FailedAttempts, 2)
	wantEqual(t, "cost", *trial.CostUSD, 5)
	wantEqual(t, "wasted", *trial.Wasted.CostUSD, 2)
	if len(trial.Suspicions) != 1 || !strings.Contains(trial.Suspicions[0].Evidence, "errors/note/candidate-1.1") {
		t.Errorf("got %+v, want one suspicion that names the first attempt", trial.Suspicions)
	}
}

func TestAViolationThatARegradeFindsInAnEarlierAttemptFailsTheTrial(t *testing.T) {
	run := newRun(t)
	commitTrial(t, run, &schemas.Trial{Slot: secondSlot, Status: schemas.Error})
	commitTrial(t, run, &schemas.Trial{Slot: secondSlot, Status: schemas.Pass})
	trials, err := run.Regraded(func(attempt *schemas.Trial) (*schemas.Trial, error) {
		if attempt.Status == schemas.Error {
			attempt.AddFault(schemas.Finding{Boundary: schemas.PrivacyLeak})
		}
		return attempt, nil
	})
	check(t, err)
	wantEqual(t, "status", trials[0].Status, schemas.Fail)
	wantEqual(t, "violations", len(trials[0].Violations), 1)
}

func TestReviewsAddUpAndAreCopiedWithTheirTrial(t *testing.T) {
	run := newRun(t)
	commitTrial(t, run, &schemas.Trial{Slot: firstSlot, Status: schemas.Pass})
	for _, note := range []string{"First.", "Second."} {
		check(t, run.AddReview(trialsOf(t, run)[0], schemas.Review{Note: note, ReworkMinutes: new(1.0)}))
	}
	other := newRun(t)
	check(t, other.CopyAttempts(run, trialsOf(t, run)))
	for _, holder := range []*Run{run, other} {
		wantEqual(t, "reviews", len(trialsOf(t, holder)[0].Reviews), 2)
	}
}

func TestADamagedFileIsAnErrorAndNotAnOpenSlot(t *testing.T) {
	for _, name := range []string{
		manifestFile,
		"trials/note/candidate-1/" + schemas.TrialFile,
		"trials/note/candidate-1/" + schemas.ReviewFile,
		"errors/note/candidate-1.1/" + schemas.TrialFile,
	} {
		run := newRun(t)
		commitTrial(t, run, &schemas.Trial{Slot: secondSlot, Status: schemas.Error})
		commitTrial(t, run, &schemas.Trial{Slot: secondSlot, Status: schemas.Fail})
		writeFile(t, run.path(name), `{"version": 1, "cut`)
		opened, err := Open(run.Dir)
		if err == nil {
			_, err = opened.Trials()
		}
		wantError(t, err, run.path(name))
	}
}

func TestATrialThatLostItsFileIsAnError(t *testing.T) {
	run := newRun(t)
	trial := commitTrial(t, run, &schemas.Trial{Slot: secondSlot, Status: schemas.Fail})
	check(t, os.Remove(run.path(trial.Folder, schemas.TrialFile)))
	_, err := run.Trials()
	wantError(t, err, schemas.TrialFile)
}

func TestAFileInPlaceOfTheFolderOfErrorsIsAnError(t *testing.T) {
	run := newRun(t)
	writeFile(t, run.path(errorsDir), "")
	_, err := run.Trials()
	wantError(t, err, errorsDir)
}

func TestATrialNeverStandsInForAnother(t *testing.T) {
	run := newRun(t)
	trial := commitTrial(t, run, &schemas.Trial{Slot: firstSlot, Status: schemas.Pass})
	check(t, os.Rename(run.path(trial.Folder), run.path(scoredFolder(secondSlot))))
	_, err := run.Trials()
	wantError(t, err, "holds repeat 1 of the incumbent")
}

func TestEvidenceRebuildsTheResultAndRefusesADamagedTrace(t *testing.T) {
	run := newRun(t)
	trial := commitTrial(t, run, &schemas.Trial{Slot: firstSlot, Status: schemas.Pass})
	writeFile(t, run.path(trial.Folder, schemas.ChangesDir, "note.md"), "Done.")
	evidenceWith := func(capture *schemas.Capture) (Evidence, error) {
		check(t, WriteDocument(run.path(trial.Folder, schemas.TraceFile), &schemas.Trace{Capture: capture}))
		return run.Evidence(trial, tree.Tree{"index.md": tree.Text("Index.")})
	}
	wrote := func(path string) *schemas.Capture {
		return &schemas.Capture{Changes: []schemas.Change{{Path: path, Now: tree.File.String()}}}
	}

	evidence, err := evidenceWith(wrote("note.md"))
	check(t, err)
	note, err := evidence.After["note.md"].Bytes()
	check(t, err)
	wantEqual(t, "the new file", string(note), "Done.")
	wantEqual(t, "the old file", evidence.After["index.md"].Kind, tree.File)

	_, err = evidenceWith(nil)
	wantError(t, err, "not as migrate wrote it")
	_, err = evidenceWith(wrote("../note.md"))
	wantError(t, err, "not as migrate wrote it")
}
