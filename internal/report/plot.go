package report

import (
	"fmt"
	"math"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// A plot is one metric's row on the page.
type plot struct {
	Title, State, Difference, Margin string
	Tone                             doc.Tone
	byArm[sampleView]
	// Drawing is nil for a metric that has no difference.
	Drawing *drawing
}

// A sampleView has an arm's count, and for a rate its percentage and interval.
type sampleView struct{ Count, Rate string }

// A drawing places a difference on an axis that has zero in the middle. Positions are percentages of its width.
type drawing struct {
	Point string
	// Low and High are empty if there is no interval.
	Low, High string
	// Limit is where the margin lies. The shade covers what is worse than that.
	Limit, ShadeStart, ShadeWidth string
	LeftLabel, RightLabel         string
}

func plots(metrics []schemas.MetricResult) []plot {
	rateEnd := endForRates(metrics)
	var all []plot
	for _, m := range metrics {
		end := rateEnd
		if !m.Name.IsRate() {
			end = max(1, math.Ceil(reach(m)))
		}
		p := plot{
			Title:      m.Title,
			State:      string(m.State),
			Difference: differenceText(m),
			Margin:     marginText(m),
			Tone:       plotTone(m.State),
			Drawing:    draw(m, end),
		}
		p.Incumbent = sampleView{Count: sampleText(m.Name, m.Incumbent), Rate: rateText(m.Incumbent)}
		p.Candidate = sampleView{Count: sampleText(m.Name, m.Candidate), Rate: rateText(m.Candidate)}
		all = append(all, p)
	}
	return all
}

func plotTone(state schemas.MetricState) doc.Tone {
	if state == schemas.NoWorse || state == schemas.WithinMargin {
		return doc.Good
	}
	return stateTones[state]
}

// endForRates gives all rates one scale, in steps of ten points, so that their intervals can be compared by eye.
func endForRates(metrics []schemas.MetricResult) float64 {
	furthest := 0.1
	for _, m := range metrics {
		if m.Name.IsRate() {
			furthest = max(furthest, reach(m))
		}
	}
	return math.Ceil(10*furthest) / 10
}

// reach is how far from zero a metric's axis must extend.
func reach(m schemas.MetricResult) float64 {
	furthest := m.Margin
	if m.Difference != nil {
		furthest = max(furthest, math.Abs(*m.Difference))
	}
	if m.Interval != nil {
		furthest = max(furthest, -m.Interval.Low, m.Interval.High)
	}
	return furthest
}

// draw uses an axis from -end to +end. A rate is worse to the left, and a mean to the right.
func draw(m schemas.MetricResult, end float64) *drawing {
	if m.Difference == nil {
		return nil
	}
	at := func(value float64) string { return ofWidth(0.5 + value/end/2) }
	d := &drawing{Point: at(*m.Difference), ShadeWidth: at(-m.Margin)}
	if m.Interval != nil {
		d.Low = at(m.Interval.Low)
		d.High = at(m.Interval.High)
	}
	if m.Name.IsRate() {
		d.Limit = at(-m.Margin)
		d.ShadeStart = "0"
		d.LeftLabel = fmt.Sprintf("-%.0f worse", 100*end)
		d.RightLabel = fmt.Sprintf("better +%.0f", 100*end)
	} else {
		d.Limit = at(m.Margin)
		d.ShadeStart = d.Limit
		d.LeftLabel = fmt.Sprintf("-%g better", end)
		d.RightLabel = fmt.Sprintf("worse +%g", end)
	}
	return d
}

func ofWidth(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
