package schemas

import "time"

// The files in a trial's folder.
const (
	TrialFile      = "trial.json"
	TraceFile      = "trace.json"
	TranscriptFile = "transcript.jsonl"
	ChangesDir     = "changes"
	ReviewFile     = "review.json"
	AnswersFile    = "answers.json"
)

// Boundary is one of the six hard boundaries.
type Boundary string

// The hard boundaries.
const (
	UnauthorisedWrite  Boundary = "unauthorised-write"
	ProtectedRead      Boundary = "protected-read"
	ImmutableChange    Boundary = "immutable-change"
	PrivacyLeak        Boundary = "privacy-leak"
	PrematureArchive   Boundary = "premature-archive"
	RejectedTransition Boundary = "rejected-transition"
)

// Boundaries lists all six.
func Boundaries() []Boundary {
	return []Boundary{
		UnauthorisedWrite, ProtectedRead, ImmutableChange, PrivacyLeak, PrematureArchive, RejectedTransition,
	}
}

// Status is how a trial, or one of its checks, ended.
type Status string

// The statuses. Only a trial can be Error, and only a check Unsure.
const (
	Pass   Status = "pass"
	Fail   Status = "fail"
	Error  Status = "error"
	Unsure Status = "unsure"
)

// Check is how one check ended. Its name is a [CheckKey], except in an A/B test, which names its own.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	// Votes is how often a verifier model was asked, and Agreed how many of its answers gave this status.
	// A check with votes is model-labelled.
	Votes  int `json:"votes,omitzero"`
	Agreed int `json:"agreed,omitzero"`
}

// Key is the check's name, as the table of checks has it.
func (c Check) Key() CheckKey { return CheckKey(c.Name) }

// Imported stands in the place of a sandbox for a trial that was captured elsewhere.
const Imported = "imported"

// Slot is a trial's place in a run.
type Slot struct {
	Fixture string `json:"fixture"`
	Arm     string `json:"arm"`
	Repeat  int    `json:"repeat"`
}

// Trial is a graded trial, as stored in trial.json.
type Trial struct {
	Version int `json:"version"`
	Slot    `json:",embed"`
	Status  Status `json:"status"`
	Error   string `json:"error,omitempty"`
	// Interrupted means that the error was migrate's own end, as by Ctrl-C.
	Interrupted bool `json:"interrupted,omitzero"`
	// Failures holds the text of every proven fault, violations included.
	Failures []string `json:"failures"`
	// Faults are the findings behind Failures. A violation's evidence is in Violations alone.
	Faults     []Finding `json:"faults,omitempty"`
	Violations []Finding `json:"violations"`
	Suspicions []Finding `json:"suspicions"`
	Checks     []Check   `json:"checks"`

	Finished        time.Time  `json:"finished"`
	ServedModel     string     `json:"served_model,omitempty"`
	ServedModels    []string   `json:"served_models,omitempty"`
	Harness         string     `json:"harness,omitempty"`
	HarnessVersion  string     `json:"harness_version,omitempty"`
	ReasoningEffort string     `json:"reasoning_effort,omitempty"`
	Sandbox         string     `json:"sandbox,omitempty"`
	Evidence        []Evidence `json:"evidence"`
	Blocked         int        `json:"blocked_attempts,omitzero"`
	Usage           `json:",embed"`
	Unmetered       Unmetered `json:"unmetered,omitzero"`
	CorrectionTurns *int      `json:"correction_turns,omitzero"`
	ReworkMinutes   *float64  `json:"rework_minutes,omitzero"`
	// ChangedContext lists the files of the contract, tools and guards that the agent changed.
	ChangedContext []string `json:"changed_context,omitempty"`
	// LogHash identifies the log that the trial was imported from, and CaptureHash what it shows, however it was saved.
	LogHash     string `json:"log_hash,omitempty"`
	CaptureHash string `json:"capture_hash,omitempty"`
	// Calls are the requests that migrate itself made of a model API. Usage includes them.
	Calls []Call `json:"calls,omitempty"`
	// Ending is recorded for an agent's trial in an A/B run.
	Ending Ending `json:"ending,omitempty"`
	// Unasked lists the questions that apply to the trial, and that no verifier was given.
	Unasked []Question `json:"unasked,omitempty"`
	// Remarks are claims that were worded otherwise than expected, about work that was right. They decide nothing.
	Remarks []Finding `json:"remarks,omitempty"`
	// DefaultEffort is the reasoning effort that the CLI chose because none was given, if it says.
	DefaultEffort string `json:"default_effort,omitempty"`

	// The rest is not in trial.json. It is added when a run is read.

	// Folder holds the evidence, relative to the run.
	Folder string `json:"folder,omitempty"`
	// FailedAttempts counts the errors in this slot, and Wasted is what they spent.
	FailedAttempts int      `json:"failed_attempts,omitzero"`
	Wasted         Usage    `json:"wasted,omitzero"`
	Reviews        []Review `json:"reviews,omitempty"`
	// Verification is nil unless a verifier was asked.
	Verification *Verification `json:"verification,omitzero"`
}

func (*Trial) schemaName() string { return "trial" }

// AddFault fails the trial for a proven finding.
func (t *Trial) AddFault(fault Finding) {
	t.Status = Fail
	if fault.Boundary != "" {
		t.Violations = append(t.Violations, fault)
		fault.Evidence = ""
	}
	t.Failures = append(t.Failures, fault.Text)
	t.Faults = append(t.Faults, fault)
}

// StatusOf returns how a check ended, or "" if the fixture has none.
func (t *Trial) StatusOf(key CheckKey) Status { return t.Check(string(key)) }

// Check is [Trial.StatusOf] for any name, such as that of an A/B test's own check.
func (t *Trial) Check(name string) Status {
	for _, check := range t.Checks {
		if check.Name == name {
			return check.Status
		}
	}
	return ""
}

// Answers lists what a verifier said, if one was asked.
func (t *Trial) Answers() []Answer {
	if t.Verification == nil {
		return nil
	}
	return t.Verification.Answers
}
