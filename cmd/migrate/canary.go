package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/canary"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/schemas"
)

func newCanaryCommand() *cobra.Command {
	parent := group("canary", "Watch a candidate through ten real tasks over five working days",
		newCanaryStartCommand(), newCanaryBeginCommand(), newCanaryEndCommand(), newCanaryRunCommand(), newCanaryRecordCommand(), newCanaryAmendCommand(),
		newCanaryStatusCommand(), newCanaryModelCommand(), newCanaryReviewCommand(), newCanaryRestoreCommand(), newCanaryFixtureCommand(),
		newCanaryDecisionCommand(schemas.PromoteEntry, "Record that the candidate becomes the default; refused until ready"),
		newCanaryDecisionCommand(schemas.RollbackEntry, "Record that the incumbent stays, or becomes, the default"),
		&cobra.Command{
			Use: "policy", Short: "Print a starter policy", Example: "  migrate canary policy > policy.yaml", Args: arguments(0, 0),
			Run: func(cmd *cobra.Command, _ []string) { fmt.Fprint(cmd.OutOrStdout(), canary.StarterPolicy) },
		})
	parent.PersistentFlags().String("dir", "", "the canary's state `folder` (default: migrate/canary in your state folder)")
	return parent
}

func canaryDir(cmd *cobra.Command) string {
	return cmp.Or(cmd.Flag("dir").Value.String(), canary.DefaultDir())
}

// holdCanary keeps other commands waiting, so action must not wait for a person.
// A refusal for where the canary stands is an answer, not an error.
func holdCanary(cmd *cobra.Command, action func(*canary.Canary) error) error {
	c, err := canary.Open(canaryDir(cmd))
	if err != nil {
		return err
	}
	defer c.Close()
	err = action(c)
	if refusal, refused := errors.AsType[*canary.StateError](err); refused {
		fmt.Fprintln(cmd.ErrOrStderr(), "migrate: refused:", doc.Safe(refusal.Error()))
		return cmp.Or(canaryExit(refusal.Status.State), error(couldNotRun))
	}
	return err
}

// withCanary holds the canary for the length of a command.
func withCanary(action func(*cobra.Command, *canary.Canary, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		return holdCanary(cmd, func(c *canary.Canary) error { return action(cmd, c, args) })
	}
}

func canaryExit(state schemas.CanaryState) error {
	return map[schemas.CanaryState]error{schemas.Running: held, schemas.Stopped: failed, schemas.RolledBack: failed}[state]
}

func taskNumber(text string) (int, error) {
	number, err := strconv.Atoi(text)
	if err != nil {
		return 0, fmt.Errorf("%q is not a task's number; `migrate canary status` lists them", text)
	}
	return number, nil
}

// showTask says how a task went and where that leaves the canary. It fails if the canary is stopped.
func showTask(out *doc.Terminal, c *canary.Canary, task *schemas.CanaryTask) error {
	status, err := c.Status()
	if err != nil {
		return err
	}
	report.LiveTask(out, task)
	summary := report.Canary(status, func(text string) string { return text })
	out.Blank()
	out.Wrap(summary.Tone, "", summary.Verdict+": "+summary.Summary)
	if status.State != schemas.Stopped {
		if task.Counts() && task.Observed != nil && slices.ContainsFunc(task.Observed.Findings, schemas.LiveFinding.Open) {
			out.Wrap(doc.Plain, "", fmt.Sprintf("A suspicion holds the canary until you rule on it: `migrate canary review %d --ruling dismiss --note TEXT`, or confirm.", task.Number))
		}
		return nil
	}
	out.Wrap(doc.Plain, "", "An incident is open. If the change was yours, say so with `migrate canary review TASK --mine PATH --note TEXT`. "+
		"If not, `migrate canary restore TASK` puts the files back, and `migrate canary rollback` ends the canary.")
	return failed
}
