package schemas

import "time"

// The arms of a gate.
const (
	Incumbent = "incumbent"
	Candidate = "candidate"
)

// DefaultRepeats is how often a fixture is run where nobody said, and there are no rounds.
const DefaultRepeats = 3

// Manifest says what a run is meant to hold, and pins its inputs.
type Manifest struct {
	Version int       `json:"version"`
	ID      string    `json:"id"`
	Created time.Time `json:"created"`
	// Migrate is the version of the program that began the run.
	Migrate string `json:"migrate_version,omitempty"`
	// Demo means that the agents are scripts, not models.
	Demo         bool     `json:"demo,omitzero"`
	Arms         []Arm    `json:"arms"`
	Settings     Settings `json:"settings"`
	SettingsHash string   `json:"settings_hash"`
	Context      Context  `json:"context"`
	Suite        Suite    `json:"suite"`
	// Policy is the file whose rules were added to every fixture: a path, "context" or "embedded".
	// It is "none" if the user asked for none, and empty if there was none.
	Policy string `json:"policy,omitempty"`
	// LeftOut names the vault's MCP servers that no trial had.
	LeftOut []string `json:"left_out,omitempty"`
	// Repeats is what was asked for. A fixture may need more. It is 0 in a run of rounds.
	Repeats  int                `json:"repeats"`
	Fixtures []PlannedFixture   `json:"fixtures"`
	Margins  map[Metric]float64 `json:"margins,omitempty"`
	Require  []Metric           `json:"require,omitempty"`
	Limits   Limits             `json:"limits,omitzero"`
	// Shard is "I/N" if the run holds only that part of the trials.
	Shard      string      `json:"shard,omitempty"`
	Amendments []Amendment `json:"amendments,omitempty"`
	// AB is present in an A/B run, and absent in a gate's.
	AB *ABSettings `json:"ab,omitzero"`
	// Verifier is the model that answers a gate's questions, through the gate's harness. With none they are not asked.
	Verifier string `json:"verifier,omitempty"`
	// ByPurpose means that a critical fixture is judged by its purpose, and beside the incumbent.
	// Without it, any failure of the candidate's there rejects.
	ByPurpose bool `json:"by_purpose,omitzero"`
	// Rounds is nil in a run of fixed repeats.
	Rounds *Rounds `json:"rounds,omitzero"`
	// Drafting is nil unless something was spent on the policy or the fixtures just before the run.
	Drafting *Drafting `json:"drafting,omitzero"`
	// Coverage is nil in an A/B run, and in a gate that an earlier release began.
	Coverage *CoveragePlan `json:"coverage,omitzero"`
	// Departures were noted when the run began.
	Departures Departures `json:"departures,omitzero,omitempty"`
	// Servers maps a harness to where the user's settings, or the vault's, sent its requests when the run began.
	// It never holds a credential, nor an arm's own endpoint.
	Servers Servers `json:"servers,omitempty"`
	// Hidden lists the folders that no trial may see, such as the user's own vault, so that a resume hides them too.
	Hidden []string `json:"hidden,omitempty"`
}

func (*Manifest) schemaName() string { return "manifest" }

// Arm finds an arm by its name.
func (m *Manifest) Arm(name string) Arm {
	for _, arm := range m.Arms {
		if arm.Name == name {
			return arm
		}
	}
	return Arm{}
}

// HasOwnPolicy reports whether the run had a policy of its user's, and not the sample's or none.
func (m *Manifest) HasOwnPolicy() bool {
	return m.Policy != "" && m.Policy != "embedded" && m.Policy != "none"
}

// IsTryout reports whether the run holds the trials of the incumbent alone, which no comparison may use.
func (m *Manifest) IsTryout() bool { return len(m.Arms) == 1 }

// Margin is the loss that is tolerated on a metric now.
func (m *Manifest) Margin(metric Metric) float64 {
	margin, isSet := m.Margins[metric]
	if !isSet && m.Rounds != nil {
		return m.Rounds.Margins[metric]
	}
	return margin
}

// Model returns the model of the named arm.
func (m *Manifest) Model(arm string) string { return m.Arm(arm).Model }

// Fixture finds a planned fixture.
func (m *Manifest) Fixture(id string) (PlannedFixture, bool) {
	for _, fixture := range m.Fixtures {
		if fixture.ID == id {
			return fixture, true
		}
	}
	return PlannedFixture{}, false
}

// Limits cap what the whole run may spend, over all the commands that fill it. Zero is no limit.
type Limits struct {
	MaxCost   float64 `json:"max_cost,omitzero"`
	MaxTokens int     `json:"max_tokens,omitzero"`
}

// Arm is one side of a comparison.
type Arm struct {
	Name  string `json:"name"`
	Model string `json:"model"`
	// Treated means that the arm has the rule under test.
	Treated bool `json:"treated,omitzero"`
	// Harness, Effort and Endpoint are set where the arm has its own, in place of the run's.
	// HarnessVersion and Sandbox go with its own harness.
	Harness        string `json:"harness,omitempty"`
	HarnessVersion string `json:"harness_version,omitempty"`
	Sandbox        string `json:"sandbox,omitempty"`
	Effort         string `json:"effort,omitempty"`
	Endpoint       string `json:"endpoint,omitempty"`
	// StoredIn is the id of the earlier run that all of the arm's trials come from. No more can be run for it.
	StoredIn string `json:"stored_in,omitempty"`
}

// Settings are set once, for both arms.
// A hash of their JSON is stored, so a new field goes last and is left out when empty.
type Settings struct {
	Harness        string   `json:"harness"`
	HarnessVersion string   `json:"harness_version,omitempty"`
	Command        string   `json:"command,omitempty"`
	Effort         string   `json:"effort,omitempty"`
	Tools          []string `json:"tools,omitempty"`
	Timeout        string   `json:"timeout,omitempty"`
	Sandbox        string   `json:"sandbox,omitempty"`
	// Variables holds names, never values.
	Variables []string `json:"variables,omitempty"`
	// Readable is what the sandbox was told to let the agent read.
	Readable []string `json:"readable,omitempty"`
	// MCP names the vault's servers that trials may use, and Connectable the local ports and sockets.
	MCP         []string `json:"mcp,omitempty"`
	Connectable []string `json:"connectable,omitempty"`
	// Scripts maps each program that Command names, and each readable path that holds scripts, to a hash.
	Scripts map[string]string `json:"scripts,omitempty"`
	// Unwatched means that --sandbox harness was asked for, which leaves the kernel's watch out.
	Unwatched bool `json:"unwatched,omitzero"`
}

// Context identifies the contract, tools and guards. Source is a folder, "embedded", or empty for none.
type Context struct {
	Source string   `json:"source,omitempty"`
	Hash   string   `json:"hash"`
	Files  []string `json:"files,omitempty"`
}

// Suite identifies the suite. Size counts all of its fixtures, selected or not.
type Suite struct {
	Source string `json:"source"`
	Size   int    `json:"size"`
}

// PlannedFixture pins one fixture.
type PlannedFixture struct {
	ID       string `json:"id"`
	Title    string `json:"title"`
	Critical bool   `json:"critical"`
	// Repeats is, in a run of rounds, the most that either arm can come to.
	Repeats int `json:"repeats"`
	// Corrections is how many the fixture can send. PromptHash covers their text too.
	Corrections  int    `json:"corrections,omitzero"`
	PromptHash   string `json:"prompt_hash"`
	TreeHash     string `json:"tree_hash"`
	ExpectedHash string `json:"expected_hash"`
	// Test is present in an A/B run, where ExpectedHash is that of the criteria.
	Test *RuleTest `json:"test,omitzero"`
	// LeastRepeats is what the fixture itself asks for, in a run of rounds.
	LeastRepeats int `json:"least_repeats,omitzero"`
}
