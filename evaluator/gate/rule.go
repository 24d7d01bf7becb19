package gate

import (
	"maps"

	"github.com/vaultgate/migrate/schemas"
)

// These size the rounds of a new run, in trials for each arm. A stored run goes by its manifest alone.
const (
	// trialsInRound keeps a small suite from being looked at after every trial, which would give chance many tries.
	trialsInRound = 10
	// trialsToPromote keeps a promotion from resting on a lucky start.
	trialsToPromote = 30
	trialsAtMost    = 165
)

const (
	// repeatsToPromote gives every fixture a second chance to go wrong, however large the suite.
	repeatsToPromote = 2
	// closeRepeats catches, nine times in ten, a fault that shows in a third of a fixture's trials.
	closeRepeats = 6
)

// PlanRounds gives a manifest its rule, and each fixture room for the last round.
// The fixtures come with the repeats that they ask for themselves.
func PlanRounds(manifest *schemas.Manifest) {
	rounds := newRounds(len(manifest.Fixtures), manifest.Margins)
	manifest.Rounds = rounds
	for i := range manifest.Fixtures {
		fixture := &manifest.Fixtures[i]
		fixture.LeastRepeats = fixture.Repeats
		fixture.Repeats = rounds.Repeats(rounds.Most, *fixture, schemas.Candidate)
	}
}

// newRounds makes the rule for a suite of that size. The margins are those that the user chose.
func newRounds(fixtures int, margins map[schemas.Metric]float64) *schemas.Rounds {
	step := timesToReach(trialsInRound, fixtures)
	rounds := &schemas.Rounds{
		Step:         step,
		Least:        max(timesToReach(trialsToPromote, step*fixtures), timesToReach(repeatsToPromote, step)),
		Most:         max(timesToReach(trialsAtMost, step*fixtures), timesToReach(closeRepeats, step)),
		CloseRepeats: closeRepeats,
		Confidence:   0.95,
		// Each round tests again, so these are low enough that all of them together seldom reject an equal model.
		Significance: map[schemas.Metric]float64{
			schemas.CompletionMetric:  0.02,
			schemas.ValidationMetric:  0.005,
			schemas.CitationsMetric:   0.005,
			schemas.CorrectionsMetric: 0.005,
			schemas.ReworkMetric:      0.01,
		},
		Margins: map[schemas.Metric]float64{
			schemas.CompletionMetric:  0.1,
			schemas.ValidationMetric:  0.1,
			schemas.CitationsMetric:   0.1,
			schemas.CorrectionsMetric: 0.2,
			schemas.ReworkMetric:      1,
		},
	}
	maps.Copy(rounds.Margins, margins)
	return rounds
}

// RerunRepeats is how often a fixture is run by itself to show a fix, given the repeats that it asks for.
func RerunRepeats(least int, critical bool) int {
	if critical {
		return max(least, closeRepeats)
	}
	return max(least, schemas.DefaultRepeats)
}

func timesToReach(total, each int) int { return (total + each - 1) / each }
