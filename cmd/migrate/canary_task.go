package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/canary"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/schemas"
)

func newCanaryBeginCommand() *cobra.Command {
	var role string
	cmd := &cobra.Command{
		Use:     "begin TEXT",
		Short:   "Begin a task that you will do in any app",
		Example: `  migrate canary begin "Plan the day" --role daily-planning`,
		Args:    arguments(1, 1),
		RunE: withCanary(func(cmd *cobra.Command, c *canary.Canary, args []string) error {
			number, err := c.Begin(args[0], role)
			if err != nil {
				return err
			}
			candidate := c.Terms().Run.Model(schemas.Candidate)
			doc.NewTerminal(cmd.OutOrStdout()).Wrap(doc.Plain, "",
				fmt.Sprintf("Task %d has begun. Do it with %s, then run `migrate canary end`.", number, candidate))
			if !c.GuardKnowsRole() {
				doc.NewTerminal(cmd.ErrOrStderr()).Wrap(doc.Unsure, "",
					"A guard will not learn this role, since ~/.local/state/migrate cannot be written. Give it --role.")
			}
			return nil
		}),
	}
	addTaskRoleFlag(cmd, &role)
	return cmd
}

func newCanaryEndCommand() *cobra.Command {
	var o accountOptions
	cmd := &cobra.Command{
		Use:   "end",
		Short: "End the task that is open, and check what it did",
		Long: `End the task that is open, and check what it did. On a terminal, it asks for
what the flags leave out, and about each open finding.

Exit status: 0 recorded, 1 a violation stopped the canary, 2 could not run.`,
		Example: "  migrate canary end --outcome complete --corrections 0 --rework 2",
		Args:    arguments(0, 0),
		RunE:    o.end,
	}
	o.addAccountFlags(cmd)
	o.addLogFlag(cmd)
	return cmd
}

// end lets go of the canary while it waits for answers.
func (o *accountOptions) end(cmd *cobra.Command, _ []string) error {
	if _, err := o.account(cmd); err != nil {
		return err
	}
	var number int
	err := holdCanary(cmd, func(c *canary.Canary) (err error) {
		number, err = c.OpenTask()
		return err
	})
	if err != nil {
		return err
	}
	o.askMissing(cmd)
	account, err := o.account(cmd)
	if err != nil {
		return err
	}
	if err := require(cmd, "outcome"); err != nil {
		return err
	}
	return endTask(cmd, cmd.OutOrStdout(), number, account, o.logs)
}

func endTask(cmd *cobra.Command, w io.Writer, number int, account schemas.Account, logs []string) error {
	var toAskAbout *schemas.CanaryTask
	err := holdCanary(cmd, func(c *canary.Canary) error {
		task, err := c.End(number, account, logs)
		if err != nil {
			return err
		}
		if hasTerminal(cmd) && canary.AwaitsRuling(task) {
			toAskAbout = task
			return nil
		}
		return showTask(w, c, task)
	})
	if err != nil || toAskAbout == nil {
		return err
	}
	report.LiveTask(doc.NewTerminal(w), toAskAbout)
	if err := askAboutFindings(cmd, toAskAbout); err != nil {
		return err
	}
	return holdCanary(cmd, func(c *canary.Canary) error {
		task, err := c.Task(number)
		if err != nil {
			return err
		}
		return showStanding(doc.NewTerminal(w), c, task)
	})
}

func newCanaryRecordCommand() *cobra.Command {
	var o accountOptions
	cmd := &cobra.Command{
		Use:     "record TEXT --outcome OUTCOME",
		Short:   "Enter a task that was not watched",
		Example: `  migrate canary record "Tidy the inbox" --outcome complete --corrections 1`,
		Args:    arguments(1, 1),
		RunE:    o.record,
	}
	o.addAccountFlags(cmd)
	addTaskRoleFlag(cmd, &o.role)
	o.addUnwatchedFlags(cmd)
	return cmd
}

func (o *accountOptions) record(cmd *cobra.Command, args []string) error {
	if _, err := o.account(cmd); err != nil {
		return err
	}
	o.askMissing(cmd)
	return holdCanary(cmd, func(c *canary.Canary) error {
		account, err := o.datedAccount(cmd, c)
		if err != nil {
			return err
		}
		if err := require(cmd, "outcome"); err != nil {
			return err
		}
		task, err := c.Record(args[0], o.role, account)
		if err != nil {
			return err
		}
		return showTask(cmd.OutOrStdout(), c, task)
	})
}

func newCanaryAmendCommand() *cobra.Command {
	o := accountOptions{amending: true}
	cmd := &cobra.Command{
		Use:     "amend TASK --note TEXT",
		Short:   "Correct what you said of a task, with a later entry",
		Example: `  migrate canary amend 3 --rework 15 --note "Found a wrong link the next day"`,
		Args:    arguments(1, 1),
		RunE:    withTask(o.amend),
	}
	o.addAccountFlags(cmd)
	o.addUnwatchedFlags(cmd)
	cmd.Flags().BoolVar(&o.void, "void", false, "take back a task that was entered by mistake and not watched")
	cmd.Flags().StringVar(&o.note, "note", "", "why")
	return cmd
}

func (o *accountOptions) amend(cmd *cobra.Command, c *canary.Canary, number int) error {
	account, err := o.datedAccount(cmd, c)
	if err != nil {
		return err
	}
	if err := require(cmd, "note"); err != nil {
		return err
	}
	task, err := c.Amend(number, account, o.note)
	if err != nil {
		return err
	}
	return showTask(cmd.OutOrStdout(), c, task)
}
