package schemas

import "time"

// Label is what a comparison of the arms shows.
type Label string

// The labels.
const (
	Delta        Label = "delta"
	NoDelta      Label = "no delta"
	InverseDelta Label = "inverse delta"
	TooFewRuns   Label = "too few runs"
	SmokeTest    Label = "smoke test"
)

// Effect is what a rule did, in the reader's words.
type Effect string

// The effects. NotClear means that the evidence is too little, or cannot be trusted.
const (
	Helped       Effect = "helped"
	NoDifference Effect = "made no difference"
	MadeWorse    Effect = "made things worse"
	NotClear     Effect = "not clear"
)

// ABResult is everything that the report of an A/B run shows. It opens with the answer, as every format does.
type ABResult struct {
	Answer string `json:"answer,omitempty"`
	Next   Next   `json:"next,omitzero"`

	Version int `json:"version"`
	// Verdict is "pass", "fail" or "hold".
	Verdict string   `json:"verdict"`
	Reasons []string `json:"reasons"`
	Notices []string `json:"notices"`
	Notes   []string `json:"notes"`

	RunID    string       `json:"run_id"`
	Created  time.Time    `json:"created"`
	Demo     bool         `json:"demo"`
	Settings Settings     `json:"settings"`
	AB       *ABSettings  `json:"ab"`
	Arms     []Arm        `json:"arms"`
	Rules    []RuleResult `json:"rules"`
	Bundles  []Bundle     `json:"bundles"`
	// Usage is the total, failed attempts included. A part is absent unless every scored trial has it.
	Usage  `json:",embed"`
	Trials []*Trial `json:"trials"`
}

func (*ABResult) schemaName() string { return "ab" }

// Comparison sets the treatment beside the baseline.
type Comparison struct {
	Baseline  Score `json:"baseline"`
	Treatment Score `json:"treatment"`
	// Delta is the treatment's share of passes minus the baseline's. P is one-sided, in the direction of the delta.
	Delta         *float64  `json:"delta,omitzero"`
	Interval      *Interval `json:"interval,omitzero"`
	P             *float64  `json:"p,omitzero"`
	Label         Label     `json:"label"`
	ModelLabelled bool      `json:"model_labelled"`
}

// Score counts one arm's passes out of those possible, in the runs that were scored of those planned.
type Score struct {
	Passed  int `json:"passed"`
	Of      int `json:"of"`
	Scored  int `json:"scored"`
	Planned int `json:"planned"`
}

// RuleResult is one rule on one model, over all of its fixtures.
type RuleResult struct {
	Rule       string   `json:"rule"`
	Kind       TestKind `json:"kind"`
	Model      string   `json:"model"`
	Comparison `json:",embed"`
	Fixtures   []ABFixture `json:"fixtures"`
	// The control has none of the rest. Text and Sample are absent if the run's folder lacks them.
	Effect Effect    `json:"effect,omitempty"`
	Text   string    `json:"text,omitempty"`
	Sample *ABSample `json:"sample,omitzero"`
}

// ABSample is a trial from each arm, on one prompt. Chosen says how they were picked.
type ABSample struct {
	Fixture   string       `json:"fixture"`
	Prompt    string       `json:"prompt"`
	Chosen    string       `json:"chosen"`
	Baseline  SampledTrial `json:"baseline"`
	Treatment SampledTrial `json:"treatment"`
}

// SampledTrial holds what a model said and changed, which is cut short if it is long.
type SampledTrial struct {
	Folder   string   `json:"folder"`
	Failures []string `json:"failures"`
	Output   string   `json:"output"`
}

// ABFixture is one prompt's result.
type ABFixture struct {
	ID           string `json:"id"`
	CriteriaHash string `json:"criteria_hash"`
	Series       int    `json:"series"`
	Comparison   `json:",embed"`
	Checks       []ABCheck `json:"checks"`
}

// ABCheck is one check's result.
type ABCheck struct {
	Name       string `json:"name"`
	Comparison `json:",embed"`
}

// Bundle is the mean rubric loss of some skills. Those at or below zero are Broken. Recorded scores have no Model.
// The deltas and means are rounded, but only after everything was decided.
type Bundle struct {
	Model     string   `json:"model,omitzero"`
	Mean      float64  `json:"bundle_mean"`
	RawMean   float64  `json:"raw_mean"`
	Target    float64  `json:"target_normalized"`
	TargetMet bool     `json:"target_met"`
	Broken    []string `json:"broken"`
	Skills    []Loss   `json:"per_skill"`
}

// Loss holds each arm's mean count of violated items over a skill's scenarios.
// Its JSON names are those that recorded scores have.
type Loss struct {
	Skill      string  `json:"name"`
	Baseline   float64 `json:"red"`
	Treatment  float64 `json:"green"`
	Size       int     `json:"rubric_max"`
	Scenarios  int     `json:"scenarios"`
	Raw        float64 `json:"delta"`
	Normalised float64 `json:"delta_normalized"`
}
