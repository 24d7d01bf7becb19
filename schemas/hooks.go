package schemas

import "github.com/go-json-experiment/json/jsontext"

// HookSettings is the optional hook.yaml beside a hook's fixtures.
type HookSettings struct {
	// Command and Setup are bash text.
	Command  string    `json:"command,omitempty"`
	Setup    string    `json:"setup,omitempty"`
	Timeout  string    `json:"timeout,omitempty"`
	Envelope *Envelope `json:"envelope,omitzero"`
}

// Envelope names the keys of a fixture that hold a hook's argument and its stdin.
type Envelope struct {
	Argument string `json:"argument"`
	Default  string `json:"default"`
	Stdin    string `json:"stdin"`
}

// HookSource is what hook fixtures are generated from.
type HookSource struct {
	Hooks map[string]HookCases `json:"hooks"`
}

// HookCases is one hook's fixtures by name. Each payload starts from Defaults.
type HookCases struct {
	Defaults map[string]jsontext.Value      `json:"defaults,omitempty"`
	Positive map[string]HookCase            `json:"positive,omitempty"`
	Negative map[string]HookCase            `json:"negative,omitempty"`
	Edge     map[string]HookCase            `json:"edge,omitempty"`
	Sequence map[string]map[string]HookCase `json:"sequence,omitempty"`
}

// HookCase is a fixture and the files beside it. Payload is an object, or a string of the exact bytes.
type HookCase struct {
	Payload  jsontext.Value    `json:"payload"`
	Expected *int              `json:"expected,omitzero"`
	Stdout   *string           `json:"stdout,omitzero"`
	Env      map[string]string `json:"env,omitempty"`
	Advance  string            `json:"advance,omitempty"`
}

// HookReport is the result of a run of hook fixtures.
type HookReport struct {
	// Answer says in the owner's words whether the hooks passed, and Because gives the ground.
	Answer   string        `json:"answer"`
	Because  string        `json:"because"`
	Next     Next          `json:"next"`
	Passed   int           `json:"passed"`
	Failed   int           `json:"failed"`
	Warnings []string      `json:"warnings"`
	Fixtures []HookVerdict `json:"fixtures"`
	// LeftOut names the hooks that --hook did not select.
	LeftOut []string `json:"left_out,omitempty"`
}

// HookVerdict is the result of a fixture, or of a whole sequence.
type HookVerdict struct {
	Hook string `json:"hook"`
	Name string `json:"name"`
	// Passed and Detail are the same on every run of a deterministic hook. Output, kept for a failure, need not be.
	Passed bool   `json:"passed"`
	Detail string `json:"detail"`
	Output string `json:"output,omitempty"`
}

// PreToolUse is a payload of Claude Code's. It is only validated, since a hook gets its bytes.
type PreToolUse struct{}

// Stop is another such payload.
type Stop struct{}

// HookAnswer is the part of a hook's JSON output that can block.
type HookAnswer struct {
	Decision string `json:"decision"`
	Specific struct {
		Event      string `json:"hookEventName"`
		Permission string `json:"permissionDecision"`
		Decision   struct {
			Behavior string `json:"behavior"`
		} `json:"decision"`
	} `json:"hookSpecificOutput"`
}

func (*HookSettings) schemaName() string { return "hook" }
func (*HookSource) schemaName() string   { return "hook-source" }
func (*HookReport) schemaName() string   { return "hook-report" }
func (*PreToolUse) schemaName() string   { return "hook-pretooluse" }
func (*Stop) schemaName() string         { return "hook-stop" }
func (*HookAnswer) schemaName() string   { return "hook-answer" }
