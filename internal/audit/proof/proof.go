// Package proof shows that a trial can be trusted on this machine. It runs one, with the real CLI and sandbox,
// against a scripted model on loopback, and checks that what the script did is what was captured and graded.
// It uses no credential and spends nothing. It says nothing of a model, a login or a vault.
package proof

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
)

// Check is one thing that a trial must get right.
type Check struct {
	// Text says what was found, in a few words.
	Text   string
	Passed bool
	// Waived marks a failure that the user chose, by turning the sandbox off.
	Waived bool
	// Try says what to do about a failure.
	Try string
}

// Result is what one proof found.
type Result struct {
	// Failure says why the trial did not run to its end. There are then no checks.
	Failure error
	Checks  []Check
}

func (c Check) isFatal() bool { return !c.Passed && !c.Waived }

// Trusted reports whether a gate may go ahead.
func (r Result) Trusted() bool {
	return r.Failure == nil && !slices.ContainsFunc(r.Checks, Check.isFatal)
}

// Run proves a workspace's set-up, whatever is remembered of it, and remembers only a pass.
// An error means that it was interrupted.
func Run(ctx context.Context, workspace *adapter.Workspace) (Result, error) {
	memory := memoryOf(workspace)
	var result Result
	played, err := play(ctx, workspace)
	if ctx.Err() != nil {
		return result, fmt.Errorf("interrupted before any trial began: %w", ctx.Err())
	}
	if err != nil {
		result.Failure = err
	} else {
		result.Checks = played.checks()
	}
	memory.keep(result.Trusted())
	return result, nil
}

// Require stops unless the workspace's set-up is proven. It calls starting only if a trial has to be run for that.
func Require(ctx context.Context, workspace *adapter.Workspace, starting func()) error {
	if !isAgentCLI(workspace) || memoryOf(workspace).hasPass() {
		return nil
	}
	starting()
	result, err := Run(ctx, workspace)
	if err != nil || result.Trusted() {
		return err
	}
	lines := []string{fmt.Sprintf("a trial of %s cannot be trusted on this machine, so none was run:", Name(workspace))}
	if result.Failure != nil {
		lines = append(lines, "  "+result.Failure.Error())
	}
	for _, check := range result.Checks {
		if check.isFatal() {
			lines = append(lines, "  "+check.Text)
		}
	}
	lines = append(lines, result.Advice(workspace)...)
	return fmt.Errorf("%s\n`migrate doctor` repeats this check, at no cost", strings.Join(lines, "\n"))
}

// isAgentCLI is false for the command harness, whose agent is the user's own and has no model that we could play.
func isAgentCLI(workspace *adapter.Workspace) bool {
	return workspace.Harness != nil && workspace.Harness.Info().Tested != ""
}

// Name gives the CLI and its version.
func Name(workspace *adapter.Workspace) string {
	return workspace.Harness.Info().Name + " " + workspace.Version
}

// Advice says what to do about a result, and whether the CLI's version is one that was tested.
func (r Result) Advice(workspace *adapter.Workspace) []string {
	var advice []string
	for _, check := range r.Checks {
		if check.isFatal() && !slices.Contains(advice, check.Try) {
			advice = append(advice, check.Try)
		}
	}
	info := workspace.Harness.Info()
	switch {
	case workspace.IsOlderThanTested():
		advice = append(advice, fmt.Sprintf("This version is older than %s, the oldest that is tested. To update it: %s",
			info.Oldest, workspace.UpdateCommand()))
	case workspace.Version != info.Tested && workspace.Version != info.Oldest:
		advice = append(advice, fmt.Sprintf("migrate was tested with version %s, and not with this one.", info.Tested))
	}
	return advice
}
