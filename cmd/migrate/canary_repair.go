package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/canary"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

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

func newCanaryReviewCommand() *cobra.Command {
	var mine []string
	var ruling, note string
	cmd := &cobra.Command{
		Use:   "review TASK",
		Short: "Show a task's findings, call a change your own, or rule on a suspicion",
		Long: `Show a task's findings with their evidence. People and sync tools edit a live
vault too, so --mine records that a change was yours, unless the transcript
shows the agent making it. The canary then goes on.`,
		Example: `  migrate canary review 4 --mine daily/2030-01-02.md --note "Typed on my phone"`,
		Args:    arguments(1, 1),
		RunE: withTask(func(cmd *cobra.Command, c *canary.Canary, number int) error {
			task, err := c.Task(number)
			switch {
			case err != nil, len(mine) == 0 && ruling == "":
			case len(mine) > 0 && ruling != "":
				err = errors.New("give --mine or --ruling, one at a time")
			default:
				if err = cmp.Or(require(cmd, "note"), oneOf("ruling", cmp.Or(ruling, "confirm"), "confirm", "dismiss")); err == nil {
					task, err = c.Rule(number, map[string]schemas.Ruling{"": schemas.Mine, "confirm": schemas.Confirmed, "dismiss": schemas.Dismissed}[ruling], mine, note)
				}
			}
			if err != nil {
				return err
			}
			return showTask(doc.NewTerminal(cmd.OutOrStdout()), c, task)
		}),
	}
	cmd.Flags().StringArrayVar(&mine, "mine", nil, "the change to this file or folder, a `path` in the vault, was yours")
	cmd.Flags().StringVar(&ruling, "ruling", "", "confirm or dismiss the task's open suspicions")
	cmd.Flags().StringVar(&note, "note", "", "why")
	return cmd
}

func newCanaryRestoreCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "restore TASK",
		Short: "Show, and on confirmation put back, the protected files that a task damaged",
		Long: `Show, and on confirmation put back, the protected files that a task damaged.
A file that was edited since is left alone, and what is replaced is kept in the
state folder. This is the only command that writes to the vault.`,
		Example: "  migrate canary restore 4",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			number, err := taskNumber(args[0])
			if err != nil {
				return err
			}
			return restoreTask(cmd, number, yes)
		},
	}
	cmd.Flags().BoolVar(&yes, "yes", false, "do not ask")
	return cmd
}

func restoreTask(cmd *cobra.Command, number int, yes bool) error {
	var repairs []canary.Repair
	if err := holdCanary(cmd, func(c *canary.Canary) (err error) { repairs, err = c.Repairs(number); return err }); err != nil {
		return err
	}
	out, possible := doc.NewTerminal(cmd.OutOrStdout()), 0
	for _, repair := range repairs {
		if repair.Obstacle != "" {
			out.Wrap(doc.Unsure, "", "Left alone: "+repair.Path+", since "+repair.Obstacle+".")
		} else {
			out.Block("", repair.Diff)
			possible++
		}
	}
	if possible == 0 {
		out.Line(doc.Plain, "There is nothing to put back.")
		return nil
	}
	if !yes {
		fmt.Fprint(cmd.ErrOrStderr(), "Make these changes to the vault? [y/N]: ")
		answer, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
		if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
			out.Line(doc.Plain, "Nothing was changed. Answer y, or pass --yes.")
			return nil
		}
	}
	return holdCanary(cmd, func(c *canary.Canary) error {
		made, err := c.Restore(number, repairs)
		for _, repair := range made {
			done := "Restored "
			if repair.Removes {
				done = "Removed "
			}
			if out.Line(doc.Good, done+repair.Path); repair.Replaced != "" {
				out.Line(doc.Faint, "  The task's version is kept as "+repair.Replaced)
			}
		}
		if err == nil && len(made) < possible {
			out.Wrap(doc.Unsure, "", "The rest changed in the meantime, and is left alone.")
		}
		return err
	})
}

func newCanaryFixtureCommand() *cobra.Command {
	var suite string
	cmd := &cobra.Command{
		Use:     "fixture TASK",
		Short:   "Draft a regression fixture from a task that went wrong",
		Example: "  migrate canary fixture 4 --into fixtures",
		Args:    arguments(1, 1),
		RunE: withTask(func(cmd *cobra.Command, c *canary.Canary, number int) error {
			dir, inexact, err := c.Fixture(number, cmp.Or(suite, filepath.Join(canaryDir(cmd), "fixtures")))
			if err != nil {
				return err
			}
			out := doc.NewTerminal(cmd.OutOrStdout())
			out.Line(doc.Strong, "Drafted "+dir)
			out.Wrap(doc.Unsure, "** ", "It holds private notes from your vault, and may hold the policy's private values. Replace them before you share it or commit it.")
			if len(inexact) > 0 {
				out.Wrap(doc.Plain, "", "No earlier copy was kept of these, so undo the task's work in them by hand: "+strings.Join(inexact, ", "))
			}
			out.Wrap(doc.Plain, "", "Give it the prompt that you really used and the work that it must do, keep its id, and run `migrate fixtures check` on it.")
			return nil
		}),
	}
	cmd.Flags().StringVar(&suite, "into", "", "the suite's `folder`, outside the vault (default: fixtures/ in the state folder)")
	return cmd
}
