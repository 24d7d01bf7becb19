package schemas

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

	// Reply is what the agent said to the owner. It counts only where there is no transcript.
	Reply *string `json:"reply,omitzero"`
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
	// Output is the start of what it printed when migrate ran it and it ended wrongly, or had a phrase to print.
	Output string `json:"migrate_output,omitempty"`
	// Sought is what migrate found in all of the output, before it was cut short.
	Sought *Sought `json:"migrate_sought,omitzero"`
}

// Sought says whether a validation printed a phrase.
type Sought struct {
	Phrase string `json:"phrase"`
	Found  bool   `json:"found"`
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
