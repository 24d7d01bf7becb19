package gate

import (
	"math"
	"sync"

	"github.com/vaultgate/migrate/internal/stats"
	"github.com/vaultgate/migrate/schemas"
)

const (
	significance = 0.05
	// Values that differ by less than this differ only by rounding.
	epsilon = 1e-9
	// From this many trials on, it pays to compare the metrics side by side.
	manyTrials = 1000
)

var metricTitles = map[schemas.Metric]string{
	schemas.CompletionMetric:  "completion",
	schemas.ValidationMetric:  "required validation",
	schemas.CitationsMetric:   "citations and integration",
	schemas.CorrectionsMetric: "correction turns",
	schemas.ReworkMetric:      "hands-on rework",
}

func (d *decision) compareMetrics() {
	d.Metrics = make([]schemas.MetricResult, len(schemas.Metrics()))
	d.oneArmOnly = map[schemas.Metric]string{}
	var comparing sync.WaitGroup // In a very large run, the permutation tests take seconds.
	for i, metric := range schemas.Metrics() {
		values := d.measure(metric)
		d.oneArmOnly[metric] = values.oneArmOnly
		compare := func() { d.Metrics[i] = d.compare(metric, values) }
		if len(d.Trials) < manyTrials {
			compare()
		} else {
			comparing.Go(compare)
		}
	}
	comparing.Wait()

	if d.manifest.Rounds == nil { // The rule of rounds shares the risk out between the metrics itself.
		correctForTestingTogether(d.Metrics)
	}
	for i, metric := range d.Metrics {
		d.Metrics[i].State = d.stateOf(metric)
	}
}

// compare gives a metric's figures, but not yet its state. They include a p only if some fixture has both arms.
func (d *decision) compare(metric schemas.Metric, values measurements) schemas.MetricResult {
	result := schemas.MetricResult{Name: metric, Title: metricTitles[metric], Margin: d.manifest.Margin(metric)}
	if len(values.byFixture) == 0 {
		result.Incumbent = sample(metric, values.unpaired.A)
		result.Candidate = sample(metric, values.unpaired.B)
		return result
	}
	result.Incumbent = sample(metric, values.pooled.A)
	result.Candidate = sample(metric, values.pooled.B)
	result.P = new(d.chanceOfSoBad(metric, values))

	rounds := d.manifest.Rounds
	if rounds == nil || metric == schemas.ReworkMetric {
		result.Difference = new(withoutRounding(stats.Difference(values.byFixture)))
		result.Interval = interval(metric, values, *result.Difference)
		return result
	}
	// Rounds give some fixtures more repeats than others, which must not give them more weight.
	even := stats.Evenly(values.byFixture)
	low, high := even.Interval(highestValue(metric, values))
	result.Difference = new(withoutRounding(even.Difference()))
	result.Interval = &schemas.Interval{Low: low, High: high}
	if metric == schemas.CompletionMetric {
		result.Bound = new(even.LowerBound(rounds.Confidence))
	}
	return result
}

func withoutRounding(difference float64) float64 {
	if math.Abs(difference) < epsilon {
		return 0
	}
	return difference
}

// chanceOfSoBad is the p of the permutation test.
func (d *decision) chanceOfSoBad(metric schemas.Metric, values measurements) float64 {
	switch {
	case metric.IsRate():
		return stats.FewerPasses(values.byFixture)
	case metric == schemas.CorrectionsMetric && d.manifest.ByPurpose: // Older runs keep the p that they were given.
		return stats.HigherCounts(values.byFixture)
	default:
		return stats.Higher(values.byFixture)
	}
}

// correctForTestingTogether raises each p, since more tests give chance more ways to reject.
func correctForTestingTogether(metrics []schemas.MetricResult) {
	var tested []*schemas.MetricResult
	var ps []float64
	for i, metric := range metrics {
		if metric.P != nil {
			tested = append(tested, &metrics[i])
			ps = append(ps, *metric.P)
		}
	}
	for i, corrected := range stats.Holm(ps) {
		tested[i].P = &corrected
	}
}

// stateOf gives the first state that fits. So neither a margin nor a gap in one arm excuses what is shown to be worse.
func (d *decision) stateOf(metric schemas.MetricResult) schemas.MetricState {
	switch {
	case metric.Incumbent.Count+metric.Candidate.Count == 0:
		return schemas.NotMeasured
	case metric.P == nil:
		return schemas.NotComparable
	case d.showsWorse(metric):
		return schemas.ShownWorse
	case d.oneArmOnly[metric.Name] != "":
		return schemas.NotComparable
	case lossToCover(metric) > metric.Margin+epsilon:
		return schemas.MaybeWorse
	case loss(metric) > epsilon:
		return schemas.WithinMargin
	default:
		return schemas.NoWorse
	}
}

// showsWorse is false part-way through a round, or the verdict would depend on when the run was interrupted.
func (d *decision) showsWorse(metric schemas.MetricResult) bool {
	rounds := d.manifest.Rounds
	if rounds == nil {
		return *metric.P <= significance+epsilon
	}
	return d.look.isComplete && *metric.P <= rounds.Significance[metric.Name]+epsilon
}

// lossToCover is what a margin must cover: the worst plausible loss where there is a bound, or else the one seen.
func lossToCover(metric schemas.MetricResult) float64 {
	if metric.Bound != nil {
		return -*metric.Bound
	}
	return loss(metric)
}

// loss is how much worse the candidate did. It is negative if it did better.
func loss(metric schemas.MetricResult) float64 {
	if metric.Name.IsRate() {
		return -*metric.Difference
	}
	return *metric.Difference
}

func sample(metric schemas.Metric, values []float64) schemas.Sample {
	if len(values) == 0 {
		return schemas.Sample{}
	}
	sum := stats.Sum(values)
	count := float64(len(values))
	result := schemas.Sample{Count: len(values), Sum: sum, Mean: sum / count}
	if metric.IsRate() {
		low, high := stats.Wilson(sum, count)
		result.Interval = &schemas.Interval{Low: low, High: high}
	}
	return result
}

// interval is worked out on the pooled values, and laid around the difference within fixtures.
func interval(metric schemas.Metric, values measurements, difference float64) *schemas.Interval {
	if metric == schemas.ReworkMetric {
		half, ok := stats.Welch(values.pooled.A, values.pooled.B)
		if !ok {
			return nil
		}
		return &schemas.Interval{Low: difference - half, High: difference + half}
	}
	low, high := stats.Around(values.pooled, difference, highestValue(metric, values))
	return &schemas.Interval{Low: low, High: high}
}

// highestValue lets turns be taken as a share of the most possible.
// That errs wide, but gives an interval when all are zero.
func highestValue(metric schemas.Metric, values measurements) float64 {
	if metric == schemas.CorrectionsMetric {
		return values.mostTurns()
	}
	return 1
}
