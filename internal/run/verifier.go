package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/evaluator"
	"github.com/vaultgate/migrate/internal/run/sheet"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// verifier puts the questions of a gate's trials to the run's verifier, through the run's own harness.
type verifier struct {
	run       *store.Run
	workspace *adapter.Workspace
	retry     Retry
}

// grade is the [Grader] of a gate. It pays for no answer about a trial that has failed, or ended in an error.
func (v *verifier) grade(
	ctx context.Context, slot schemas.Slot, trial *adapter.Trial,
) (*schemas.Trial, *adapter.Fault, error) {
	evidence := evidenceOf(trial)
	scored, err := score(slot, trial.Fixture, evidence)
	if err != nil || v.run.Manifest.Verifier == "" || scored.Status != schemas.Pass || len(scored.Unasked) == 0 {
		return scored, nil, err
	}
	verification := &schemas.Verification{Version: schemas.Version, Model: v.run.Manifest.Verifier}
	fault, err := v.ask(ctx, trial.Fixture, evidence, verification)
	if err != nil {
		return nil, nil, err
	}
	evidence.Answers = verification.Answers
	scored, err = score(slot, trial.Fixture, evidence)
	if err != nil {
		return nil, nil, err
	}
	scored.Verification = verification
	return scored, fault, nil
}

// ask fills in an answer to each question, with one call unless that has to be tried again.
// The work is paid for, so it is scored whatever happens here. A fault is one that must stop the run.
func (v *verifier) ask(
	ctx context.Context, fixture *schemas.Fixture, evidence evaluator.Evidence, into *schemas.Verification,
) (*adapter.Fault, error) {
	questions, err := sheet.New(fixture, evidence, v.tellingNames(evidence.Trace))
	if err != nil {
		return nil, err
	}
	into.Answers = questions.Unclear
	if len(questions.Put) == 0 {
		return nil, nil
	}
	cause := v.call(ctx, questions, into)
	for try := 0; mayPass(cause) && v.retry.wait(ctx, try); try++ {
		cause = v.call(ctx, questions, into)
	}
	if cause == nil {
		return nil, nil
	}
	fault := asFault(cause)
	into.Error = phrase.Shorten(v.workspace.Redact(fault.Message), 1000)
	if ctx.Err() != nil {
		into.Error = "interrupted"
	}
	into.Answers = questions.Unanswered(into.Error)
	if fault.Kind == adapter.Transient {
		return nil, nil
	}
	fault.Message = "the verifier " + into.Model + ": " + into.Error
	return fault, nil
}

// mayPass reports whether another try could end differently.
func mayPass(cause error) bool { return cause != nil && asFault(cause).Kind == adapter.Transient }

// call asks once, and counts what that spent.
func (v *verifier) call(ctx context.Context, questions *sheet.Sheet, into *schemas.Verification) error {
	response, err := v.workspace.Ask(ctx, into.Model, questions.AskForReasons())
	into.Calls++
	into.Usage = into.Plus(response.Usage)
	if response.Unmetered.Cost || err == nil && response.Usage.CostUSD == nil {
		into.Unmetered.Cost = true
	}
	if response.Unmetered.Tokens || err == nil && response.Usage.Tokens == nil {
		into.Unmetered.Tokens = true
	}
	if err != nil {
		return err
	}
	if response.EndedBy != "" { // It would end so again.
		into.Answers = questions.Unanswered(fmt.Sprintf("the verifier ended early (%s)", response.EndedBy))
		return nil
	}
	into.Answers, err = questions.Read(response.Text)
	return err
}

// tellingNames lists what would tell a verifier whose work it has. Those of both arms are hidden in either.
func (v *verifier) tellingNames(trace *schemas.Trace) []string {
	names := trace.Served()
	for _, arm := range v.run.Manifest.Arms {
		names = slices.Concat(names, []string{arm.Name, arm.Model})
	}
	return names
}

// askAgain puts once more the questions to which an earlier command got no usable reply, while the run may spend.
func (v *verifier) askAgain(ctx context.Context, earlier []*schemas.Trial, maySpend MaySpend) error {
	var spent []schemas.Call
	for _, trial := range earlier {
		if !awaitsReply(trial) {
			continue
		}
		if ctx.Err() != nil || !maySpend(spent) {
			return nil //nolint:nilerr // An interruption is an orderly stop.
		}
		usage, fault, err := v.askAbout(ctx, trial.Slot)
		if err != nil {
			return err
		}
		if fault != nil {
			return errors.New(fault.Message)
		}
		spent = []schemas.Call{{Role: schemas.VerifierRole, Usage: usage}}
	}
	return nil
}

// awaitsReply leaves a trial alone once a person has ruled on one of its questions.
func awaitsReply(trial *schemas.Trial) bool {
	rulesOnQuestion := func(review schemas.Review) bool {
		return review.About != nil && review.About.Key() == schemas.QuestionsKey
	}
	return trial.Verification != nil && trial.Verification.Error != "" &&
		!slices.ContainsFunc(trial.Reviews, rulesOnQuestion)
}

// askAbout asks about a stored trial, and stores its answers and its new grade. It returns what that spent.
func (v *verifier) askAbout(ctx context.Context, slot schemas.Slot) (schemas.Usage, *adapter.Fault, error) {
	attempts, err := v.run.Attempts(slot)
	if err != nil {
		return schemas.Usage{}, nil, err
	}
	stored := attempts[len(attempts)-1]
	input, err := v.run.InputFor(slot)
	if err != nil {
		return schemas.Usage{}, nil, err
	}
	evidence, err := storedEvidence(v.run, stored, input.Before)
	if err != nil {
		return schemas.Usage{}, nil, err
	}
	earlier := stored.Verification
	now := &schemas.Verification{Version: schemas.Version, Model: earlier.Model, Unmetered: earlier.Unmetered}
	fault, err := v.ask(ctx, input.Fixture, evidence, now)
	if err != nil {
		return schemas.Usage{}, nil, err
	}
	spent := now.Usage
	now.Calls += earlier.Calls
	now.Usage = now.Plus(earlier.Usage)
	stored.Verification = now
	evidence.Answers = now.Answers
	trial, err := scoreAgain(stored, input.Fixture, evidence)
	if err != nil {
		return spent, nil, err
	}
	return spent, fault, v.run.ReplaceAnswers(trial)
}
