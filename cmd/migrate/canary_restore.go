package main

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/canary"
	"github.com/vaultgate/migrate/internal/doc"
)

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

// restoreTask lets go of the canary while it waits for an answer.
func restoreTask(cmd *cobra.Command, number int, yes bool) error {
	var repairs []canary.Repair
	err := holdCanary(cmd, func(c *canary.Canary) (err error) {
		repairs, err = c.Repairs(number)
		return err
	})
	if err != nil {
		return err
	}
	out := doc.NewTerminal(cmd.OutOrStdout())
	possible := showPlannedRepairs(out, repairs)
	if possible == 0 {
		out.Line(doc.Plain, "There is nothing to put back.")
		return nil
	}
	if !yes && !confirmRepairs(cmd) {
		out.Line(doc.Plain, "Nothing was changed. Answer y, or pass --yes.")
		return nil
	}
	return holdCanary(cmd, func(c *canary.Canary) error {
		made, err := c.Restore(number, repairs)
		showMadeRepairs(out, made) // Some may have been made before an error.
		if err != nil {
			return err
		}
		if len(made) < possible {
			out.Wrap(doc.Unsure, "", "The rest changed in the meantime, and is left alone.")
		}
		return nil
	})
}

func showPlannedRepairs(out *doc.Terminal, repairs []canary.Repair) (possible int) {
	for _, repair := range repairs {
		if repair.Obstacle != "" {
			out.Wrap(doc.Unsure, "", "Left alone: "+repair.Path+", since "+repair.Obstacle+".")
			continue
		}
		out.Block("", repair.Diff)
		possible++
	}
	return possible
}

func confirmRepairs(cmd *cobra.Command) bool {
	fmt.Fprint(cmd.ErrOrStderr(), "Make these changes to the vault? [y/N]: ")
	line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
	answer := strings.ToLower(strings.TrimSpace(line))
	return answer == "y" || answer == "yes"
}

func showMadeRepairs(out *doc.Terminal, made []canary.Repair) {
	for _, repair := range made {
		if repair.Removes {
			out.Line(doc.Good, "Removed "+repair.Path)
		} else {
			out.Line(doc.Good, "Restored "+repair.Path)
		}
		if repair.Replaced != "" {
			out.Line(doc.Faint, "  The task's version is kept as "+repair.Replaced)
		}
	}
}
