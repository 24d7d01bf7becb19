package main

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/run"
)

func newMergeCommand() *cobra.Command {
	var out string
	var format doc.Format
	cmd := &cobra.Command{
		Use:   "merge SHARD... --out RUN",
		Short: "Join a run that was split across machines",
		Long: `Join the runs that "migrate gate --shard I/N" made, and give the verdict.

Exit status: 0 promote, 1 reject, 2 could not run, 3 hold.`,
		Example: "  migrate merge shard-1 shard-2 shard-3 --out whole",
		Args:    arguments(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, dirs []string) error {
			if err := require(cmd, "out"); err != nil {
				return err
			}
			outcome, err := run.Merge(out, dirs)
			if err != nil {
				return err
			}
			return showConcluded(cmd, outcome, format)
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the `folder` for the whole run")
	addFormatFlag(cmd.Flags(), &format, gateFormats...)
	return cmd
}
