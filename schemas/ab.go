package schemas

import "strings"

// The arms of an A/B run. Those of a second model end in ".2", and so on.
const (
	Baseline  = "baseline"
	Treatment = "treatment"
)

// IsBaseline reports whether the slot is in an A/B run's arm without the rule, whose trials are expected to fail.
func (s Slot) IsBaseline() bool { return strings.HasPrefix(s.Arm, Baseline) }

// OutputFile holds what the checks of an A/B trial were applied to.
const OutputFile = "output.txt"

// ABSettings are those that only an A/B run has. They are set once, for all arms.
type ABSettings struct {
	// Paths, Rule and Rubric say where the inputs were. The fixtures pin what they held.
	Paths  []string `json:"paths,omitempty"`
	Rule   string   `json:"rule,omitempty"`
	Rubric string   `json:"rubric,omitempty"`
	// Skipped names each file that was asked for and could not be run, and says why.
	Skipped []string `json:"skipped,omitempty"`
	// Marker is the contamination control's, if there is one.
	Marker      string           `json:"marker,omitempty"`
	Target      float64          `json:"target"`
	BaseURL     string           `json:"base_url,omitempty"`
	Temperature *float64         `json:"temperature,omitzero"`
	TokenCap    int              `json:"token_cap"`
	ReplyTokens int              `json:"reply_tokens"`
	Verifier    string           `json:"verifier,omitempty"`
	VerifierAPI string           `json:"verifier_api,omitempty"`
	VerifierURL string           `json:"verifier_url,omitempty"`
	Votes       int              `json:"votes"`
	Prices      map[string]Price `json:"prices,omitempty"`
}

// Price is in dollars for a million tokens.
type Price struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
}

// ABModels lists the models of an A/B run, each of which has two arms.
func (m *Manifest) ABModels() (models []string) {
	for _, arm := range m.Arms {
		if arm.Treated {
			models = append(models, arm.Model)
		}
	}
	return models
}

// TestKind is the kind of fixture that tests a rule.
type TestKind string

// The kinds of test.
const (
	ConductTest TestKind = "conduct"
	RubricTest  TestKind = "rubric"
	VaultTest   TestKind = "vault"
	ControlTest TestKind = "control"
)

// RuleTest pins what one fixture of an A/B run tests.
type RuleTest struct {
	Kind     TestKind `json:"kind"`
	Rule     string   `json:"rule"`
	RuleHash string   `json:"rule_hash"`
	// Series counts the versions of the criteria that have had results, this one included.
	Series int `json:"series"`
	// Checks names them. A vault fixture's are the evaluator's.
	Checks []string `json:"checks,omitempty"`
}

// The roles in which a model is called.
const (
	SubjectRole  = "subject"
	VerifierRole = "verifier"
)

// Call is one answered request to a model API.
type Call struct {
	Role  string `json:"role"`
	Model string `json:"model"`
	// Unfinished is the API's reason, if the reply did not come to its own end.
	Unfinished string `json:"unfinished,omitempty"`
	Usage      `json:",embed"`
}

// Ending is how far an agent got.
type Ending string

// The endings: every check passed, some did, none did or a boundary was crossed, and the agent was stopped.
const (
	Complete Ending = "complete"
	Partial  Ending = "partial"
	Failed   Ending = "failed"
	Aborted  Ending = "aborted"
)
