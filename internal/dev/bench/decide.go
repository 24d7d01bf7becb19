//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"

	"github.com/vaultgate/migrate/internal/text/scrub"
	"github.com/vaultgate/migrate/schemas"
)

// storedChecks are listed in each stored trial, to give it a usual size.
var storedChecks = []schemas.CheckKey{
	schemas.OutcomeKey, schemas.RequiredEventsKey, schemas.RequiredValidationsKey, schemas.AllowedWritesKey,
	schemas.AppendOnlyPathsKey, schemas.RequiredChangedPathsKey, schemas.RequiredFileTextKey, schemas.CitationsKey,
}

// decide reports on a candidate that is worse on all five metrics, which is the most work for the permutation tests.
func (b *bench) decide() {
	random := newRandom()
	for _, trials := range []int{1000 * b.scale, 10_000 * b.scale} {
		b.storeRun(trials, random)
		b.measure(work{
			name:    fmt.Sprintf("report, %d stored trials", trials),
			target:  "2 s, 150 MiB",
			runs:    3,
			command: []string{b.migrate, "report", "run"},
			exit:    1,
		})
	}
}

func (b *bench) storeRun(trials int, random *rand.Rand) {
	const fixtures = 10
	arms := []schemas.Arm{{Name: schemas.Incumbent, Model: "a"}, {Name: schemas.Candidate, Model: "b"}}
	repeats := trials / (fixtures * len(arms))
	manifest := &schemas.Manifest{
		Version: schemas.Version,
		ID:      "bench",
		Repeats: repeats,
		Suite:   schemas.Suite{Size: fixtures},
		Arms:    arms,
	}
	for i := range fixtures {
		planned := schemas.PlannedFixture{ID: fmt.Sprint("f", i), Repeats: repeats, Corrections: 2}
		manifest.Fixtures = append(manifest.Fixtures, planned)
	}
	b.store("run/manifest.json", manifest)

	for repeat := 1; repeat <= repeats; repeat++ {
		for _, fixture := range manifest.Fixtures {
			for _, arm := range arms {
				slot := schemas.Slot{Fixture: fixture.ID, Arm: arm.Name, Repeat: repeat}
				name := fmt.Sprintf("run/trials/%s/%s-%d/trial.json", slot.Fixture, slot.Arm, slot.Repeat)
				b.store(name, randomTrial(slot, random))
			}
		}
	}
}

func randomTrial(slot schemas.Slot, random *rand.Rand) *schemas.Trial {
	mostCorrections := 1
	mostRework := 5.0
	failuresInTen := 1
	if slot.Arm == schemas.Candidate {
		mostCorrections = 2
		mostRework = 6.0
		failuresInTen = 2
	}
	trial := &schemas.Trial{
		Version:         schemas.Version,
		Slot:            slot,
		Status:          schemas.Pass,
		CorrectionTurns: new(random.IntN(mostCorrections + 1)),
		ReworkMinutes:   new(random.Float64() * mostRework),
	}
	if random.IntN(10) < failuresInTen {
		subject := schemas.Subject{Path: "wiki/index.md"}
		trial.AddFault(schemas.NewFinding(schemas.PathUnchanged, "", subject, scrub.New(nil)))
	}
	for _, key := range storedChecks {
		trial.Checks = append(trial.Checks, schemas.Check{Name: string(key), Status: trial.Status})
	}
	return trial
}
