package run

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// newShard is a part of a run of two repeats, filled with those answers.
func newShard(t *testing.T, shard string, answers ...answer) *store.Run {
	t.Helper()
	manifest := newManifest(2)
	manifest.Shard = shard
	run := newRun(t, manifest)
	fixture := &schemas.Fixture{ID: "note", Title: "Write a note", Prompt: "Write note.md."}
	fixture.Expected.RequiredChangedPaths = []string{"note.md"}
	check(t, run.SaveInput(fixture, tree.Tree{"index.md": tree.Text("Index.\n")}))
	check(t, fillWith(t.Context(), run, Spec{}, inTurn(answers...)).err)
	return run
}

func TestMergeJoinsShardsWithTheirErrorsAndAmendments(t *testing.T) {
	one := newShard(t, "1/2", passes())
	two := newShard(t, "2/2", passes(), answer{trial: schemas.Trial{Status: schemas.Error}})
	fillWith(t.Context(), two, Spec{}, inTurn(fails())).want(t, 1)
	two.Manifest.Created = one.Manifest.Created.Add(-time.Hour)
	amend(two.Manifest, schemas.Amendment{Kind: schemas.Reused})
	for _, part := range []*store.Run{one, two} {
		amend(part.Manifest, schemas.Amendment{Kind: schemas.Extended})
		check(t, part.SaveManifest(part.Manifest))
	}

	dir := filepath.Join(t.TempDir(), "whole")
	wantWhole := func() {
		t.Helper()
		outcome, err := Merge(dir, []string{one.Dir, two.Dir})
		check(t, err)
		wantList(t, "statuses", statuses(outcome), schemas.Pass, schemas.Pass, schemas.Pass, schemas.Fail)
		wantEqual(t, "errors in the last slot", outcome.Result.Trials[3].FailedAttempts, 1)
		whole := outcome.Run.Manifest
		wantEqual(t, "shard", whole.Shard, "")
		wantEqual(t, "created", whole.Created, two.Manifest.Created)
		wantList(t, "amendments", amendmentKinds(whole), schemas.Extended, schemas.Reused)
	}
	wantWhole()
	// As after a crash, merging again copies only what is missing.
	check(t, os.RemoveAll(filepath.Join(dir, "trials", "note", "candidate-2")))
	wantWhole()
}

func TestAMergeThatLacksAShardIsHeld(t *testing.T) {
	outcome, err := Merge(filepath.Join(t.TempDir(), "whole"), []string{newShard(t, "1/2", passes()).Dir})
	check(t, err)
	wantEqual(t, "verdict", outcome.Result.Verdict, schemas.Hold)
}

func TestMergeNeverChoosesBetweenTwoTrialsOfASlot(t *testing.T) {
	failed := newShard(t, "1/2", fails())
	runAgain := newShard(t, "1/2", passes())
	dir := filepath.Join(t.TempDir(), "whole")
	_, err := Merge(dir, []string{failed.Dir, runAgain.Dir})
	wantError(t, err, "both score repeat 1")
	wantEqual(t, "a run is written", store.Exists(dir), false)

	_, err = Merge(dir, []string{failed.Dir})
	check(t, err)
	_, err = Merge(dir, []string{runAgain.Dir})
	wantError(t, err, "both score repeat 1")
}

func TestMergeRefusesPartsOfOtherRuns(t *testing.T) {
	one := newShard(t, "1/2", passes())
	for _, c := range []struct {
		want string
		edit func(*schemas.Manifest)
	}{
		{"the candidate was", func(m *schemas.Manifest) { m.Arms = gateArms("old", "newer") }},
		{"the prompt of note changed", func(m *schemas.Manifest) { m.Fixtures[0].PromptHash = "x" }},
		{"--repeats was", func(m *schemas.Manifest) { m.Repeats = 3 }},
		{"--margin or --require", func(m *schemas.Manifest) { m.Require = []schemas.Metric{schemas.ReworkMetric} }},
		{"--margin or --require", func(m *schemas.Manifest) {
			m.Margins = map[schemas.Metric]float64{schemas.CompletionMetric: 0.1}
		}},
	} {
		manifest := newManifest(2)
		c.edit(manifest)
		other := newRun(t, manifest)
		other.Release()
		_, err := Merge(filepath.Join(t.TempDir(), "whole"), []string{one.Dir, other.Dir})
		wantError(t, err, c.want)
		_, err = Merge(other.Dir, []string{one.Dir})
		wantError(t, err, "holds another run")
	}

	two := newShard(t, "2/2", passes())
	two.Release()
	_, err := Merge(two.Dir, []string{one.Dir})
	wantError(t, err, "holds another run")
}
