package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/canary"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/schemas"
)

func newCanaryCommand() *cobra.Command {
	parent := group("canary", "Try the new model in your real vault for a week, and undo any task")
	start := newCanaryStartCommand()
	parent.Example = start.Example
	addSection(parent, "Start, watch and finish:",
		start,
		newCanaryHooksCommand(),
		newCanaryAnswerCommand(),
		newCanaryStatusCommand(),
		newCanaryDecisionCommand(schemas.PromoteEntry, "Record that you switch to the new model, once it is ready"),
		newCanaryDecisionCommand(schemas.RollbackEntry, "Record that you keep, or go back to, the old model"))
	addSection(parent, "When a task goes wrong:",
		newCanaryReviewCommand(),
		newCanaryRestoreCommand(),
		newCanaryFixtureCommand(),
		newCanaryPolicyCommand())
	addSection(parent, "Enter tasks without the hooks:",
		newCanaryBeginCommand(),
		newCanaryEndCommand(),
		newCanaryRunCommand(),
		newCanaryRecordCommand(),
		newCanaryAmendCommand(),
		newCanaryModelCommand(),
		newCanaryHookCommand())
	parent.PersistentFlags().String("dir", "",
		"the canary's state `folder` (default: migrate/canary in your state folder)")
	return parent
}

func canaryDir(cmd *cobra.Command) string {
	return cmp.Or(cmd.Flag("dir").Value.String(), canary.DefaultDir())
}

// holdCanary keeps other commands waiting, so action must not wait for a person.
func holdCanary(cmd *cobra.Command, action func(*canary.Canary) error) error {
	return answerCanaryRefusal(cmd, canary.With(canaryDir(cmd), action))
}

// answerCanaryRefusal treats a refusal for where the canary stands as an answer, not as an error.
func answerCanaryRefusal(cmd *cobra.Command, err error) error {
	refusal, refused := errors.AsType[*canary.StateError](err)
	if !refused {
		return err
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "migrate: refused:", doc.Safe(refusal.Error()))
	if exit := canaryExit(refusal.Status.State); exit != nil {
		return exit
	}
	return couldNotRun
}

func canaryExit(state schemas.CanaryState) error {
	switch state {
	case schemas.Running:
		return held
	case schemas.Stopped, schemas.RolledBack:
		return failed
	}
	return nil
}

// withCanary holds the canary for the length of a command.
func withCanary(action func(*cobra.Command, *canary.Canary, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		return holdCanary(cmd, func(c *canary.Canary) error { return action(cmd, c, args) })
	}
}

// withTask is withCanary for a command whose argument is a task.
func withTask(action func(*cobra.Command, *canary.Canary, int) error) func(*cobra.Command, []string) error {
	return withCanary(func(cmd *cobra.Command, c *canary.Canary, args []string) error {
		number, err := taskNumber(args[0])
		if err != nil {
			return err
		}
		return action(cmd, c, number)
	})
}

func taskNumber(text string) (int, error) {
	number, err := strconv.Atoi(text)
	if err != nil {
		return 0, fmt.Errorf("%q is not a task's number; `migrate canary status` lists them", text)
	}
	return number, nil
}

// showTask says how a task went and where that leaves the canary. It fails if the canary is stopped.
func showTask(w io.Writer, c *canary.Canary, task *schemas.CanaryTask) error {
	out := doc.NewTerminal(w)
	report.LiveTask(out, task)
	return showStanding(out, c, task)
}

// showStanding is the part of showTask that is about the canary.
func showStanding(out *doc.Terminal, c *canary.Canary, task *schemas.CanaryTask) error {
	status, err := c.Status()
	if err != nil {
		return err
	}
	summary := report.Canary(status)
	out.Blank()
	out.Wrap(summary.Tone, "", summary.FirstLine())
	if status.State == schemas.Stopped {
		out.Wrap(doc.Plain, "", "Go back to "+status.Model+". An incident is open.")
		showChoices(out, task.Number, stoppedChoices)
		return failed
	}
	if canary.AwaitsRuling(task) {
		out.Wrap(doc.Plain, "", "A suspicion holds the canary until you restore the files, or rule on it.")
		showChoices(out, task.Number, heldChoices)
	}
	return nil
}

// nextChoice is something that the owner can do about a finding. Its command takes the task's number.
type nextChoice struct{ when, command string }

var (
	stoppedChoices = []nextChoice{
		{"To put the files back, before you roll back:", "restore %d"},
		{"If the change was yours:", "review %d --mine PATH --note TEXT"},
		{"If the rule was wrong, after `migrate canary policy --set`:", "review %d --ruling lift --note TEXT"},
	}
	heldChoices = []nextChoice{
		{"To put the files back:", "restore %d"},
		{"If it was wanted, or is no fault:", "review %d --ruling dismiss --note TEXT"},
		{"If the change was yours:", "review %d --mine PATH --note TEXT"},
		{"If the agent was at fault:", "review %d --ruling confirm --note TEXT"},
	}
)

func showChoices(out *doc.Terminal, task int, choices []nextChoice) {
	for _, choice := range choices {
		out.Line(doc.Plain, choice.when)
		out.Line(doc.Strong, "  migrate canary "+fmt.Sprintf(choice.command, task))
	}
}
