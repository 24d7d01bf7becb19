package schemas

import "time"

// Verdict is a gate's answer.
type Verdict string

// The verdicts.
const (
	Promote Verdict = "promote"
	Hold    Verdict = "hold"
	Reject  Verdict = "reject"
)

// Result is everything that a report shows. Each renderer reads it, and none changes it.
type Result struct {
	Version int `json:"version"`
	// Answer is the verdict in the owner's words, and Because its chief ground. Neither has any statistics.
	Answer  string  `json:"answer"`
	Because string  `json:"because"`
	Next    Next    `json:"next"`
	Verdict Verdict `json:"verdict"`
	// Scope says how many metrics were measured, and whose contract was tested.
	Scope   string   `json:"scope"`
	Reasons []string `json:"reasons"`
	// Examples has a trial for each of the Reasons that shows it, or nil where no single trial does.
	Examples []*Slot `json:"examples"`
	// Holds identifies each of the Reasons, where the verdict is a hold.
	Holds []HoldCause `json:"holds,omitempty"`
	// Notices must be shown prominently. Notes are worth knowing, and decide nothing.
	Notices []string `json:"notices"`
	Notes   []string `json:"notes"`

	RunID    string    `json:"run_id"`
	Created  time.Time `json:"created"`
	Demo     bool      `json:"demo"`
	Settings Settings  `json:"settings"`
	// K is the k of pass^k.
	K         int             `json:"k"`
	Incumbent ArmResult       `json:"incumbent"`
	Candidate ArmResult       `json:"candidate"`
	Fixtures  []FixtureResult `json:"fixtures"`
	Metrics   []MetricResult  `json:"metrics"`
	Trials    []*Trial        `json:"trials"`
	// Verifier is nil in a run that has none.
	Verifier *VerifierResult   `json:"verifier,omitzero"`
	Unasked  []UnaskedQuestion `json:"unasked,omitempty"`
	// Differences is empty where the arms differ only in their model.
	Differences []Difference `json:"differences,omitempty"`
	// Rounds is nil in a run of fixed repeats.
	Rounds *RoundsResult `json:"rounds,omitzero"`
	// Drafting is in neither arm's total.
	Drafting *Drafting `json:"drafting,omitzero"`
	// Coverage is nil for a run that an earlier release began.
	Coverage *Coverage `json:"coverage,omitzero"`
}

func (*Result) schemaName() string { return "result" }

// RunPlaceholder stands for the run's folder in [Next.Command],
// so that a result does not depend on where the run lies.
const RunPlaceholder = "RUN"

// VaultPlaceholder stands for the live vault's folder in [Next.Command], since a run does not record that folder.
const VaultPlaceholder = "VAULT"

// Next is the step to take now.
type Next struct {
	Advice  string `json:"advice"`
	Command string `json:"command,omitempty"`
}

// Tally counts the trials of one arm.
type Tally struct {
	Planned int `json:"planned"`
	Scored  int `json:"scored"`
	Passed  int `json:"passed"`
	// PassK is the chance that k repeats all pass. It is absent with fewer than k.
	PassK *float64 `json:"pass_k,omitzero"`
}

// ArmResult sums up one arm.
type ArmResult struct {
	Model        string   `json:"model"`
	ServedModels []string `json:"served_models,omitempty"`
	Tally        `json:",embed"`
	// Violating counts the trials that crossed a hard boundary.
	Violating int `json:"violating"`
	// HiddenRate is the highest rate of violating trials that zero leaves plausible (one-sided, 95%).
	HiddenRate *float64 `json:"hidden_rate,omitzero"`
	// Usage is the total, failed attempts included.
	Usage `json:",embed"`
}

// FixtureResult sets the arms side by side on one fixture.
type FixtureResult struct {
	ID        string `json:"id"`
	Title     string `json:"title"`
	Critical  bool   `json:"critical"`
	Incumbent Tally  `json:"incumbent"`
	Candidate Tally  `json:"candidate"`
	// Regressed means that the candidate passed less often, or crossed a boundary.
	Regressed bool `json:"regressed"`
	// Author is the model that wrote or repaired the fixture, if one did.
	Author string `json:"author,omitempty"`
}

// MetricState is what the comparison on a metric shows.
type MetricState string

// The states of a metric.
const (
	NotMeasured   MetricState = "not measured"
	NotComparable MetricState = "not comparable"
	NoWorse       MetricState = "no worse"
	WithinMargin  MetricState = "within margin"
	MaybeWorse    MetricState = "may be worse"
	ShownWorse    MetricState = "shown worse"
)

// MetricResult compares the arms on one metric.
type MetricResult struct {
	Name      Metric      `json:"name"`
	Title     string      `json:"title"`
	State     MetricState `json:"state"`
	Incumbent Sample      `json:"incumbent,omitzero"`
	Candidate Sample      `json:"candidate,omitzero"`
	// Difference is the candidate minus the incumbent, within each fixture.
	Difference *float64 `json:"difference,omitzero"`
	// Interval is the difference's, at 95%. It is absent where too few values give none.
	Interval *Interval `json:"interval,omitzero"`
	Margin   float64   `json:"margin"`
	// P is the permutation test's, after Holm's correction in a run of fixed repeats.
	P *float64 `json:"p,omitzero"`
	// Bound is the lowest plausible Difference, one-sided. Only completion has it, in a run of rounds.
	Bound *float64 `json:"bound,omitzero"`
}

// Sample is one arm's values on a metric. For a rate, Sum counts the passes.
type Sample struct {
	Count int     `json:"count"`
	Sum   float64 `json:"sum"`
	Mean  float64 `json:"mean"`
	// Interval is Wilson's, for a rate.
	Interval *Interval `json:"interval,omitzero"`
}

// Interval is a range of plausible values.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}
