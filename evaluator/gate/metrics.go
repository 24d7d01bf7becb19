package gate

import (
	"cmp"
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

var titles = map[schemas.Metric]string{
	schemas.CompletionMetric:  "completion",
	schemas.ValidationMetric:  "required validation",
	schemas.CitationsMetric:   "citations and integration",
	schemas.CorrectionsMetric: "correction turns",
	schemas.ReworkMetric:      "hands-on rework",
}

// measure gives a trial's value on a metric, if it has one.
func measure(metric schemas.Metric, trial *schemas.Trial) (value float64, measured bool) {
	status := trial.Status
	switch {
	case !scored(trial):
		return 0, false
	case metric == schemas.CorrectionsMetric && trial.CorrectionTurns != nil:
		return float64(*trial.CorrectionTurns), true
	case metric == schemas.ReworkMetric && trial.ReworkMinutes != nil:
		return *trial.ReworkMinutes, true
	case !metric.IsRate():
		return 0, false
	case metric == schemas.ValidationMetric:
		status = trial.Check("required_validations")
	case metric == schemas.CitationsMetric:
		status = trial.Check("citations")
	}
	if status == schemas.Pass {
		return 1, true
	}
	return 0, status == schemas.Fail
}

// values gives an arm's values on a fixture, and whether any of its trials there was graded in full.
func (d *decision) values(metric schemas.Metric, fixture, arm string) (values []float64, graded bool) {
	for _, trial := range d.of(fixture, arm) {
		graded = graded || scored(trial) && trial.Error == ""
		if value, measured := measure(metric, trial); measured {
			values = append(values, value)
		}
	}
	return values, graded
}

func (d *decision) compareMetrics() {
	metrics := schemas.Metrics()
	d.Metrics, d.oneArmOnly = make([]schemas.MetricResult, len(metrics)), make([]string, len(metrics))
	var testing sync.WaitGroup // In a large run the permutation tests take a third of the time.
	for i, metric := range metrics {
		testing.Go(func() { d.Metrics[i], d.oneArmOnly[i] = d.compare(metric) })
	}
	testing.Wait()
	var ps []float64
	for _, result := range d.Metrics {
		if result.P != nil {
			ps = append(ps, *result.P)
		}
	}
	ps = stats.Holm(ps)
	for i := range d.Metrics {
		m := &d.Metrics[i]
		if m.P == nil {
			continue
		}
		m.P, ps = &ps[0], ps[1:]
		switch loss := loss(m); {
		case *m.P <= significance+epsilon:
			m.State = schemas.ShownWorse
		case m.State == schemas.NotComparable:
		case loss > m.Margin+epsilon:
			m.State = schemas.MaybeWorse
		case loss > epsilon:
			m.State = schemas.WithinMargin
		default:
			m.State = schemas.NoWorse
		}
	}
}

// loss is how much worse the candidate did.
func loss(m *schemas.MetricResult) float64 {
	if m.Name.IsRate() {
		return -*m.Difference
	}
	return *m.Difference
}

func (d *decision) compare(metric schemas.Metric) (result schemas.MetricResult, oneArmOnly string) {
	result = schemas.MetricResult{Name: metric, Title: titles[metric], State: schemas.NotMeasured, Margin: d.manifest.Margins[metric]}
	var strata []stats.Stratum
	var paired, all stats.Stratum
	mostTurns := 1.0
	for _, fixture := range d.manifest.Fixtures {
		a, gradedA := d.values(metric, fixture.ID, schemas.Incumbent)
		b, gradedB := d.values(metric, fixture.ID, schemas.Candidate)
		all.A, all.B = append(all.A, a...), append(all.B, b...)
		if len(a) > 0 && len(b) > 0 {
			strata = append(strata, stats.Stratum{A: a, B: b})
			paired.A, paired.B = append(paired.A, a...), append(paired.B, b...)
			mostTurns = max(mostTurns, float64(fixture.Corrections))
		} else if gradedA && gradedB && len(a)+len(b) > 0 {
			result.State, oneArmOnly = schemas.NotComparable, cmp.Or(oneArmOnly, fixture.ID)
		}
	}
	if len(strata) == 0 {
		if len(all.A)+len(all.B) > 0 {
			result.State, result.Incumbent, result.Candidate = schemas.NotComparable, sample(metric, all.A), sample(metric, all.B)
		}
		return result, oneArmOnly
	}
	result.Incumbent, result.Candidate = sample(metric, paired.A), sample(metric, paired.B)
	difference := stats.Difference(strata)
	if math.Abs(difference) < epsilon {
		difference = 0
	}
	result.Difference, result.Interval = &difference, interval(metric, paired, difference, mostTurns)
	if metric.IsRate() {
		result.P = new(stats.FewerPasses(strata))
	} else {
		result.P = new(stats.Higher(strata))
	}
	return result, oneArmOnly
}

func sample(metric schemas.Metric, values []float64) schemas.Sample {
	if len(values) == 0 {
		return schemas.Sample{}
	}
	n := float64(len(values))
	s := schemas.Sample{Count: len(values), Sum: stats.Sum(values), Mean: stats.Sum(values) / n}
	if metric.IsRate() {
		low, high := stats.Wilson(s.Sum, n)
		s.Interval = &schemas.Interval{Low: low, High: high}
	}
	return s
}

// interval is worked out on the pooled values, and laid around the difference within fixtures.
func interval(metric schemas.Metric, pooled stats.Stratum, difference, mostTurns float64) *schemas.Interval {
	if metric == schemas.ReworkMetric {
		half, ok := stats.Welch(pooled.A, pooled.B)
		if !ok {
			return nil
		}
		return &schemas.Interval{Low: difference - half, High: difference + half}
	}
	// Turns are taken as a share of the most possible. That errs wide, and still gives an interval when every trial needed none.
	scale := 1.0
	if metric == schemas.CorrectionsMetric {
		scale = mostTurns
		for _, values := range [][]float64{pooled.A, pooled.B} {
			for _, turns := range values {
				scale = max(scale, turns)
			}
		}
	}
	low, high := stats.Around(pooled, difference, scale)
	return &schemas.Interval{Low: low, High: high}
}
