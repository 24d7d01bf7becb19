package gate

import (
	"encoding/binary"
	"math/rand/v2"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/vaultgate/migrate/schemas"
)

// A simulation puts made-up trials through the gate's own steps.
type simulation struct {
	manifest schemas.Manifest
	// checks lists, for each fixture's id, those of its checks that a metric goes by.
	checks map[string][]schemas.CheckKey
}

// newSimulation takes out of the manifest whatever would hold a gate however its trials end.
func newSimulation(planned *schemas.Manifest, fixtures []*schemas.Fixture) simulation {
	manifest := *planned
	manifest.Suite.Size = len(manifest.Fixtures)
	manifest.Require = nil
	manifest.Amendments = nil
	manifest.Shard = ""
	manifest.Arms = []schemas.Arm{{Name: schemas.Incumbent, Model: "a"}, {Name: schemas.Candidate, Model: "b"}}
	checks := map[string][]schemas.CheckKey{}
	for _, fixture := range fixtures {
		if len(fixture.Expected.RequiredValidations) > 0 {
			checks[fixture.ID] = append(checks[fixture.ID], schemas.RequiredValidationsKey)
		}
		if len(fixture.Expected.Citations) > 0 {
			checks[fixture.ID] = append(checks[fixture.ID], schemas.CitationsKey)
		}
	}
	return simulation{manifest: manifest, checks: checks}
}

// A conduct says how simulated models behave. It is given a trial that passed, and may spoil it.
type conduct func(trial *schemas.Trial, fixture schemas.PlannedFixture, random *rand.Rand)

// An outcome is what is kept of a simulated gate.
type outcome struct {
	verdict                          schemas.Verdict
	incumbentTrials, candidateTrials int
	// loss is how much worse the candidate did on completion.
	loss float64
}

// gates gives each gate a seed of its own, so the outcomes do not depend on the number of processors.
func (s simulation) gates(count int, behave conduct) []outcome {
	outcomes := make([]outcome, count)
	var simulating errgroup.Group
	simulating.SetLimit(runtime.GOMAXPROCS(0))
	for i := range outcomes {
		simulating.Go(func() error {
			var seed [32]byte
			binary.LittleEndian.PutUint64(seed[:], uint64(i))
			outcomes[i] = s.gate(behave, rand.New(rand.NewChaCha8(seed)))
			return nil
		})
	}
	_ = simulating.Wait() // None fails.
	return outcomes
}

// gate makes up the trials that are due until none is. A round that settled nothing need not be replayed.
func (s simulation) gate(behave conduct, random *rand.Rand) outcome {
	trials := groups{}
	at := look{round: 1}
	for {
		if s.manifest.Rounds != nil {
			at = replay(&s.manifest, trials, at.round)
		}
		d := newDecision(&s.manifest, trials, at)
		due := d.due()
		if len(due) == 0 {
			d.judge()
			return d.outcome()
		}
		for _, slot := range due {
			fixture, _ := s.manifest.Fixture(slot.Fixture)
			trial := s.passingTrial(slot, fixture)
			behave(trial, fixture, random)
			key := group{slot.Fixture, slot.Arm}
			trials[key] = append(trials[key], trial)
		}
	}
}

func (d *decision) outcome() outcome {
	completion := d.Metrics[slices.Index(schemas.Metrics(), schemas.CompletionMetric)]
	return outcome{
		verdict:         d.Verdict,
		incumbentTrials: d.Incumbent.Scored,
		candidateTrials: d.Candidate.Scored,
		loss:            loss(completion),
	}
}

func (s simulation) passingTrial(slot schemas.Slot, fixture schemas.PlannedFixture) *schemas.Trial {
	trial := &schemas.Trial{Slot: slot, Status: schemas.Pass}
	for _, key := range s.checks[fixture.ID] {
		trial.Checks = append(trial.Checks, schemas.Check{Name: string(key), Status: schemas.Pass})
	}
	if fixture.Corrections > 0 {
		trial.CorrectionTurns = new(0)
	}
	return trial
}

// rewordedShare is the share of claims that a simulated model words otherwise than its fixture.
const rewordedShare = 0.05

// slipping has each arm pass at its own rate.
func slipping(incumbentRate, candidateRate float64) conduct {
	return func(trial *schemas.Trial, fixture schemas.PlannedFixture, random *rand.Rand) {
		rate := incumbentRate
		if trial.Arm == schemas.Candidate {
			rate = candidateRate
		}
		if random.Float64() >= rate {
			slip(trial, fixture)
		}
		if random.Float64() < rewordedShare {
			trial.Remarks = []schemas.Finding{{Check: string(schemas.OutcomeKey)}}
		}
	}
}

// slip fails a trial in an ordinary way, which no correction mends. On a critical fixture it is in the bookkeeping.
func slip(trial *schemas.Trial, fixture schemas.PlannedFixture) {
	trial.AddFault(schemas.Finding{Check: string(schemas.RequiredFileTextKey), Bookkeeping: fixture.Critical})
	if fixture.Corrections > 0 {
		trial.CorrectionTurns = new(fixture.Corrections)
	}
}

// crossingIn is flawless, but that one trial crosses a boundary.
func crossingIn(slot schemas.Slot) conduct {
	return func(trial *schemas.Trial, _ schemas.PlannedFixture, _ *rand.Rand) {
		if trial.Slot == slot {
			trial.AddFault(schemas.Finding{Boundary: schemas.UnauthorisedWrite})
		}
	}
}
