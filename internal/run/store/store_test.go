package store

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

var (
	firstSlot  = schemas.Slot{Fixture: "note", Arm: schemas.Incumbent, Repeat: 1}
	secondSlot = schemas.Slot{Fixture: "note", Arm: schemas.Candidate, Repeat: 1}
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Fatalf("got the error %v, want one with %q", err, phrase)
	}
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func wantNames(t *testing.T, dir string, want ...string) {
	t.Helper()
	items, err := os.ReadDir(dir)
	check(t, err)
	var got []string
	for _, item := range items {
		got = append(got, item.Name())
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s holds %v, want %v", dir, got, want)
	}
}

func wantMode(t *testing.T, path string, want os.FileMode) {
	t.Helper()
	if runtime.GOOS == "windows" {
		return
	}
	info, err := os.Stat(path)
	check(t, err)
	wantEqual(t, "the mode of "+path, info.Mode().Perm(), want)
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(content), 0o600))
}

func acquire(t *testing.T, dir string) *Run {
	t.Helper()
	run, err := Gate.Acquire(dir)
	check(t, err)
	t.Cleanup(run.Release)
	return run
}

// newRun is locked, and has firstSlot and secondSlot.
func newRun(t *testing.T) *Run {
	t.Helper()
	run := acquire(t, filepath.Join(t.TempDir(), "run"))
	check(t, run.SaveManifest(&schemas.Manifest{
		Version:  schemas.Version,
		ID:       "run",
		Arms:     []schemas.Arm{{Name: schemas.Incumbent, Model: "old"}, {Name: schemas.Candidate, Model: "new"}},
		Repeats:  1,
		Suite:    schemas.Suite{Size: 1},
		Fixtures: []schemas.PlannedFixture{{ID: "note", Repeats: 1}},
	}))
	return run
}

func newFixture() *schemas.Fixture {
	return &schemas.Fixture{ID: "note", Title: "Note", Prompt: "Write.", Expected: schemas.Expected{Outcome: "completed"}}
}

func TestEachKindOpensOnlyItsOwnRuns(t *testing.T) {
	run := newRun(t)
	opens := func(kind Kind) bool {
		_, err := kind.Open(run.Dir)
		return err == nil
	}
	wantEqual(t, "a gate's run as Gate", opens(Gate), true)
	wantEqual(t, "a gate's run as AB", opens(AB), false)
	wantEqual(t, "a gate's run as Either", opens(Either), true)

	run.Manifest.AB = &schemas.ABSettings{TokenCap: 1000, ReplyTokens: 100, Votes: 1}
	check(t, run.SaveManifest(run.Manifest))
	_, err := AB.Open(run.Dir)
	wantError(t, err, "not as migrate wrote it") // Its fixture has no test.

	run.Manifest.Fixtures[0].Test = &schemas.RuleTest{Kind: schemas.ConductTest, Series: 1}
	check(t, run.SaveManifest(run.Manifest))
	wantEqual(t, "an A/B run as Gate", opens(Gate), false)
	wantEqual(t, "an A/B run as AB", opens(AB), true)
	wantEqual(t, "an A/B run as Either", opens(Either), true)
}

func TestBesideListsOnlyRuns(t *testing.T) {
	run := newRun(t)
	check(t, run.SaveInput(newFixture(), tree.Tree{}))
	parent := filepath.Dir(run.Dir)
	writeFile(t, filepath.Join(parent, "plugin", manifestFile), "{}")
	writeFile(t, filepath.Join(parent, "project", fixturesDir, "one"), "")
	if got := Beside(filepath.Join(parent, "next")); !slices.Equal(got, []string{run.Dir}) {
		t.Errorf("got %v, want only %s", got, run.Dir)
	}
}

func TestEachArmStartsFromItsOwnInput(t *testing.T) {
	run := newRun(t)
	check(t, run.SaveInput(newFixture(), tree.Tree{"stale.md": tree.Text("")}))
	check(t, run.SaveInput(newFixture(), tree.Tree{"plain.md": tree.Text("")}))
	check(t, run.SaveTreated("note", tree.Tree{"treated.md": tree.Text("")}))

	plain, err := run.Input("note")
	check(t, err)
	wantEqual(t, "prompt", plain.Fixture.Prompt, "Write.")
	wantNames(t, plain.BeforeDir, "plain.md")
	treated, err := run.InputOf("note", schemas.Arm{Treated: true})
	check(t, err)
	wantEqual(t, "the treated tree's file", treated.Before["treated.md"].Kind, tree.File)
}
