package main

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/canary"
	"github.com/vaultgate/migrate/internal/doc"
)

func newCanaryFixtureCommand() *cobra.Command {
	var suite string
	cmd := &cobra.Command{
		Use:     "fixture TASK",
		Short:   "Draft a test task from one that went wrong",
		Example: "  migrate canary fixture 4 --into fixtures",
		Args:    arguments(1, 1),
		RunE: withTask(func(cmd *cobra.Command, c *canary.Canary, number int) error {
			dir, inexact, err := c.Fixture(number, cmp.Or(suite, filepath.Join(canaryDir(cmd), "fixtures")))
			if err != nil {
				return err
			}
			showCanaryDraft(doc.NewTerminal(cmd.OutOrStdout()), dir, inexact)
			return nil
		}),
	}
	cmd.Flags().StringVar(&suite, "into", "",
		"the suite's `folder`, outside the vault (default: fixtures/ in the state folder)")
	return cmd
}

func showCanaryDraft(out *doc.Terminal, dir string, inexact []string) {
	out.Line(doc.Strong, "Drafted "+dir)
	out.Wrap(doc.Unsure, "** ", "It holds private notes from your vault, and may hold the policy's private values. "+
		"Replace them before you share it or commit it.")
	if len(inexact) > 0 {
		out.Wrap(doc.Plain, "",
			"No earlier copy was kept of these, so undo the task's work in them by hand: "+strings.Join(inexact, ", "))
	}
	out.Wrap(doc.Plain, "", "Give it the prompt that you really used and the work that it must do, keep its id, "+
		"and run `migrate fixtures check` on it.")
}
