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

func compare(samples ...sample) schemas.Comparison {
	var c schemas.Comparison
	var counts, reversed, shares, best []stats.Stratum
	var pooled stats.Stratum
	repeats := 0
	for _, s := range samples {
		s.addTo(&c.Baseline, s.A)
		s.addTo(&c.Treatment, s.B)
		repeats, c.ModelLabelled = max(repeats, s.planned), c.ModelLabelled || s.modelLabelled
		if len(s.A) == 0 || len(s.B) == 0 {
			continue
		}
		share := stats.Stratum{A: s.shares(s.A), B: s.shares(s.B)}
		counts, reversed, shares = append(counts, s.Stratum), append(reversed, stats.Stratum{A: s.B, B: s.A}), append(shares, share)
		best = append(best, stats.Stratum{A: slices.Repeat([]float64{1}, len(s.A)), B: make([]float64, len(s.B))})
		pooled.A, pooled.B = append(pooled.A, share.A...), append(pooled.B, share.B...)
	}
	if c.Label = schemas.TooFewRuns; len(counts) == 0 {
		return c
	}
	delta := stats.Difference(shares)
	if math.Abs(delta) < epsilon {
		delta = 0
	} else if delta < 0 {
		counts = reversed
	}
	low, high := stats.Around(pooled, delta, 1)
	c.Delta, c.Interval, c.P = &delta, &schemas.Interval{Low: low, High: high}, new(stats.HigherCounts(counts))
	switch shown := *c.P <= significance+epsilon; {
	case repeats == 1:
		c.Label = schemas.SmokeTest
	case shown && delta > 0:
		c.Label = schemas.Delta
	case shown && delta < 0:
		c.Label = schemas.InverseDelta
	case stats.FewerPasses(best) > significance+epsilon: // Even the starkest result would have shown nothing.
	case delta == 0 || low > -negligible && high < negligible:
		c.Label = schemas.NoDelta
	}
	return c
}

func (s sample) addTo(score *schemas.Score, passes []float64) {
	score.Passed, score.Of = score.Passed+int(stats.Sum(passes)), score.Of+len(passes)*s.size
	score.Scored, score.Planned = score.Scored+len(passes), score.Planned+s.planned
}

func (s sample) shares(passes []float64) (shares []float64) {
	for _, n := range passes {
		shares = append(shares, n/float64(s.size))
	}
	return shares
}

// whole reports whether every planned trial was scored.
func whole(c schemas.Comparison) bool {
	return c.Baseline.Scored == c.Baseline.Planned && c.Treatment.Scored == c.Treatment.Planned
}
