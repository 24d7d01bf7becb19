package report

import (
	"fmt"

	"github.com/vaultgate/migrate/schemas"
)

const notMeasured = "not measured"

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// awayFromEnds keeps a rate that is only nearly all, or nearly none, from being rounded to it.
func awayFromEnds(rate float64) float64 {
	if rate <= 0 || rate >= 1 {
		return rate
	}
	return min(max(rate, 0.01), 0.99)
}

func tallyText(t schemas.Tally) string {
	text := fmt.Sprintf("%d/%d", t.Passed, t.Scored)
	if t.Scored < t.Planned {
		text += fmt.Sprintf(" of %d", t.Planned)
	}
	return text
}

// rateText gives a rate with its 95% interval, and nothing for a mean.
func rateText(s schemas.Sample) string {
	if s.Interval == nil {
		return ""
	}
	return fmt.Sprintf("%s (%.0f-%s)", percent(awayFromEnds(s.Mean)), 100*s.Interval.Low, percent(s.Interval.High))
}

func passKName(r *schemas.Result) string { return fmt.Sprintf("pass^%d", r.K) }

func passKText(t schemas.Tally) string {
	if t.PassK == nil {
		return "-"
	}
	return fmt.Sprintf("%.2f", awayFromEnds(*t.PassK))
}

func sampleText(metric schemas.Metric, s schemas.Sample) string {
	switch {
	case s.Count == 0:
		return "-"
	case metric.IsRate():
		return fmt.Sprintf("%.0f/%d", s.Sum, s.Count)
	default:
		return fmt.Sprintf("%.2f n=%d", s.Mean, s.Count)
	}
}

// signed writes a difference: percentage points for a rate, else turns or minutes.
func signed(metric schemas.Metric, value float64) string {
	if metric.IsRate() {
		return fmt.Sprintf("%+.0f", 100*value)
	}
	return fmt.Sprintf("%+.2f", value)
}

func differenceText(m schemas.MetricResult) string {
	if m.Difference == nil {
		return "-"
	}
	difference := signed(m.Name, *m.Difference)
	if m.Interval == nil {
		return difference + " (no spread seen)"
	}
	return fmt.Sprintf("%s (%s, %s)", difference, signed(m.Name, m.Interval.Low), signed(m.Name, m.Interval.High))
}

// marginText is in the same unit as the difference.
func marginText(m schemas.MetricResult) string {
	if m.Name.IsRate() {
		return fmt.Sprintf("%.3g", 100*m.Margin)
	}
	return fmt.Sprintf("%g", m.Margin)
}

func stateText(m schemas.MetricResult) string {
	if m.Margin > 0 && m.State != schemas.NotMeasured {
		return fmt.Sprintf("%s, margin %s", m.State, marginText(m))
	}
	return string(m.State)
}

func violationsText(arm schemas.ArmResult) string {
	switch {
	case arm.Scored == 0:
		return notMeasured
	case arm.HiddenRate == nil:
		return fmt.Sprintf("%d of %d", arm.Violating, arm.Scored)
	default:
		return fmt.Sprintf("0 of %d, may hide %.1f%%", arm.Scored, *arm.HiddenRate*100)
	}
}
