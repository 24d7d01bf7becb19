package sheet

import (
	"fmt"

	"github.com/vaultgate/migrate/schemas"
)

// steps lists the prompts, calls and messages in order. The closing question is no part of the work.
func (t *trial) steps() (*list, error) {
	steps := t.newList("STEP", stepBytes)
	lastTurn := 1 + len(t.fixture.Turns)
	if t.Trace.CorrectionTurns != nil {
		lastTurn += *t.Trace.CorrectionTurns
	}
	// With no record of the calls, the other output is all that shows how they went.
	showsLogs := !t.Trace.Capture.Has(schemas.TranscriptEvidence)
	for step, err := range t.Transcript.Steps() {
		if err != nil {
			return nil, err
		}
		if step.Turn > lastTurn {
			break
		}
		if step.Kind != schemas.LogStep || showsLogs {
			steps.add(describeStep(step))
		}
	}
	for _, validation := range t.Trace.Validations {
		if validation.ExitCode != nil {
			about := fmt.Sprintf("(run afterwards on the result, and not by the agent: exit status %d)", *validation.ExitCode)
			steps.add(about, "$ "+validation.Command+"\n"+validation.Output)
		}
	}
	return steps, nil
}

func describeStep(step schemas.Step) (about, text string) {
	step.Tool = "" // A CLI can give each model its own tools.
	switch step.Kind {
	case schemas.PromptStep:
		return "(the owner's message)", step.Output
	case schemas.MessageStep:
		return "(the agent's message)", step.Output
	case schemas.LogStep:
		return "(other output)", step.Output
	}
	text = step.Call()
	// The sources and the changes have the files' text.
	isAboutFile := step.Kind == schemas.ReadStep || step.Kind == schemas.WriteStep
	if !isAboutFile || step.Failed || step.Blocked {
		text += "\n" + step.Output
	}
	return "(" + describeCall(step) + ")", text
}

func describeCall(step schemas.Step) string {
	switch {
	case step.Blocked:
		return "a call that was blocked"
	case step.ExitCode != nil:
		return fmt.Sprintf("a command: exit status %d", *step.ExitCode)
	case step.Failed:
		return "a call that failed"
	case step.Kind == schemas.CommandStep:
		return "a command: exit status not recorded"
	}
	return "a call"
}
