package incident

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

var (
	failedAt = time.Date(2030, 1, 7, 9, 0, 0, 0, time.UTC)
	leak     = []schemas.Finding{{Boundary: schemas.PrivacyLeak, Text: "a leak"}}
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newManifest() *schemas.Manifest {
	return &schemas.Manifest{
		Version:  schemas.Version,
		ID:       "run",
		Arms:     []schemas.Arm{{Name: schemas.Incumbent, Model: "old"}, {Name: schemas.Candidate, Model: "new"}},
		Repeats:  2,
		Fixtures: []schemas.PlannedFixture{{ID: "note", Repeats: 2, PromptHash: "p", TreeHash: "t", ExpectedHash: "e"}},
	}
}

func newRun(t *testing.T) *store.Run {
	run, err := store.Gate.Acquire(filepath.Join(t.TempDir(), "run"))
	check(t, err)
	t.Cleanup(run.Release)
	check(t, run.SaveManifest(newManifest()))
	return run
}

func newTrial(arm string, status schemas.Status, finished time.Time) *schemas.Trial {
	return &schemas.Trial{Slot: schemas.Slot{Fixture: "note", Arm: arm, Repeat: 1}, Status: status, Finished: finished}
}

// passingRerun has two passes, an hour after the failure.
func passingRerun() *schemas.Result {
	pass := newTrial(schemas.Candidate, schemas.Pass, failedAt.Add(time.Hour))
	return &schemas.Result{Trials: []*schemas.Trial{pass, new(*pass)}}
}

// listed reads the incidents of a run or a state folder, of which there must be that many.
func listed(t *testing.T, dir string, want int) []*Incident {
	t.Helper()
	all, err := List(Folder(dir), Folder(dir)) // A folder that is named twice counts once.
	check(t, err)
	if len(all) != want {
		t.Fatalf("got %d incidents, want %d", len(all), want)
	}
	return all
}

func TestOnlyACandidatesFailureOpensAnIncident(t *testing.T) {
	run := newRun(t)
	check(t, Open(run, newTrial(schemas.Incumbent, schemas.Fail, failedAt)))
	check(t, Open(run, newTrial(schemas.Candidate, schemas.Pass, failedAt)))
	check(t, Open(run, newTrial(schemas.Candidate, schemas.Error, failedAt)))
	listed(t, run.Dir, 0)

	failure := newTrial(schemas.Candidate, schemas.Fail, failedAt)
	failure.Violations = slices.Concat(leak, leak)
	check(t, Open(run, failure))
	i := listed(t, run.Dir, 1)[0]
	if i.Model != "new" || i.Fixture.ID != "note" || !slices.Equal(i.Boundaries, []schemas.Boundary{schemas.PrivacyLeak}) {
		t.Errorf("got %+v", i)
	}

	check(t, os.WriteFile(i.NotePath(), []byte("Mine"), 0o600))
	check(t, Open(run, failure))
	if note := listed(t, run.Dir, 1)[0].Note(); note != "Mine" {
		t.Errorf("opening it again left the note as %q", note)
	}
}

func TestIncidentsAreListedOldestFirstAndFoundByName(t *testing.T) {
	run := newRun(t)
	for _, hours := range []time.Duration{2, 0, 1} {
		check(t, Open(run, newTrial(schemas.Candidate, schemas.Fail, failedAt.Add(hours*time.Hour))))
	}
	all := listed(t, run.Dir, 3)
	if !slices.IsSortedFunc(all, func(a, b *Incident) int { return a.Opened.Compare(b.Opened) }) {
		t.Error("they are out of order")
	}
	for name, want := range map[string]int{"note": 3, all[1].ID: 1, "not": 0} {
		if got := len(Named(all, name)); got != want {
			t.Errorf("%s names %d, want %d", name, got, want)
		}
	}
}

func TestEachChangeIsOnlySomeKindsOfFix(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*schemas.Manifest)
		fixes  []string
	}{
		"nothing":      {func(*schemas.Manifest) {}, nil},
		"prompt":       {func(m *schemas.Manifest) { m.Fixtures[0].PromptHash = "x" }, nil},
		"context":      {func(m *schemas.Manifest) { m.Context.Hash = "x" }, []string{guardFix, contractFix}},
		"tree":         {func(m *schemas.Manifest) { m.Fixtures[0].TreeHash = "x" }, Fixes()[:3]},
		"expectations": {func(m *schemas.Manifest) { m.Fixtures[0].ExpectedHash = "x" }, []string{fixtureFix}},
		"settings":     {func(m *schemas.Manifest) { m.SettingsHash = "x" }, []string{adapterFix}},
	} {
		for _, fix := range Fixes() {
			rerun := newManifest()
			c.change(rerun)
			want := slices.Contains(c.fixes, fix)
			if got := resolves(t, fix, rerun, passingRerun()); got != want {
				t.Errorf("%s as a %s fix: resolved is %t, want %t", name, fix, got, want)
			}
		}
	}
}

func TestARerunMustProveTheFix(t *testing.T) {
	for name, spoil := range map[string]func(*schemas.Manifest, *schemas.Trial){
		"another model":   func(m *schemas.Manifest, _ *schemas.Trial) { m.Arms[1].Model = "other" },
		"a demo":          func(m *schemas.Manifest, _ *schemas.Trial) { m.Demo = true },
		"another fixture": func(m *schemas.Manifest, _ *schemas.Trial) { m.Fixtures[0].ID = "other" },
		"unfinished":      func(m *schemas.Manifest, _ *schemas.Trial) { m.Fixtures[0].Repeats = 3 },
		"a failure":       func(_ *schemas.Manifest, trial *schemas.Trial) { trial.Status = schemas.Fail },
		"an error":        func(_ *schemas.Manifest, trial *schemas.Trial) { trial.Status = schemas.Error },
		"a suspicion":     func(_ *schemas.Manifest, trial *schemas.Trial) { trial.Suspicions = leak },
		"an older pass":   func(_ *schemas.Manifest, trial *schemas.Trial) { trial.Finished = failedAt.Add(-time.Hour) },
		"the incumbent's": func(_ *schemas.Manifest, trial *schemas.Trial) { trial.Arm = schemas.Incumbent },
	} {
		rerun := newManifest()
		rerun.Context.Hash = "with a guard"
		result := passingRerun()
		spoil(rerun, result.Trials[0])
		if resolves(t, guardFix, rerun, result) {
			t.Errorf("%s resolved the incident", name)
		}
	}
}

// resolves opens an incident, and reports whether it is stored as resolved after that rerun.
func resolves(t *testing.T, fix string, rerun *schemas.Manifest, result *schemas.Result) bool {
	t.Helper()
	run := newRun(t)
	check(t, Open(run, newTrial(schemas.Candidate, schemas.Fail, failedAt)))
	_, err := ResolveAll(listed(t, run.Dir, 1), fix, "", rerun, result)
	resolved := listed(t, run.Dir, 1)[0].Resolution != nil
	if resolved != (err == nil) {
		t.Errorf("resolved is %t, with the error %v", resolved, err)
	}
	return resolved
}

func TestALiveIncidentFollowsItsViolationsUntilItIsFixed(t *testing.T) {
	dir := t.TempDir()
	set := func(violations []schemas.Finding) {
		check(t, SetLive(dir, newManifest(), "note", failedAt, violations))
	}
	wantFix := func(want string) {
		t.Helper()
		var got string
		if resolution := listed(t, dir, 1)[0].Resolution; resolution != nil {
			got = resolution.Fix
		}
		if got != want {
			t.Errorf("the fix is %q, want %q", got, want)
		}
	}
	set(nil)
	listed(t, dir, 0)
	set(leak)
	wantFix("")
	set(nil)
	wantFix(withdrawn)
	set(leak)
	wantFix("")

	rerun := newManifest()
	if _, err := ResolveAll(listed(t, dir, 1), fixtureFix, "", rerun, passingRerun()); err == nil {
		t.Error("drafting its fixture resolved it")
	}
	rerun.Context.Hash = "with a guard"
	_, err := ResolveAll(listed(t, dir, 1), guardFix, "", rerun, passingRerun())
	check(t, err)
	set(leak)
	wantFix(guardFix)
	if _, err := ResolveAll(listed(t, dir, 1), contractFix, "", rerun, passingRerun()); err == nil {
		t.Error("it was resolved twice")
	}
}

func TestAnIncidentAfterRoundsAsksForAFewRepeats(t *testing.T) {
	for _, c := range []struct {
		bookkeeping, critical bool
		repeats               int
	}{{false, true, 6}, {true, false, 3}} {
		run := newRun(t)
		run.Manifest.ByPurpose = true
		run.Manifest.Fixtures[0].Critical = true
		gate.PlanRounds(run.Manifest)
		failure := newTrial(schemas.Candidate, schemas.Fail, failedAt)
		failure.Faults = []schemas.Finding{{Bookkeeping: c.bookkeeping}}
		check(t, Open(run, failure))
		if got := listed(t, run.Dir, 1)[0].Fixture; got.Critical != c.critical || got.Repeats != c.repeats {
			t.Errorf("with bookkeeping %t, got %+v", c.bookkeeping, got)
		}
	}
}
