package run

import (
	"context"
	"errors"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/evaluator"
	"github.com/vaultgate/migrate/internal/text/phrase"
)

// converse has the agent do the work and then report on it, and notes any fault in the trace.
// A fault in the closing turn leaves the work to be scored, since that is paid for.
func (a *agents) converse(ctx context.Context, trial *adapter.Trial, retry Retry) (*adapter.Fault, error) {
	cause := a.doWork(ctx, trial)
	workIsDone := cause == nil
	if workIsDone {
		cause = a.askOutcome(ctx, trial, retry)
	}
	if cause == nil {
		return nil, nil
	}
	if isDiskFull(cause) {
		return nil, cause
	}
	fault := a.explain(trial, cause)
	capture := trial.Trace.Capture
	switch {
	case ctx.Err() != nil:
		capture.Error = "interrupted"
	case workIsDone:
		capture.ClosingError = fault.Message
	default:
		capture.Error = fault.Message
	}
	return fault, nil
}

// doWork sends the prompt and the fixture's further turns, and then any corrections.
func (a *agents) doWork(ctx context.Context, trial *adapter.Trial) error {
	prompts := append([]string{trial.Fixture.Prompt}, trial.Fixture.Turns...)
	for i, prompt := range prompts {
		if i == len(prompts)-1 && len(trial.Fixture.Corrections) == 0 {
			trial.ExpectToAsk(a.outcomes, a.events)
		}
		if err := trial.SendPrompt(ctx, prompt); err != nil {
			return err
		}
		if trial.Trace.Capture.CutShort() {
			break
		}
	}
	return correct(ctx, trial)
}

// correct sends a correction for as long as the work is incomplete, and no boundary is crossed and no text lost.
// Its grades cannot serve as the trial's, which also covers the claims and whatever is done in the closing turn.
func correct(ctx context.Context, trial *adapter.Trial) error {
	if len(trial.Fixture.Corrections) > 0 {
		trial.Trace.CorrectionTurns = new(0)
	}
	for sent, correction := range trial.Fixture.Corrections {
		if trial.Trace.Capture.CutShort() {
			break
		}
		graded, err := evaluator.Evaluate(trial.Fixture, evidenceOf(trial))
		if err != nil {
			return err
		}
		if !graded.WorkFailed() || graded.IsBeyondCorrecting() {
			break
		}
		// A correction counts against the model, even if the trial then passes.
		if err := trial.CheckRoom(); err != nil {
			return err
		}
		err = trial.SendPrompt(ctx, correction)
		trial.Trace.CorrectionTurns = new(sent + 1)
		if err != nil {
			return err
		}
	}
	return nil
}

// askOutcome puts the closing question, and repeats it alone after a transient fault.
func (a *agents) askOutcome(ctx context.Context, trial *adapter.Trial, retry Retry) error {
	for try := 0; ; try++ {
		err := trial.AskOutcome(ctx, a.outcomes, a.events)
		if err == nil || asFault(err).Kind != adapter.Transient {
			return err
		}
		if !retry.wait(ctx, try) {
			return err
		}
	}
}

// explain gives an error as a fault whose message may be stored and shown.
func (a *agents) explain(trial *adapter.Trial, cause error) *adapter.Fault {
	fault := asFault(cause)
	fault.Message = phrase.Shorten(trial.Redact(fault.Message), 1000)
	// Landlock tells only the process that it denies, so a CLI's own words are all that shows a denial.
	said := strings.ToLower(fault.Message)
	denied := strings.Contains(said, "permission denied") || strings.Contains(said, "eacces")
	if denied && a.workspace.Sandbox == adapter.Landlock {
		fault.Message += "; the sandbox closes your files, local ports and sockets, " +
			"so see --allow-read and --allow-connect"
	}
	return fault
}

// asFault returns a copy, which the caller may change. An error that is no fault counts as a transient one.
func asFault(err error) *adapter.Fault {
	if fault, isFault := errors.AsType[*adapter.Fault](err); isFault {
		return new(*fault)
	}
	return &adapter.Fault{Kind: adapter.Transient, Message: err.Error()}
}
