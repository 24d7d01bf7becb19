package schemas

import "slices"

// HoldKind says why a gate holds. Programs go by it, and people by the reason.
type HoldKind string

// The kinds of hold.
const (
	TrialsMissing       HoldKind = "trials-missing"
	TrialRepeated       HoldKind = "trial-repeated"
	ModelChanged        HoldKind = "model-changed"
	SameModel           HoldKind = "same-model"
	OtherModelServed    HoldKind = "other-model-served"
	SettingsDiffer      HoldKind = "settings-differ"
	SuspicionOpen       HoldKind = "suspicion-open"
	CitationsUnscored   HoldKind = "citations-unscored"
	NeverPassed         HoldKind = "never-passed"
	MetricNotComparable HoldKind = "metric-not-comparable"
	MetricNotMeasured   HoldKind = "metric-not-measured"
	PartOfSuite         HoldKind = "part-of-suite"
	MetricInDoubt       HoldKind = "metric-in-doubt"
	CriticalFailed      HoldKind = "critical-failed"
)

// HoldCause identifies one reason for a hold.
type HoldCause struct {
	Kind HoldKind `json:"kind"`
	// About is the arm, setting, fixture or metric, where a kind can come up more than once.
	About string `json:"about,omitempty"`
}

// Doubt is a metric on which the candidate did worse, though chance could explain it.
// It is the only hold that can be accepted.
type Doubt struct {
	Metric    Metric `json:"metric"`
	Incumbent Count  `json:"incumbent"`
	Candidate Count  `json:"candidate"`
}

// Count is how many values an arm has on a metric, and their sum.
type Count struct {
	Count int     `json:"count"`
	Sum   float64 `json:"sum"`
}

// Accepts reports whether a person accepted exactly these doubts. An acceptance lapses when the figures change.
func (a Amendment) Accepts(doubts []Doubt) bool {
	switch {
	case a.Kind != HoldAccepted:
		return false
	case len(a.Doubts) == 0:
		return slices.EqualFunc(doubts, a.Reasons, Doubt.acceptedAs)
	}
	return slices.Equal(doubts, a.Doubts)
}
