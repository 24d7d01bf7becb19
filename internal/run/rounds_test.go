package run

import (
	"slices"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// newRoundsRun has one fixture, so each round has ten repeats of it.
func newRoundsRun(t *testing.T, shard string) *store.Run {
	t.Helper()
	manifest := newManifest(0)
	manifest.Shard = shard
	pinRule(manifest)
	run := newRun(t, manifest)
	fixture := &schemas.Fixture{ID: "note", Title: "Note", Prompt: "Write it."}
	fixture.Expected.Outcome = "completed"
	check(t, run.SaveInput(fixture, tree.Tree{}))
	return run
}

func TestAnErrorEndsTheRoundsUntilAResume(t *testing.T) {
	run := newRoundsRun(t, "")
	fillWith(t.Context(), run, Spec{}, inTurn(meets(adapter.Transient), passes())).want(t, 20)
	resumed := fillWith(t.Context(), run, Spec{}, inTurn(passes()))
	resumed.want(t, 41)
	wantEqual(t, "the first slot", resumed.tried[0], incumbent("note", 1))
	fillWith(t.Context(), run, Spec{}, inTurn(passes())).want(t, 0)
}

func TestAShardRunsItsPartOfEveryRound(t *testing.T) {
	run := newRoundsRun(t, "1/10")
	fillWith(t.Context(), run, Spec{}, inTurn(meets(adapter.Transient), passes())).want(t, 34)
}

func TestNothingIsDueForAStoredArm(t *testing.T) {
	for _, repeats := range []int{0, 2} {
		manifest := newManifest(repeats)
		manifest.Arms[0].StoredIn = "earlier"
		pinRule(manifest)
		isIncumbent := func(slot schemas.Slot) bool { return slot.Arm == schemas.Incumbent }
		wantEqual(t, "scheduled", slices.ContainsFunc(schedule(manifest), isIncumbent), true)
		wantEqual(t, "pending", slices.ContainsFunc(pending(manifest, nil), isIncumbent), false)
	}
}

func TestExtendingPartOfASuiteLosesNoSlot(t *testing.T) {
	manifest := newManifest(0)
	manifest.Suite.Size = 2
	manifest.Fixtures[0].Critical = true
	pinRule(manifest)
	planned := newManifest(4)
	planned.Suite.Size = 2
	extended, err := (&Plan{Manifest: planned}).manifestFor(newRun(t, manifest))
	check(t, err)
	wantEqual(t, "repeats", extended.Fixtures[0].Repeats, 6)
}
