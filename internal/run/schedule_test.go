package run

import (
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

func TestCriticalFixturesGoFirstAndTheArmsAlternate(t *testing.T) {
	manifest := newManifest(1)
	manifest.Fixtures = append(manifest.Fixtures,
		schemas.PlannedFixture{ID: "urgent", Repeats: 2, Critical: true},
		schemas.PlannedFixture{ID: "long", Repeats: 2})
	wantList(t, "the order", schedule(manifest),
		incumbent("urgent", 1), candidate("urgent", 1), incumbent("urgent", 2), candidate("urgent", 2),
		incumbent("note", 1), candidate("note", 1), incumbent("long", 1), candidate("long", 1),
		incumbent("long", 2), candidate("long", 2))
}

func TestOnlyAScoredTrialClosesItsSlot(t *testing.T) {
	done := []*schemas.Trial{
		{Slot: incumbent("note", 1), Status: schemas.Pass},
		{Slot: candidate("note", 1), Status: schemas.Fail},
		{Slot: incumbent("note", 2), Status: schemas.Error},
	}
	wantList(t, "open", pending(newManifest(2), done), incumbent("note", 2), candidate("note", 2))
}

func TestAPairKeepsItsShardWhenTheRunIsExtended(t *testing.T) {
	slotsOf := func(shard string, repeats int) []schemas.Slot {
		manifest := newManifest(repeats)
		manifest.Fixtures = append(manifest.Fixtures, schemas.PlannedFixture{ID: "other", Repeats: repeats})
		manifest.Shard = shard
		return schedule(manifest)
	}
	wantList(t, "1/3", slotsOf("1/3", 1), incumbent("note", 1), candidate("note", 1))
	wantList(t, "2/3", slotsOf("2/3", 1), incumbent("other", 1), candidate("other", 1))
	wantList(t, "3/3", slotsOf("3/3", 1))

	wantList(t, "1/3, extended", slotsOf("1/3", 2),
		incumbent("note", 1), candidate("note", 1), incumbent("other", 2), candidate("other", 2))
	wantList(t, "2/3, extended", slotsOf("2/3", 2), incumbent("other", 1), candidate("other", 1))
	wantList(t, "3/3, extended", slotsOf("3/3", 2), incumbent("note", 2), candidate("note", 2))
}

func TestIsShard(t *testing.T) {
	for _, text := range []string{"1/1", "2/3", "10/10"} {
		wantEqual(t, text, IsShard(text), true)
	}
	for _, text := range []string{"", "2", "0/3", "4/3", "1/0", "-1/3", "01/3", "1/3x", "a/b"} {
		wantEqual(t, text, IsShard(text), false)
	}
}
