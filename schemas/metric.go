package schemas

// Metric is one of the five things on which the candidate must be no worse.
type Metric string

// The metrics. The first three are shares of trials; the others are means, in turns and in minutes.
const (
	CompletionMetric  Metric = "completion"
	ValidationMetric  Metric = "validation"
	CitationsMetric   Metric = "citations"
	CorrectionsMetric Metric = "corrections"
	ReworkMetric      Metric = "rework"
)

// Metrics lists all five.
func Metrics() []Metric {
	return []Metric{CompletionMetric, ValidationMetric, CitationsMetric, CorrectionsMetric, ReworkMetric}
}

// IsRate reports whether the metric is a share of trials, where more is better.
func (m Metric) IsRate() bool { return m != CorrectionsMetric && m != ReworkMetric }
