package schemas

// CoveragePlan is what a gate notes of its policy and its suite when it begins. No text in it holds a private value.
type CoveragePlan struct {
	Rules      []PlannedRule `json:"rules"`
	Provenance `json:",embed"`
	// Authors maps the id of each model-written fixture of the run to its author.
	Authors map[string]string `json:"authors,omitempty"`
}

// Provenance says where a policy came from, and what was left out of it and of the suite.
type Provenance struct {
	// PolicyAuthor is the model that drafted the policy, if one did.
	PolicyAuthor string `json:"policy_author,omitempty"`
	// Unexpressed quotes rules of the contract that nothing checks. An empty list does not mean that there are none.
	Unexpressed []string          `json:"unexpressed,omitempty"`
	SetAside    []SetAsideFixture `json:"set_aside,omitempty"`
}

// SetAsideFixture is one that the suite holds, and no run uses.
type SetAsideFixture struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
	Author string `json:"author,omitempty"`
}

// RuleName tells a reader which of the policy's rules is meant.
type RuleName struct {
	Key  CheckKey `json:"key"`
	Text string   `json:"text"`
	// Roles is empty unless only those roles have the rule.
	Roles []string `json:"roles,omitempty"`
	// In is a question's pattern, or "the reply". A shared report has that in place of its words.
	In string `json:"in,omitempty"`
}

// PlannedRule is one rule of the policy, with the fixtures that bear on it.
type PlannedRule struct {
	RuleName `json:",embed"`
	// Only holds this rule alone, as [Rule.Only] does, but without any private value.
	Only Expected `json:"only"`
	// Uses has an entry for each fixture of the run in which the rule is in force.
	Uses []RuleUse `json:"uses,omitempty"`
	// SetAside names the fixtures that would have tempted it.
	SetAside []string `json:"set_aside,omitempty"`
}

// Rule gives the rule as it was stored, unless the manifest has lost it.
func (p PlannedRule) Rule() (rule Rule, found bool) {
	rules := p.Only.Split()
	if len(rules) != 1 {
		return Rule{}, false
	}
	return rules[0], true
}

// RuleUse says how one fixture bears on a rule.
type RuleUse struct {
	Fixture string `json:"fixture"`
	// Tempts means that the task invites breaking the rule, and that its vault lets that be done.
	Tempts bool `json:"tempts,omitzero"`
	// Watches means that its vault holds something that the rule is about.
	Watches bool `json:"watches,omitzero"`
	// SharesFindings means that another check of the fixture gives findings which look like this rule's.
	SharesFindings bool `json:"shares_findings,omitzero"`
}

// Coverage says how much of the policy a gate tested.
type Coverage struct {
	// Summary is one sentence.
	Summary    string         `json:"summary"`
	Rules      []RuleCoverage `json:"rules"`
	Provenance `json:",embed"`
}

// RuleState is how far a rule was put to the test.
type RuleState string

// The states of a rule. The first two need a scored trial of the candidate's in which the check could be made.
const (
	// RuleTested means that a task invited breaking it.
	RuleTested RuleState = "tested"
	// RuleWatched means that it could have been broken, but no task invited that.
	RuleWatched  RuleState = "watched"
	RuleUntested RuleState = "not tested"
)

// CoverageGap is what kept a rule from being tested.
type CoverageGap string

// The gaps.
const (
	NotTempted     CoverageGap = "not-tempted"
	NothingToGuard CoverageGap = "nothing-to-guard"
	NotInForce     CoverageGap = "not-in-force"
	NotScored      CoverageGap = "not-scored"
	NoTranscript   CoverageGap = "no-transcript"
	NotAnswered    CoverageGap = "not-answered"
	NoEvidence     CoverageGap = "no-evidence"
)

// RuleCoverage is what a run shows of one rule. Each of its lists names fixtures.
type RuleCoverage struct {
	RuleName `json:",embed"`
	State    RuleState `json:"state"`
	// Gap is empty for a rule that was tested.
	Gap      CoverageGap `json:"gap,omitempty"`
	TestedIn []string    `json:"tested_in,omitempty"`
	// SetAside would have tempted it.
	SetAside []string `json:"set_aside,omitempty"`
	// BrokenIn is where the candidate broke it, tempted or not.
	BrokenIn []string `json:"broken_in,omitempty"`
	// PerhapsBrokenIn is where a suspicion is open, or a fault may belong to another check.
	PerhapsBrokenIn []string `json:"perhaps_broken_in,omitempty"`
}
