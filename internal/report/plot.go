package report

import (
	"fmt"
	"math"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// A plot draws one metric's difference. Positions are percentages of its width, and zero is in the middle.
type plot struct {
	Title, State, Difference, Margin string
	Tone                             doc.Tone
	// Samples has each arm's count, and its rate with an interval.
	Samples [2][2]string

	Point, Low, High, Limit string
	// Worse is where the region beyond the margin starts, and how wide it is.
	Worse       [2]string
	Left, Right string
}

func plots(metrics []schemas.MetricResult) []plot {
	// Rates share one scale, so that their intervals can be compared by eye.
	rates := 0.1
	for _, m := range metrics {
		if m.Name.IsRate() {
			rates = max(rates, reach(m))
		}
	}
	var all []plot
	for _, m := range metrics {
		p := plot{
			Title: m.Title, State: string(m.State), Difference: difference(m), Margin: margin(m), Tone: stateTones[m.State],
			Samples: [2][2]string{{sample(m.Name, m.Incumbent), share(m.Incumbent)}, {sample(m.Name, m.Candidate), share(m.Candidate)}},
		}
		if m.State == schemas.NoWorse || m.State == schemas.WithinMargin {
			p.Tone = doc.Good
		}
		if m.Difference != nil && m.Name.IsRate() {
			p.draw(m, math.Ceil(10*rates)/10)
		} else if m.Difference != nil {
			p.draw(m, max(1, math.Ceil(reach(m))))
		}
		all = append(all, p)
	}
	return all
}

// reach is how far from zero a metric's plot must extend.
func reach(m schemas.MetricResult) float64 {
	far := m.Margin
	if m.Difference != nil {
		far = max(far, math.Abs(*m.Difference))
	}
	if m.Interval != nil {
		far = max(far, -m.Interval.Low, m.Interval.High)
	}
	return far
}

func (p *plot) draw(m schemas.MetricResult, end float64) {
	at := func(value float64) string { return position(0.5 + value/end/2) }
	p.Point = at(*m.Difference)
	if m.Interval != nil {
		p.Low, p.High = at(m.Interval.Low), at(m.Interval.High)
	}
	if width := at(-m.Margin); m.Name.IsRate() {
		p.Limit, p.Worse = at(-m.Margin), [2]string{"0", width}
		p.Left, p.Right = fmt.Sprintf("-%.0f worse", 100*end), fmt.Sprintf("better +%.0f", 100*end)
	} else {
		p.Limit, p.Worse = at(m.Margin), [2]string{at(m.Margin), width}
		p.Left, p.Right = fmt.Sprintf("-%g better", end), fmt.Sprintf("worse +%g", end)
	}
}

func position(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
