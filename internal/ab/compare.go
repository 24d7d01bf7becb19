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

// sample holds, for each scored output on one prompt, how many of size checks it passed. A is the baseline.
// The output is the unit, since the checks on one output stand or fall together.
type sample struct {
	stats.Stratum
	size, planned int
	modelLabelled bool
}

// compare sets the arms side by side over one or more prompts, and labels the difference.
func compare(samples ...sample) schemas.Comparison {
	c := schemas.Comparison{Label: schemas.TooFewRuns}
	var counts, shares []stats.Stratum
	repeats := 0
	for _, s := range samples {
		s.addTo(&c.Baseline, s.A)
		s.addTo(&c.Treatment, s.B)
		repeats = max(repeats, s.planned)
		c.ModelLabelled = c.ModelLabelled || s.modelLabelled
		if len(s.A) > 0 && len(s.B) > 0 {
			counts = append(counts, s.Stratum)
			shares = append(shares, stats.Stratum{A: s.shares(s.A), B: s.shares(s.B)})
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
	case delta == 0 || low > -negligible && high < negligible:
		c.Label = schemas.NoDelta
	}
	return c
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

func (s sample) addTo(score *schemas.Score, passes []float64) {
	score.Passed += int(stats.Sum(passes))
	score.Of += len(passes) * s.size
	score.Scored += len(passes)
	score.Planned += s.planned
}

func (s sample) shares(passes []float64) (shares []float64) {
	for _, n := range passes {
		shares = append(shares, n/float64(s.size))
	}
	return shares
}

// fullyScored reports whether every planned trial was scored.
func fullyScored(c schemas.Comparison) bool {
	return c.Baseline.Scored == c.Baseline.Planned && c.Treatment.Scored == c.Treatment.Planned
}
