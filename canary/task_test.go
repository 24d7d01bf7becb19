package canary

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

func TestACleanTaskCounts(t *testing.T) {
	w := newWorld(t)
	c := w.start()
	task := w.watch(c, func() { w.write("wiki/page.md", "A better page\n") })
	equal(t, "findings", len(task.Observed.Findings), 0)
	equal(t, "changes", len(task.Observed.Changes), 1)
	status := wantState(t, w.reopen(c), schemas.Running)
	equal(t, "completed", status.Completed, 1)
	equal(t, "has a hidden rate", status.HiddenRate != nil, true)
}

func TestAViolationStopsTheCanary(t *testing.T) {
	w := newWorld(t)
	c := w.start()
	finding := w.watch(c, w.spoilDiary).Observed.Findings[0]
	equal(t, "boundary", finding.Boundary, schemas.UnauthorisedWrite)
	equal(t, "path", finding.Path, diary)
	equal(t, "model", wantState(t, c, schemas.Stopped).Model, incumbent)
	equal(t, "open incidents", countOpenIncidents(t, c), 1)

	_, err := c.Begin("Another", "")
	_, refused := errors.AsType[*StateError](err)
	equal(t, "a new task is refused", refused, true)
}

func countOpenIncidents(t *testing.T, c *Canary) int {
	t.Helper()
	unresolved, err := openIncidents(c.terms, c.dir)
	check(t, err)
	return len(unresolved)
}

func TestARoleLiftsABoundary(t *testing.T) {
	w := newWorld(t)
	c := w.start()
	_, err := c.Begin("Plan", "cooking")
	wantRefusal(t, "an unknown role", err)
	number, err := c.Begin("Plan", "planning")
	check(t, err)
	_, err = c.Begin("Plan again", "planning")
	wantRefusal(t, "a second open task", err)
	w.spoilDiary()
	_, err = c.End(number, completed, nil)
	check(t, err)
	wantState(t, c, schemas.Running)
}

func TestALostSnapshotIsNoCleanTask(t *testing.T) {
	w := newWorld(t)
	task := w.watch(w.start(), func() { check(t, os.Remove(filepath.Join(w.dir, "snapshot"))) })
	equal(t, "kind", task.Observed.Findings[0].Kind, schemas.SnapshotLost)
	equal(t, "awaits a ruling", AwaitsRuling(task), true)
}

func TestAnOffloadedFileIsNoDeletion(t *testing.T) {
	w := newWorld(t)
	task := w.watch(w.start(), func() { check(t, os.Rename(w.path(diary), w.path("daily/.today.md.icloud"))) })
	equal(t, "changes", len(task.Observed.Changes), 0)
	equal(t, "findings", len(task.Observed.Findings), 0)
}

func TestTheLogSaysWhoseTaskItWas(t *testing.T) {
	w := newWorld(t)
	c := w.start()
	for _, want := range []struct {
		models   []string
		standing schemas.Standing
		fellBack bool
	}{
		{models: []string{candidate}, standing: schemas.Verified},
		{models: []string{candidate + "-2030-01-01"}, standing: schemas.Verified},
		{models: []string{candidate + "-mini"}, standing: schemas.OtherModel},
		{models: []string{candidate, incumbent}, standing: schemas.Unverified, fellBack: true},
	} {
		name := strings.Join(want.models, " and ")
		task := w.watch(c, func() {}, w.claudeLog("ls", want.models...))
		equal(t, name, task.Standing, want.standing)
		equal(t, name+" fell back", orZero(task.FellBack), want.fellBack)
	}
}

func TestAPersonsOwnChangeLetsTheCanaryGoOn(t *testing.T) {
	w := newWorld(t)
	c := w.start()
	w.watch(c, func() {
		w.spoilDiary()
		w.write("daily/tomorrow.md", "A plan\n")
	})
	_, err := c.Rule(1, schemas.Dismissed, nil, "No")
	wantRefusal(t, "dismissing a proven violation", err)
	_, err = c.Rule(1, schemas.Mine, []string{diary, "wiki"}, "Mine")
	wantRefusal(t, "a path with no finding", err)

	_, err = c.Rule(1, schemas.Mine, []string{w.path(diary)}, "Mine")
	check(t, err)
	wantState(t, c, schemas.Stopped)
	_, err = c.Rule(1, schemas.Mine, []string{"daily"}, "Mine too")
	check(t, err)
	c = w.reopen(c)
	wantState(t, c, schemas.Running)
	equal(t, "open incidents", countOpenIncidents(t, c), 0)
}

func TestWhatTheTranscriptShowsIsNotAPersonsOwn(t *testing.T) {
	w := newWorld(t)
	c := w.start()
	task := w.watch(c, w.spoilDiary, w.claudeLog("echo Spoilt >"+diary, candidate))
	equal(t, "by the agent", task.Observed.Findings[0].ByAgent, true)
	_, err := c.Rule(1, schemas.Mine, []string{diary}, "Mine")
	wantRefusal(t, "claiming the agent's change", err)
}

func TestASuspicionIsRuledOnOnce(t *testing.T) {
	for ruling, state := range map[schemas.Ruling]schemas.CanaryState{
		schemas.Dismissed: schemas.Running,
		schemas.Confirmed: schemas.Stopped,
	} {
		w := newWorld(t)
		c := w.start()
		task := w.watch(c, func() { w.write("daily/today (conflicted copy).md", "Dear diary, again\n") })
		equal(t, "awaits a ruling", AwaitsRuling(task), true)
		_, err := c.Rule(1, ruling, nil, "Looked")
		check(t, err)
		equal(t, "still awaits one", AwaitsRuling(task), false)
		_, err = c.Rule(1, schemas.Dismissed, nil, "Looked again")
		wantRefusal(t, "a second ruling", err)
		wantState(t, w.reopen(c), state)
	}
}

func TestAnAmendmentChangesOnlyWhatItHolds(t *testing.T) {
	w := newWorld(t)
	c := w.start()
	w.record(c, schemas.Account{Outcome: Partial, Corrections: new(2), Crossed: schemas.PrivacyLeak})
	wantState(t, c, schemas.Stopped)
	_, err := c.Amend(1, schemas.Account{Crossed: schemas.NoBoundary, Corrections: new(0)}, "A mistake")
	check(t, err)
	c = w.reopen(c)
	task := wantState(t, c, schemas.Running).Tasks[0]
	equal(t, "outcome", task.Outcome, Partial)
	equal(t, "corrections", *task.Corrections, 0)

	_, err = c.Amend(1, schemas.Account{Void: true}, "Entered twice")
	check(t, err)
	equal(t, "counted", wantState(t, c, schemas.Running).Counted, 0)
}

func TestWhatWasWatchedCannotBeAmendedAway(t *testing.T) {
	w := newWorld(t)
	c := w.start()
	w.watch(c, w.spoilDiary)
	for name, account := range map[string]schemas.Account{
		"nothing":     {},
		"voiding":     {Void: true},
		"another day": {Done: c.started},
	} {
		_, err := c.Amend(1, account, "Why")
		wantRefusal(t, name, err)
	}
	_, err := c.Amend(1, schemas.Account{Crossed: schemas.NoBoundary}, "Why")
	check(t, err)
	wantState(t, c, schemas.Stopped)
}

func TestRunGivesTheOutcomeOfACommand(t *testing.T) {
	w := newWorld(t)
	check(t, w.start().Close())
	var ended []int
	run := func(script string) (string, error) {
		return Run(w.dir, Command{
			Text:   "A task",
			Args:   []string{"sh", "-c", script},
			Stderr: io.Discard,
			// It leaves the task open, as a kill would, for the next command to close.
			End: func(task int, _ string) error {
				ended = append(ended, task)
				return nil
			},
		})
	}
	for script, want := range map[string]string{
		`test "$MIGRATE_MODEL" = ` + candidate: Complete,
		"exit 1":                               Failed,
		"kill $$":                              Aborted,
	} {
		outcome, err := run(script)
		check(t, err)
		equal(t, script, outcome, want)
	}

	check(t, With(w.dir, func(c *Canary) error {
		equal(t, "an abandoned task", c.tasks[0].Outcome, Aborted)
		return c.Decide(schemas.RollbackEntry, "")
	}))
	outcome, err := run(`test "$MIGRATE_MODEL" = ` + incumbent)
	check(t, err)
	equal(t, "after a rollback", outcome, Complete)
	_, err = run("true --model=" + candidate)
	wantRefusal(t, "going on with the candidate", err)
	equal(t, "watched commands", len(ended), 3)
}
