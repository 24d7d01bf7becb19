package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/canary"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/schemas"
)

func newCanaryAnswerCommand() *cobra.Command {
	var o accountOptions
	cmd := &cobra.Command{
		Use:   "answer",
		Short: "Say how the watched sessions went, all in one sitting",
		Long: `Say how the sessions that hooks watched went, in one sitting. On a terminal it
shows each task, and asks for what the flags leave out and about each open
finding. The flags answer for every task alike.

Exit status: 0 recorded, 1 the canary is stopped, 2 could not run.`,
		Example: "  migrate canary answer\n  migrate canary answer --outcome complete --corrections 0 --rework 0",
		Args:    arguments(0, 0),
		RunE:    o.answer,
	}
	o.addAccountFlags(cmd)
	return cmd
}

// answer lets go of the canary while it waits for a person.
func (o *accountOptions) answer(cmd *cobra.Command, _ []string) error {
	if _, err := o.account(cmd); err != nil {
		return err
	}
	var tasks []*schemas.CanaryTask
	err := holdCanary(cmd, func(c *canary.Canary) error {
		err := c.CatchUp()
		tasks = c.Unsettled()
		return err
	})
	if err != nil {
		return err
	}
	out := doc.NewTerminal(cmd.OutOrStdout())
	if len(tasks) == 0 {
		out.Line(doc.Plain, "No task waits for an answer.")
	}
	if slices.ContainsFunc(tasks, (*schemas.CanaryTask).AwaitsAnswer) && !hasTerminal(cmd) {
		if err := require(cmd, "outcome"); err != nil {
			return err
		}
	}
	for _, task := range tasks {
		goOn, err := o.answerTask(cmd, out, task)
		if err != nil {
			return err
		}
		if !goOn {
			break
		}
	}
	return holdCanary(cmd, func(c *canary.Canary) error { return showWhatIsNext(cmd, out, c) })
}

// answerTask reports whether to go on, which is not so once the input has ended.
func (o *accountOptions) answerTask(cmd *cobra.Command, out *doc.Terminal, task *schemas.CanaryTask) (bool, error) {
	out.Wrap(doc.Strong, "", task.Time.Local().Format(time.DateTime)+"  "+task.Text)
	report.LiveTask(out, task)
	defer out.Blank()
	if task.AwaitsAnswer() {
		account, err := o.askAnew(cmd)
		if err != nil || account.Outcome == "" {
			return false, err
		}
		var recorded bool
		err = holdCanary(cmd, func(c *canary.Canary) (err error) {
			recorded, err = c.Answer(task.Number, account)
			return err
		})
		if err != nil {
			return false, err
		}
		if recorded {
			out.Line(doc.Plain, fmt.Sprintf("Task %d is recorded as %s.", task.Number, account.Outcome))
		} else {
			out.Wrap(doc.Unsure, "", "That is not recorded, since the task was answered or went on in the meantime.")
		}
	}
	return true, askAboutFindings(cmd, task)
}

func showWhatIsNext(cmd *cobra.Command, out *doc.Terminal, c *canary.Canary) error {
	status, err := c.Status()
	if err != nil {
		return err
	}
	addTypedDir(cmd, &status.Next)
	summary := report.Canary(status)
	out.Wrap(summary.Tone, "", summary.FirstLine())
	out.Next(summary.Next)
	if status.State == schemas.Stopped {
		return failed
	}
	return nil
}
