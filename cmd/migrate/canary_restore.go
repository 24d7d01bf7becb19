package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/canary"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/text/phrase"
)

// A restoring can have thousands of files, and the question must stay near the first.
const (
	mostDiffsShown = 20
	mostFilesShown = 50
)

type canaryRestoreOptions struct {
	canary.Restoring
	yes bool
}

func newCanaryRestoreCommand() *cobra.Command {
	var o canaryRestoreOptions
	cmd := &cobra.Command{
		Use:   "restore TASK [PATH...]",
		Short: "Show, and on confirmation undo, what a task did to the vault",
		Long: `Show, and on confirmation undo, what a task did to the vault, or to the files
and folders that you name. A file that was edited since is left alone, and so is
one that holds text from a file that is not put back. What is replaced is kept,
and --undo brings it back. If it is cut short, repeat it.`,
		Example: `  migrate canary restore 4
  migrate canary restore 4 wiki/soil.md daily/
  migrate canary restore 4 --undo`,
		Args: arguments(1, 1<<20),
		RunE: o.run,
	}
	cmd.Flags().BoolVar(&o.Undo, "undo", false, "take a restore back")
	cmd.Flags().BoolVar(&o.yes, "yes", false, "do not ask")
	return cmd
}

// run lets go of the canary while it waits for an answer.
func (o *canaryRestoreOptions) run(cmd *cobra.Command, args []string) (err error) {
	o.Task, err = taskNumber(args[0])
	if err != nil {
		return err
	}
	o.Paths = args[1:]
	out := doc.NewTerminal(cmd.OutOrStdout())
	var repairs, possible []canary.Repair
	err = holdCanary(cmd, func(c *canary.Canary) error {
		if err := c.CatchUp(); err != nil { // No hook tells us of a turn that was killed, or ended with Escape.
			return err
		}
		repairs, err = c.Repairs(o.Restoring)
		possible = showPlannedRepairs(out, c, repairs)
		return err
	})
	if err != nil {
		return err
	}
	switch {
	case len(repairs) == 0:
		out.Line(doc.Plain, "There is nothing to put back.")
	case len(possible) == 0:
		out.Line(doc.Plain, "No file was put back.")
	case !o.yes && !confirm(cmd, "Make these changes to the vault?"):
		out.Line(doc.Plain, "Nothing was changed. Answer y, or pass --yes.")
		return nil
	}
	// Even with no file to put back, an earlier restoring may have to be finished.
	return holdCanary(cmd, func(c *canary.Canary) error {
		made, err := c.Restore(o.Restoring, possible)
		o.showMadeRepairs(out, made) // Some may have been made before an error.
		if err == nil && len(made) < len(possible) {
			out.Wrap(doc.Unsure, "", "The rest changed in the meantime, and is left alone.")
		}
		return err
	})
}

func showPlannedRepairs(out *doc.Terminal, c *canary.Canary, repairs []canary.Repair) (possible []canary.Repair) {
	var undiffed []string
	for _, repair := range repairs {
		if repair.Obstacle != "" {
			continue
		}
		possible = append(possible, repair)
		if len(possible) <= mostDiffsShown {
			out.Block("", c.Diff(repair))
		} else {
			undiffed = append(undiffed, describeRepair(repair, "Also to remove: ", "Also to put back: "))
		}
	}
	for _, line := range phrase.Few(undiffed, mostFilesShown) {
		out.Line(doc.Plain, line)
	}
	for _, repair := range repairs {
		if repair.Obstacle != "" {
			out.Line(doc.Unsure, "Left alone: "+repair.Path+", since "+repair.Obstacle+".")
		}
	}
	return possible
}

func describeRepair(repair canary.Repair, ifRemoved, otherwise string) string {
	if repair.Removes {
		return ifRemoved + repair.Path
	}
	return otherwise + repair.Path
}

func (o *canaryRestoreOptions) showMadeRepairs(out *doc.Terminal, made []canary.Repair) {
	var lines []string
	for _, repair := range made {
		lines = append(lines, describeRepair(repair, "Removed ", "Restored "))
	}
	for _, line := range phrase.Few(lines, mostFilesShown) {
		out.Line(doc.Good, line)
	}
	if slices.ContainsFunc(made, canary.Repair.CanBeUndone) && !o.Undo {
		out.Line(doc.Faint,
			fmt.Sprintf("The task's versions are kept. To have them back: migrate canary restore %d --undo", o.Task))
	}
}
