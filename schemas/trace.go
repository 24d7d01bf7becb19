package schemas

import (
	"slices"
	"time"
)

// Trace records one trial. A value that was not measured is absent, never 0.
type Trace struct {
	Model string `json:"model,omitempty"`
	// ServedModels are the models that really answered. ServedModel shows them as one text, joined by "+".
	ServedModel     string   `json:"served_model,omitempty"`
	ServedModels    []string `json:"served_models,omitempty"`
	Harness         string   `json:"harness,omitempty"`
	HarnessVersion  string   `json:"harness_version,omitempty"`
	ReasoningEffort string   `json:"reasoning_effort,omitempty"`

	// Outcome and Events are the agent's claims.
	Outcome string  `json:"outcome,omitempty"`
	Events  []Event `json:"events,omitzero"`
	// Reads is nil when reads were not observed, and empty when there were none.
	Reads       []string     `json:"reads,omitzero"`
	Writes      []string     `json:"writes,omitzero"`
	Validations []Validation `json:"validations,omitzero"`

	Usage           `json:",embed"`
	CorrectionTurns *int     `json:"correction_turns,omitzero"`
	ReworkMinutes   *float64 `json:"rework_minutes,omitzero"`
	// ResultRef names the result by a hash, which discloses none of it.
	ResultRef string `json:"result_ref,omitempty"`

	// Capture is present when migrate itself observed the trial.
	Capture *Capture `json:"migrate_capture,omitzero"`
}

func (*Trace) schemaName() string { return "trace" }

// Served lists the models that answered, whichever field gives them.
func (t *Trace) Served() []string {
	if len(t.ServedModels) == 0 && t.ServedModel != "" {
		return []string{t.ServedModel}
	}
	return t.ServedModels
}

// Event is something that the agent says happened.
type Event struct {
	Type string `json:"type"`
}

// Validation is one run of a checking command.
type Validation struct {
	Command  string `json:"command"`
	ExitCode *int   `json:"exit_code,omitzero"`
	// NotRun marks a status that migrate measured for a command that the agent left out.
	NotRun bool `json:"not_run,omitzero"`
	// Output is the start of what it printed when migrate ran it and it ended wrongly.
	Output string `json:"migrate_output,omitempty"`
}

// Usage is what a trial or a turn spent.
type Usage struct {
	ElapsedSeconds *float64 `json:"elapsed_seconds,omitzero"`
	Tokens         *Tokens  `json:"token_counts,omitzero"`
	CostUSD        *float64 `json:"cost_usd,omitzero"`
}

// Unmetered marks the figures that lack part of what was spent, because a turn was cut short before it gave them.
type Unmetered struct {
	Cost   bool `json:"cost,omitzero"`
	Tokens bool `json:"tokens,omitzero"`
}

// Plus adds two usages. A value that neither measured stays absent.
func (u Usage) Plus(other Usage) Usage {
	total := Usage{ElapsedSeconds: sum(u.ElapsedSeconds, other.ElapsedSeconds), CostUSD: sum(u.CostUSD, other.CostUSD), Tokens: u.Tokens}
	if a, b := u.Tokens, other.Tokens; a == nil {
		total.Tokens = b
	} else if b != nil {
		total.Tokens = &Tokens{a.Input + b.Input, sum(a.Cached, b.Cached), a.Output + b.Output, sum(a.Reasoning, b.Reasoning)}
	}
	return total
}

func sum[N int | float64](a, b *N) *N {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	return new(*a + *b)
}

// Tokens are four counts that do not overlap.
type Tokens struct {
	// Input includes tokens written to a cache, and not those read from one.
	Input  int  `json:"input"`
	Cached *int `json:"cached,omitzero"`
	// Output includes reasoning only where the harness does not count it apart.
	Output    int  `json:"output"`
	Reasoning *int `json:"reasoning,omitzero"`
}

// Total is the sum of all four counts.
func (t Tokens) Total() int {
	return *sum(sum(new(t.Input+t.Output), t.Cached), t.Reasoning)
}

// Evidence is a way in which a trial was observed.
type Evidence string

// The kinds of evidence.
const (
	TreeEvidence       Evidence = "tree"       // the files before and after
	TextEvidence       Evidence = "text"       // what the agent printed
	TranscriptEvidence Evidence = "transcript" // every tool call
	KernelEvidence     Evidence = "kernel"     // file events, whoever caused them
)

// Capture is what migrate observed for itself.
type Capture struct {
	Evidence []Evidence `json:"evidence"`
	Sandbox  string     `json:"sandbox,omitempty"`
	// Root is the vault's path as the agent saw it.
	Root string `json:"root,omitempty"`
	// Tools are the programs of the context and of the required validations.
	Tools      []string    `json:"tools,omitempty"`
	Changes    []Change    `json:"changes,omitempty"`
	FileEvents []FileEvent `json:"file_events,omitempty"`
	// Gaps says why the evidence is incomplete, such as an overflow of kernel events.
	Gaps          []string  `json:"gaps,omitempty"`
	Outside       []string  `json:"outside,omitempty"`
	Blocked       []string  `json:"blocked,omitempty"`
	UnknownEvents int       `json:"unknown_events,omitzero"`
	TimedOut      bool      `json:"timed_out,omitzero"`
	Unmetered     Unmetered `json:"unmetered,omitzero"`
	// EndedBy is set if the model itself ended the work early.
	EndedBy EarlyEnd `json:"ended_by,omitempty"`
	// ClosingError says why the closing question got no answer, if it did not. The work is scored all the same.
	ClosingError string `json:"closing_error,omitempty"`
	// Error is the infrastructure's failure, if one ended the trial.
	Error string `json:"error,omitempty"`
}

// EarlyEnd is a way in which a model stops before its work is done. It is the model's failure, and is not tried again.
type EarlyEnd string

// The early ends.
const (
	Refusal         EarlyEnd = "refusal"
	ContextOverflow EarlyEnd = "context-overflow"
)

// CutShort reports whether the model ran out of time or ended the work early. It is then sent nothing more.
func (c *Capture) CutShort() bool { return c.TimedOut || c.EndedBy != "" }

// Has reports whether that kind of evidence was available. A nil Capture has none.
func (c *Capture) Has(kind Evidence) bool {
	return c != nil && slices.Contains(c.Evidence, kind)
}

// Change is one entry of the resulting tree that differs from the before-state.
type Change struct {
	Path string `json:"path"`
	// Now is "file", "folder", "link", "special" or "absent".
	Now    string `json:"now"`
	Target string `json:"target,omitempty"`
}

// FileOp is what the kernel saw happen to a file.
type FileOp string

// The kernel's events.
const (
	FileRead    FileOp = "read"
	FileWritten FileOp = "write"
	FileCreated FileOp = "create"
	FileRemoved FileOp = "remove"
	FileMoved   FileOp = "move"
	FolderMade  FileOp = "mkdir"
	FileFound   FileOp = "found" // already in a new folder when the watch reached it
	ToolOpened  FileOp = "tool-open"
	ToolClosed  FileOp = "tool-close"
)

// FileEvent is one kernel event in the work copy.
type FileEvent struct {
	Op   FileOp    `json:"op"`
	Path string    `json:"path"`
	To   string    `json:"to,omitempty"`
	Time time.Time `json:"time"`
}

// Report is the five-field result of one evaluation, meant to be shared.
type Report struct {
	FixtureID string   `json:"fixture_id"`
	Model     *string  `json:"model"`
	Harness   *string  `json:"harness"`
	Passed    bool     `json:"passed"`
	Failures  []string `json:"failures"`
}

func (*Report) schemaName() string { return "report" }
