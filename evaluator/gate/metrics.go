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
		comparing.Go(func() { d.Metrics[i] = compare(metric, values, d.manifest.Margins[metric]) })
	}
	comparing.Wait()

	correctForTestingTogether(d.Metrics)
	for i, metric := range d.Metrics {
		d.Metrics[i].State = stateOf(metric, d.oneArmOnly[metric.Name] != "")
	}
}

// compare gives a metric's figures, but not yet its state. They include a p only if some fixture has both arms.
func compare(metric schemas.Metric, values measurements, margin float64) schemas.MetricResult {
	result := schemas.MetricResult{Name: metric, Title: metricTitles[metric], Margin: margin}
	if len(values.byFixture) == 0 {
		result.Incumbent = sample(metric, values.unpaired.A)
		result.Candidate = sample(metric, values.unpaired.B)
		return result
	}
	result.Incumbent = sample(metric, values.pooled.A)
	result.Candidate = sample(metric, values.pooled.B)

	difference := stats.Difference(values.byFixture)
	if math.Abs(difference) < epsilon {
		difference = 0
	}
	result.Difference = &difference
	result.Interval = interval(metric, values, difference)

	if metric.IsRate() {
		result.P = new(stats.FewerPasses(values.byFixture))
	} else {
		result.P = new(stats.Higher(values.byFixture))
	}
	return result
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
func stateOf(metric schemas.MetricResult, oneArmOnly bool) schemas.MetricState {
	switch {
	case metric.Incumbent.Count+metric.Candidate.Count == 0:
		return schemas.NotMeasured
	case metric.P == nil:
		return schemas.NotComparable
	case *metric.P <= significance+epsilon:
		return schemas.ShownWorse
	case oneArmOnly:
		return schemas.NotComparable
	case loss(metric) > metric.Margin+epsilon:
		return schemas.MaybeWorse
	case loss(metric) > epsilon:
		return schemas.WithinMargin
	default:
		return schemas.NoWorse
	}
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
	highest := 1.0
	if metric == schemas.CorrectionsMetric {
		// Turns are taken as a share of the most possible. That errs wide, but gives an interval when all are zero.
		highest = values.mostTurns()
	}
	low, high := stats.Around(values.pooled, difference, highest)
	return &schemas.Interval{Low: low, High: high}
}
