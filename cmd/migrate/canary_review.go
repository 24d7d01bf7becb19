package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/canary"
	"github.com/vaultgate/migrate/schemas"
)

type canaryReviewOptions struct {
	mine   []string
	ruling string
	note   string
}

func newCanaryReviewCommand() *cobra.Command {
	var o canaryReviewOptions
	cmd := &cobra.Command{
		Use:   "review TASK",
		Short: "Show what was found in a task, and say whose fault it was",
		Long: `Show a task's findings with their evidence. People and sync tools edit a live
vault too, so --mine records that a change was yours, unless the transcript
shows the agent making it. The canary then goes on.

--ruling dismiss says that the damage or suspicion was wanted, or is no fault.
--ruling confirm says that the agent was at fault.
--ruling lift says that the rule was wrong. Correct it first, with policy --set.`,
		Example: `  migrate canary review 4 --mine daily/2030-01-02.md --note "Typed on my phone"`,
		Args:    arguments(1, 1),
		RunE:    withTask(o.run),
	}
	cmd.Flags().StringArrayVar(&o.mine, "mine", nil, "the change to this file or folder, a `path` in the vault, was yours")
	cmd.Flags().StringVar(&o.ruling, "ruling", "", "your `word` on the task's findings: dismiss, confirm or lift")
	restrict(cmd.Flags(), "ruling", "confirm", "dismiss", "lift")
	cmd.Flags().StringVar(&o.note, "note", "", "why")
	return cmd
}

func (o *canaryReviewOptions) run(cmd *cobra.Command, c *canary.Canary, number int) error {
	task, err := c.Task(number)
	if err != nil {
		return err
	}
	if len(o.mine) > 0 || o.ruling != "" {
		ruling, err := o.parseRuling(cmd)
		if err != nil {
			return err
		}
		task, err = c.Rule(number, ruling, o.mine, o.note)
		if err != nil {
			return err
		}
	}
	return showTask(cmd.OutOrStdout(), c, task)
}

func (o *canaryReviewOptions) parseRuling(cmd *cobra.Command) (schemas.Ruling, error) {
	if len(o.mine) > 0 && o.ruling != "" {
		return "", errors.New("give --mine or --ruling, one at a time")
	}
	if err := require(cmd, "note"); err != nil {
		return "", err
	}
	if len(o.mine) > 0 {
		return schemas.Mine, nil
	}
	switch o.ruling {
	case "confirm":
		return schemas.Confirmed, nil
	case "lift":
		return schemas.Lifted, nil
	}
	return schemas.Dismissed, nil
}
