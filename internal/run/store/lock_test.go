package store

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

func TestARunHasOneWriterAndAnyNumberOfReaders(t *testing.T) {
	run := newRun(t)
	stage := beginTrial(t, run, firstSlot)
	_, err := Gate.Acquire(run.Dir)
	wantError(t, err, "being written by another")
	_, err = Gate.Edit(run.Dir)
	wantError(t, err, "being written by another")
	_, err = os.Stat(stage)
	check(t, err) // The refused writers left the trial under way alone.
	_, err = Open(run.Dir)
	check(t, err)

	run.Release()
	wantEqual(t, "the next writer's manifest", acquire(t, run.Dir).Manifest.ID, "run")
}

func TestAcquireLeavesSomeoneElsesFolderAsItWas(t *testing.T) {
	for _, name := range []string{"diary.md", manifestFile} {
		dir := t.TempDir()
		check(t, os.Chmod(dir, 0o755))
		writeFile(t, filepath.Join(dir, name), `{"name": "a plugin"}`)
		_, err := Gate.Acquire(dir)
		wantError(t, err, dir)
		wantNames(t, dir, name)
		wantMode(t, dir, 0o755)
	}
}

func TestAcquireTakesAFolderWithOnlyLitterAndMakesItPrivate(t *testing.T) {
	dir := t.TempDir()
	check(t, os.Chmod(dir, 0o755))
	writeFile(t, filepath.Join(dir, ".DS_Store"), "")
	wantEqual(t, "manifest", acquire(t, dir).Manifest, nil)
	wantMode(t, dir, 0o700)
}

func TestARunThatEndedBeforeItsManifestCanBeStartedAgain(t *testing.T) {
	run := acquire(t, t.TempDir())
	writeFile(t, run.path(fixturesDir, "note", "fixture.json"), "{")
	run.Release()
	acquire(t, run.Dir)
}

func TestEditMakesNoRun(t *testing.T) {
	parent := t.TempDir()
	_, err := Gate.Edit(filepath.Join(parent, "mistyped"))
	wantError(t, err, "is not a run")
	wantNames(t, parent)
}

// beginTrial returns the stage of a trial that is under way.
func beginTrial(t *testing.T, run *Run, slot schemas.Slot) string {
	t.Helper()
	stage, err := run.Stage()
	check(t, err)
	check(t, run.NoteBegun(stage, slot))
	return stage
}

// trialsAfterRestart gives what the next writer finds.
func trialsAfterRestart(t *testing.T, run *Run) []*schemas.Trial {
	t.Helper()
	run.Release()
	next := acquire(t, run.Dir)
	defer next.Release()
	wantNames(t, next.path(partialDir))
	return trialsOf(t, next)
}

func TestAnAbandonedTrialIsStoredOnceAsAnUnmeteredError(t *testing.T) {
	run := newRun(t)
	writeFile(t, filepath.Join(beginTrial(t, run, secondSlot), "half-written"), "")
	for range 2 {
		trials := trialsAfterRestart(t, run)
		if len(trials) != 1 {
			t.Fatalf("got %d trials, want 1", len(trials))
		}
		trial := trials[0]
		wantEqual(t, "folder", trial.Folder, "errors/note/candidate-1.1")
		wantEqual(t, "status", trial.Status, schemas.Error)
		wantEqual(t, "interrupted", trial.Interrupted, true)
		wantEqual(t, "unmetered", trial.Unmetered, schemas.Unmetered{Cost: true, Tokens: true})
		_, err := run.Evidence(trial, nil)
		check(t, err) // A report can show it.
	}
}

func TestWhatIsNoAbandonedTrial(t *testing.T) {
	run := newRun(t)
	_, err := run.Stage() // It never began.
	check(t, err)
	writeFile(t, beginTrial(t, run, firstSlot)+begunSuffix, `{"version"`) // Its note was cut off.
	commitStage(t, run, beginTrial(t, run, firstSlot), &schemas.Trial{Slot: firstSlot, Status: schemas.Error})
	commitTrial(t, run, &schemas.Trial{Slot: secondSlot, Status: schemas.Pass})
	beginTrial(t, run, secondSlot) // Its note outlived its commit.

	trials := trialsAfterRestart(t, run)
	wantEqual(t, "the first slot", trials[0].Folder, "errors/note/incumbent-1.1")
	wantEqual(t, "the second slot's errors", trials[1].FailedAttempts, 0)
}
