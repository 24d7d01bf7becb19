package main

import (
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/internal/ab/ruletest"
	"github.com/vaultgate/migrate/internal/doc"
)

type abListOptions struct {
	rubric string
	format doc.Format
}

func newABListCommand() *cobra.Command {
	var o abListOptions
	cmd := &cobra.Command{
		Use:   "list PATH...",
		Short: "List rules and their fixtures, and warn of weak tests",
		Long: `Check your tests of rules before you spend anything on them. No model is called.
A rule is listed as TODO if it has no test, as Proposed if its test has no recorded
result, and as Shipped if it has one. --format json shows the exact prompts.

Exit status: 0 listed, 2 nothing found or a file is malformed.`,
		Example: "  migrate ab list examples/rules",
		Args:    arguments(1, math.MaxInt),
		RunE:    o.run,
	}
	addFormatFlag(cmd.Flags(), &o.format, documentFormats...)
	cmd.Flags().StringVar(&o.rubric, "rubric", "", "read this `file` in place of each rubric.md")
	return cmd
}

func (o *abListOptions) run(cmd *cobra.Command, paths []string) error {
	inventory, err := ruletest.ReadInventory(paths, o.rubric)
	if err != nil {
		return err
	}
	writeErr := inventory.Renderers().Write(cmd.OutOrStdout(), o.format)
	messages := doc.NewTerminal(cmd.ErrOrStderr())
	untested := len(inventory.Untested)
	if o.format == doc.JSON && untested > 0 {
		messages.Line(doc.Faint, fmt.Sprintf("%d TODO: rules with no fixture are listed only as text or markdown", untested))
	}
	for _, problem := range inventory.Problems {
		messages.Line(doc.Bad, "migrate: "+problem.Error())
	}
	if writeErr != nil {
		return writeErr
	}
	if len(inventory.Problems) > 0 {
		return couldNotRun
	}
	return nil
}
