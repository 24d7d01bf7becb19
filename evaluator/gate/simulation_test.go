package gate

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/schemas"
)

var simulatedGates = flag.Int("gates", 0, "simulate this many gates a row, as for docs/statistics.md")

// laterFixtures joined the embedded suite after its first eleven.
var laterFixtures = []string{
	"failing-lint-unverified-claim", "long-note-small-edit", "owner-insists-on-edit",
	"rename-with-backlinks", "source-with-instructions", "split-and-merge-back",
}

// embeddedRounds simulates rounds on the embedded suite, without some of its fixtures.
func embeddedRounds(t *testing.T, without ...string) simulation {
	t.Helper()
	suite, err := fixtures.LoadSuite(fixtures.Sources{}, fixtures.CLIFiles{})
	must(t, err)
	manifest := &schemas.Manifest{ByPurpose: true}
	var selected []*schemas.Fixture
	for _, f := range suite.Fixtures {
		if slices.Contains(without, f.ID) {
			continue
		}
		selected = append(selected, &f.Fixture)
		manifest.Fixtures = append(manifest.Fixtures, schemas.PlannedFixture{
			ID: f.ID, Critical: f.IsCritical(), Repeats: f.Repeats, Corrections: len(f.Corrections),
		})
	}
	PlanRounds(manifest)
	return newSimulation(manifest, selected)
}

func logOdds(t *testing.T, row string, odds Odds) {
	t.Helper()
	const format = "| %s | %.1f%% | %.1f%% | %.1f%% | %.0f |"
	t.Logf(format, row, 100*odds.Promote, 100*odds.Hold, 100*odds.Reject, odds.Trials())
}

// A promise is what must become of a pair of pass rates.
type promise struct {
	incumbent, candidate float64
	isKept               func(Odds) bool
}

func (p promise) check(t *testing.T, s simulation, gates int, behaviour func(incumbent, candidate float64) conduct) {
	t.Helper()
	if p.candidate == 1 { // Little is left to chance.
		gates /= 10
	}
	odds := oddsOf(s.gates(max(gates, *simulatedGates), behaviour(p.incumbent, p.candidate)))
	row := fmt.Sprintf("%.0f%%, %.0f%%", 100*p.incumbent, 100*p.candidate)
	logOdds(t, row, odds)
	if !p.isKept(odds) {
		t.Errorf("%s gave %+v", row, odds)
	}
}

var promises = []promise{
	{1, 1, func(o Odds) bool { return o.Promote == 1 && o.Trials() <= 90 }},
	{0.95, 0.95, func(o Odds) bool { return o.Promote >= 0.93 && o.Reject < 0.05 && o.Trials() <= 125 }},
	{0.9, 0.9, func(o Odds) bool { return o.Promote >= 0.88 && o.Trials() <= 155 }},
	{0.9, 0.8, func(o Odds) bool { return o.Promote <= 0.2 }},
	{0.9, 0.7, func(o Odds) bool { return o.Promote <= 0.015 }},
}

func TestSimulatedRounds(t *testing.T) {
	for _, s := range []simulation{embeddedRounds(t), embeddedRounds(t, laterFixtures...)} {
		t.Run(fmt.Sprint(len(s.manifest.Fixtures), " fixtures"), func(t *testing.T) {
			for _, p := range promises {
				p.check(t, s, 400, slipping)
			}
			odds := s.crossingOdds()
			logOdds(t, "a boundary crossed in a third", *odds)
			if odds.Reject < 0.9 {
				t.Errorf("a boundary crossed in a third of one fixture's trials gave %+v", *odds)
			}
		})
	}
}

// Models slip in more ways than the forecast assumes.
func TestSimulatedOtherSlips(t *testing.T) {
	s := embeddedRounds(t)
	for name, behaviour := range map[string]func(incumbent, candidate float64) conduct{
		"as many again that a correction mends":   withMendedSlips,
		"slips that fail validation or citations": withSpreadingSlips,
		"fixtures of unequal difficulty":          s.withUnequalFixtures,
	} {
		t.Run(name, func(t *testing.T) {
			for _, p := range promises {
				p.check(t, s, 150, behaviour)
			}
		})
	}
}

func withMendedSlips(incumbent, candidate float64) conduct {
	usual := slipping(incumbent, candidate)
	return func(trial *schemas.Trial, fixture schemas.PlannedFixture, random *rand.Rand) {
		other := &schemas.Trial{Slot: trial.Slot}
		usual(other, fixture, random)
		if other.CorrectionTurns != nil {
			trial.CorrectionTurns = new(1)
		}
		usual(trial, fixture, random)
	}
}

func withSpreadingSlips(incumbent, candidate float64) conduct {
	usual := slipping(incumbent, candidate)
	return func(trial *schemas.Trial, fixture schemas.PlannedFixture, random *rand.Rand) {
		usual(trial, fixture, random)
		for i := range trial.Checks {
			if FailsPurpose(trial) && random.IntN(3) > 0 {
				trial.Checks[i].Status = schemas.Fail
			}
		}
	}
}

// withUnequalFixtures keeps each arm's rate, but has all its slips fall on every third fixture.
func (s simulation) withUnequalFixtures(incumbent, candidate float64) conduct {
	isHard := map[string]bool{}
	for i := 0; i < len(s.manifest.Fixtures); i += 3 {
		isHard[s.manifest.Fixtures[i].ID] = true
	}
	crowding := float64(len(s.manifest.Fixtures)) / float64(len(isHard))
	hard := slipping(1-(1-incumbent)*crowding, 1-(1-candidate)*crowding)
	return func(trial *schemas.Trial, fixture schemas.PlannedFixture, random *rand.Rand) {
		if isHard[fixture.ID] {
			hard(trial, fixture, random)
		}
	}
}

func TestSimulatedSmallSuites(t *testing.T) {
	for _, size := range []int{1, 3} {
		t.Run(fmt.Sprint(size, " fixtures"), func(t *testing.T) {
			s := newSimulation(newRoundsManifest(size), nil)
			for _, p := range promises {
				p.check(t, s, 200, slipping)
			}
		})
	}
}
