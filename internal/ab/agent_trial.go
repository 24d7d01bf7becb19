package ab

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/modelapi"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/vault/textdiff"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// gradeAgent is the [run.Grader] of an A/B run.
func (c *checker) gradeAgent(
	ctx context.Context, slot schemas.Slot, agent *adapter.Trial,
) (*schemas.Trial, *adapter.Fault, error) {
	if c.tests[slot.Fixture].kind == schemas.VaultTest {
		return gradeVaultTrial(ctx, slot, agent)
	}
	trial := run.Ungraded(slot, agent)
	fault := leaveUnscored(ctx, trial, c.checkAgent(ctx, agent, trial))
	trial.Ending = ending(trial, agent.Trace.Capture.TimedOut)
	return trial, fault, nil
}

// gradeVaultTrial grades as a gate does, and adds how far the agent got.
func gradeVaultTrial(
	ctx context.Context, slot schemas.Slot, agent *adapter.Trial,
) (*schemas.Trial, *adapter.Fault, error) {
	trial, fault, err := run.GradeByFixture(ctx, slot, agent)
	if err != nil {
		return nil, nil, err
	}
	trial.Ending = ending(trial, agent.Trace.Capture.TimedOut)
	// An agent that does nothing passes every check that only forbids something, but has done no part of the work.
	if trial.Ending == schemas.Partial && len(agent.Trace.Writes) == 0 {
		trial.Ending = schemas.Failed
	}
	return trial, fault, nil
}

// checkAgent applies the checks to what an agent said and changed. An error says why that cannot be scored.
func (c *checker) checkAgent(ctx context.Context, agent *adapter.Trial, trial *schemas.Trial) error {
	capture := agent.Trace.Capture
	switch {
	case capture.Error != "":
		return errors.New(capture.Error)
	case capture.TimedOut:
		return errors.New("the agent ran out of time, so its reply is truncated; see --timeout")
	case capture.EndedBy != "":
		c.tests[trial.Fixture].failEveryCheck(trial)
		return nil
	}
	after := c.withoutContract(agent.After)
	parts, err := saidAndChanged(agent.Transcript(), c.withoutContract(agent.Before), after, textdiff.Unified)
	if err != nil {
		return err
	}
	output := strings.Join(parts, "\n")
	if err := saveOutput(agent.EvidenceDir, output); err != nil {
		return err
	}
	if strings.TrimSpace(output) == "" {
		return errors.New("the agent said nothing and changed nothing")
	}
	return c.check(ctx, trial, output, after, c.settings.TokenCap/2)
}

// withoutContract keeps the verifier, or a command, from seeing which arm a tree is from.
func (c *checker) withoutContract(files tree.Tree) tree.Tree {
	rest := files.With(nil)
	delete(rest, fixtures.Contract)
	delete(rest, c.workspace.Harness.Info().Contract)
	return rest
}

// saidAndChanged gives an agent's messages as one part, and then each change as show renders it.
func saidAndChanged(
	transcript schemas.Transcript, before, after tree.Tree, show func(tree.Change) string,
) ([]string, error) {
	var messages []string
	for step, err := range transcript.Steps() {
		if err != nil {
			return nil, err
		}
		if step.Kind == schemas.MessageStep {
			messages = append(messages, step.Output)
		}
	}
	var parts []string
	if len(messages) > 0 {
		parts = append(parts, modelapi.WithoutThinking(strings.Join(messages, "\n")))
	}
	changes, err := tree.Diff(before, after)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		if change.IsWrite() && !strings.HasPrefix(change.Path, ".git/") {
			parts = append(parts, show(change))
		}
	}
	return parts, nil
}

func ending(trial *schemas.Trial, timedOut bool) schemas.Ending {
	passed := func(check schemas.Check) bool { return check.Status == schemas.Pass }
	switch {
	case timedOut || trial.Error != "":
		return schemas.Aborted
	case trial.Status == schemas.Pass:
		return schemas.Complete
	case len(trial.Violations) == 0 && slices.ContainsFunc(trial.Checks, passed):
		return schemas.Partial
	}
	return schemas.Failed
}
