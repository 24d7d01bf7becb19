package ab

import (
	"math"
	"slices"

	"github.com/vaultgate/migrate/internal/stats"
	"github.com/vaultgate/migrate/schemas"
)

const (
	significance = 0.05
	// A difference whose whole interval is smaller than this is called none.
	negligible = 0.10
	epsilon    = 1e-9
)

// tally holds, for each scored output on one prompt, how many of size checks it passed. A is the baseline.
// The output is the unit, since the checks on one output stand or fall together.
type tally struct {
	stats.Stratum
	size, planned int
	modelLabelled bool
}

// compare sets the arms side by side over one or more prompts, and labels the difference.
func compare(tallies ...tally) schemas.Comparison {
	c := schemas.Comparison{Label: schemas.TooFewRuns}
	var counts, shares []stats.Stratum
	repeats := 0
	for _, t := range tallies {
		t.addTo(&c.Baseline, t.A)
		t.addTo(&c.Treatment, t.B)
		repeats = max(repeats, t.planned)
		c.ModelLabelled = c.ModelLabelled || t.modelLabelled
		if len(t.A) > 0 && len(t.B) > 0 {
			counts = append(counts, t.Stratum)
			shares = append(shares, stats.Stratum{A: t.shares(t.A), B: t.shares(t.B)})
		}
	}
	if len(counts) == 0 {
		return c
	}
	delta := stats.Difference(shares)
	if math.Abs(delta) < epsilon {
		delta = 0
	}
	low, high := stats.Around(pool(shares), delta, 1)
	c.Delta = &delta
	c.Interval = &schemas.Interval{Low: low, High: high}
	c.P = new(oneSidedP(counts, delta))
	significant := *c.P <= significance+epsilon
	switch {
	case repeats == 1:
		c.Label = schemas.SmokeTest
	case significant && delta > 0:
		c.Label = schemas.Delta
	case significant && delta < 0:
		c.Label = schemas.InverseDelta
	case !couldBeSignificant(counts):
		c.Label = schemas.TooFewRuns
	case allScoredAlike(counts), low > -negligible && high < negligible:
		c.Label = schemas.NoDelta
	}
	return c
}

// allScoredAlike reports whether, on each prompt, every output of both arms got the same score.
// Arms that tie while their outputs vary may have tied by chance.
func allScoredAlike(counts []stats.Stratum) bool {
	for _, s := range counts {
		scores := slices.Concat(s.A, s.B)
		if slices.Min(scores) != slices.Max(scores) {
			return false
		}
	}
	return true
}

func pool(strata []stats.Stratum) stats.Stratum {
	var pooled stats.Stratum
	for _, s := range strata {
		pooled.A = append(pooled.A, s.A...)
		pooled.B = append(pooled.B, s.B...)
	}
	return pooled
}

// oneSidedP tests in the direction of the delta.
func oneSidedP(counts []stats.Stratum, delta float64) float64 {
	if delta >= 0 {
		return stats.HigherCounts(counts)
	}
	var swapped []stats.Stratum
	for _, s := range counts {
		swapped = append(swapped, stats.Stratum{A: s.B, B: s.A})
	}
	return stats.HigherCounts(swapped)
}

// couldBeSignificant reports whether the starkest result of so many runs would have shown anything.
func couldBeSignificant(counts []stats.Stratum) bool {
	var starkest []stats.Stratum
	for _, s := range counts {
		starkest = append(starkest, stats.Stratum{A: slices.Repeat([]float64{1}, len(s.A)), B: make([]float64, len(s.B))})
	}
	return stats.FewerPasses(starkest) <= significance+epsilon
}

func (t tally) addTo(score *schemas.Score, passes []float64) {
	score.Passed += int(stats.Sum(passes))
	score.Of += len(passes) * t.size
	score.Scored += len(passes)
	score.Planned += t.planned
}

func (t tally) shares(passes []float64) (shares []float64) {
	for _, n := range passes {
		shares = append(shares, n/float64(t.size))
	}
	return shares
}

// fullyScored reports whether every planned trial was scored.
func fullyScored(c schemas.Comparison) bool {
	return c.Baseline.Scored == c.Baseline.Planned && c.Treatment.Scored == c.Treatment.Planned
}
