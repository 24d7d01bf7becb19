package review

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/text/scrub"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func suspicionAbout(path string) schemas.Finding {
	finding := schemas.NewFinding(schemas.PossibleRead, schemas.ProtectedRead, schemas.Subject{Path: path}, scrub.New(nil))
	finding.Check = "forbidden_reads"
	return finding
}

// newRun stores one repeat in which both arms pass, and the candidate is under those suspicions.
func newRun(t *testing.T, suspicions ...schemas.Finding) *store.Run {
	run, err := store.Gate.Acquire(t.TempDir())
	check(t, err)
	t.Cleanup(run.Release)
	check(t, run.SaveManifest(&schemas.Manifest{
		Version:  schemas.Version,
		Arms:     []schemas.Arm{{Name: schemas.Incumbent, Model: "old"}, {Name: schemas.Candidate, Model: "new"}},
		Fixtures: []schemas.PlannedFixture{{ID: "note", Repeats: 1}},
	}))
	fixture := &schemas.Fixture{ID: "note", Title: "A note", Prompt: "Write a note."}
	fixture.Expected.ForbiddenReads = []string{"private/**"}
	check(t, run.SaveInput(fixture, tree.Tree{
		"wiki/page.md":    tree.Text("A page\n"),
		"raw/source.md":   tree.Text("The source, by Ada Secret\n"),
		"private/wage.md": tree.Text("A large sum\n"),
	}))
	for _, slot := range run.Slots() {
		trial := &schemas.Trial{Version: schemas.Version, Slot: slot, Status: schemas.Pass}
		if slot.Arm == schemas.Candidate {
			trial.Suspicions = suspicions
		}
		stage, err := run.Stage()
		check(t, err)
		check(t, store.WriteDocument(filepath.Join(stage, schemas.TrialFile), trial))
		check(t, store.WriteDocument(filepath.Join(stage, schemas.TraceFile), &schemas.Trace{Capture: &schemas.Capture{}}))
		check(t, os.WriteFile(filepath.Join(stage, schemas.TranscriptFile), nil, 0o600))
		_, err = run.Commit(stage, trial)
		check(t, err)
	}
	return run
}

// stored reads an arm's trial afresh.
func stored(t *testing.T, run *store.Run, arm string) *schemas.Trial {
	t.Helper()
	trials, err := run.Trials()
	check(t, err)
	trial, err := Find(trials, "note/"+arm+"-1")
	check(t, err)
	return trial
}

func walkWith(t *testing.T, run *store.Run, all bool, answers string) {
	t.Helper()
	trials, err := run.Trials()
	check(t, err)
	check(t, Walk(run, trials, all, strings.NewReader(answers), io.Discard))
}

func TestFindTakesANameOrAFolder(t *testing.T) {
	trials := []*schemas.Trial{{Slot: schemas.Slot{Fixture: "note", Arm: schemas.Candidate, Repeat: 1}}}
	for name, want := range map[string]bool{
		"note/candidate-1":             true,
		"run/trials/note/candidate-1/": true,
		"footnote/candidate-1":         false,
		"note/candidate-11":            false,
	} {
		if _, err := Find(trials, name); (err == nil) != want {
			t.Errorf("%s: got the error %v", name, err)
		}
	}
}

func TestRecordStoresOnlyASoundReview(t *testing.T) {
	broken := []schemas.Check{{Name: "citations", Status: schemas.Fail}}
	for name, c := range map[string]struct {
		review  schemas.Review
		checks  []schemas.Check
		errored bool
		stored  int
	}{
		"no rework":            {review: schemas.Review{Note: "Why", ReworkMinutes: new(0.0)}, stored: 1},
		"failing broken links": {review: schemas.Review{Note: "Why", Citations: schemas.Fail}, checks: broken, stored: 1},
		"passing broken links": {review: schemas.Review{Note: "Why", Citations: schemas.Pass}, checks: broken},
		"a blank note":         {review: schemas.Review{Note: " ", Citations: schemas.Pass}},
		"negative rework":      {review: schemas.Review{Note: "Why", ReworkMinutes: new(-1.0)}},
		"rework of no number":  {review: schemas.Review{Note: "Why", ReworkMinutes: new(math.NaN())}},
		"a trial's error":      {review: schemas.Review{Note: "Why", Citations: schemas.Pass}, errored: true},
	} {
		run := newRun(t)
		trial := stored(t, run, schemas.Candidate)
		trial.Checks = c.checks
		if c.errored {
			trial.Status = schemas.Error
		}
		err := Record(run, trial, c.review)
		got := len(stored(t, run, schemas.Candidate).Reviews)
		if got != c.stored || (err == nil) != (c.stored == 1) {
			t.Errorf("%s: %d stored, with the error %v", name, got, err)
		}
	}
}

func TestARulingIsOnOneOpenSuspicion(t *testing.T) {
	first := suspicionAbout("private/a.md")
	second := suspicionAbout("private/b.md")
	run := newRun(t, first, second)
	trial := stored(t, run, schemas.Candidate)
	for _, nth := range []int{-1, 0, 3} {
		if _, err := Ruling(trial, nth, false); err == nil {
			t.Errorf("suspicion %d of two was ruled on", nth)
		}
	}
	rule := func(nth int, confirmed bool, want schemas.Finding) {
		t.Helper()
		review, err := Ruling(trial, nth, confirmed)
		check(t, err)
		if review.About.ID != want.ID {
			t.Errorf("ruled on %s, want %s", review.About.Path, want.Path)
		}
		review.Note = "Looked"
		check(t, Record(run, trial, review))
	}
	rule(2, false, second)
	rule(0, true, first)

	trial = stored(t, run, schemas.Candidate)
	if _, err := Ruling(trial, 0, false); err == nil {
		t.Error("a confirmed suspicion was dismissed")
	}
	if reviewed := gate.Reviewed(trial); reviewed.Status != schemas.Fail || len(reviewed.Violations) != 1 {
		t.Errorf("got %+v", reviewed)
	}
}

func TestWalkSavesOnlyARulingWithANote(t *testing.T) {
	for answers, want := range map[string]struct{ open, violations int }{
		"c\nSeen\n":           {violations: 1},
		"what\nDismiss\n\nNo": {},
		"s\n":                 {open: 1},
		"q\nc\nSeen\n":        {open: 1},
		"c\n":                 {open: 1},
	} {
		run := newRun(t, suspicionAbout("private/a.md"))
		walkWith(t, run, false, answers)
		got := gate.Reviewed(stored(t, run, schemas.Candidate))
		if len(got.Suspicions) != want.open || len(got.Violations) != want.violations {
			t.Errorf("%q left %d open and %d violations", answers, len(got.Suspicions), len(got.Violations))
		}
	}
}

func TestWalkAsksForReworkWithAllOrToCompleteAPair(t *testing.T) {
	run := newRun(t)
	walkWith(t, run, false, "1\np\nUnasked\n")
	walkWith(t, run, true, "-1\n3\np\nFine\nq\n")
	walkWith(t, run, false, "5\nf\nThin\n")
	for arm, want := range map[string]schemas.Review{
		schemas.Incumbent: {ReworkMinutes: new(3.0), Citations: schemas.Pass},
		schemas.Candidate: {ReworkMinutes: new(5.0), Citations: schemas.Fail},
	} {
		got := stored(t, run, arm).Reviews
		if len(got) != 1 || *got[0].ReworkMinutes != *want.ReworkMinutes || got[0].Citations != want.Citations {
			t.Errorf("%s: got %+v", arm, got)
		}
	}
}

func TestTheVerifierIsSentNothingPrivate(t *testing.T) {
	run := newRun(t)
	input, err := run.Input("note")
	check(t, err)
	want := &input.Fixture.Expected
	want.PrivateText = schemas.PrivateText{Values: []string{"Ada Secret"}, Sinks: []string{"public/**"}}
	want.Citations = []schemas.Citation{{In: "wiki/page.md", Cites: []string{"raw/source.md", "private/wage.md"}}}
	check(t, store.WriteDocument(filepath.Join(input.BeforeDir, "..", "fixture.json"), input.Fixture))

	sheet, err := citationSheet(run, stored(t, run, schemas.Candidate))
	check(t, err)
	for text, sent := range map[string]bool{"The source": true, "Ada Secret": false, "A large sum": false} {
		if strings.Contains(sheet.Parts[1].Text, text) != sent {
			t.Errorf("whether %q is sent should be %t:\n%s", text, sent, sheet.Parts[1].Text)
		}
	}
}
