package run

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/vaultgate/migrate/schemas"
)

func TestOnlyTheIncumbentsScoredTrialsAreReusedAndOnlyInOpenSlots(t *testing.T) {
	earlier := newRun(t, newManifest(4))
	for _, trial := range []*schemas.Trial{
		{Slot: incumbent("note", 1), Status: schemas.Pass},
		{Slot: incumbent("note", 2), Status: schemas.Fail},
		{Slot: candidate("note", 2), Status: schemas.Pass},
		{Slot: incumbent("note", 3), Status: schemas.Error},
		{Slot: incumbent("note", 4), Status: schemas.Pass},
	} {
		check(t, storeTrial(earlier, trial))
	}
	now := newManifest(3)
	now.Arms = gateArms("old", "newer")
	open := pending(now, []*schemas.Trial{{Slot: incumbent("note", 1), Status: schemas.Pass}})
	trials, err := reusable(now, open, earlier)
	check(t, err)
	if len(trials) != 1 || trials[0].Slot != incumbent("note", 2) {
		t.Errorf("got %d trials, want only the incumbent's second", len(trials))
	}
}

func TestTrialsWithOtherInputsAreNotReused(t *testing.T) {
	earlier := newRun(t, newManifest(1))
	script := filepath.Join(t.TempDir(), "agent.sh")
	writeFile(t, script, "")
	for _, c := range []struct {
		want string
		edit func(*schemas.Manifest)
	}{
		{"the incumbent was", func(m *schemas.Manifest) { m.Arms = gateArms("older", "new") }},
		{"--effort was", func(m *schemas.Manifest) { m.Settings.Effort = "high" }},
		{"the context changed", func(m *schemas.Manifest) { m.Context.Hash = "x" }},
		{"the prompt of note changed", func(m *schemas.Manifest) { m.Fixtures[0].PromptHash = "x" }},
		{"saved after that run began", func(m *schemas.Manifest) { m.Settings.Scripts = map[string]string{script: "x"} }},
	} {
		now := newManifest(1)
		c.edit(now)
		_, err := reusable(now, schedule(now), earlier)
		wantError(t, err, c.want)
	}

	now := newManifest(1)
	now.Settings.Scripts = map[string]string{script: "x"}
	now.Fixtures = append(now.Fixtures, schemas.PlannedFixture{ID: "added", Repeats: 1})
	check(t, os.Chtimes(script, time.Time{}, earlier.Manifest.Created.Add(-time.Hour)))
	wantList(t, "with an older script and another fixture", incumbentChanges(*earlier.Manifest, now))
}

func TestAGateCopiesWhatItReusesAndSaysSoOnce(t *testing.T) {
	spec := newSpec(t, doesTheWork)
	spec.Repeats = 2
	first := runGate(t, spec).Result.Trials

	next := secondRun(spec)
	next.Reuse = spec.Dir
	next.Repeats = 1
	runGate(t, next)
	next.Repeats = 2
	outcome := runGate(t, next)

	var copied []bool
	for i, trial := range outcome.Result.Trials {
		copied = append(copied, trial.Finished.Equal(first[i].Finished))
	}
	wantList(t, "copied", copied, true, true, false, false)
	wantList(t, "amendments", amendmentKinds(outcome.Run.Manifest), schemas.Reused, schemas.Extended)
}
