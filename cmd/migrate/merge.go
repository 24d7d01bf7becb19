package main

import (
	"cmp"
	"math"
	"strings"

	"github.com/spf13/cobra"

	runner "github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/run/store"
)

func newMergeCommand() *cobra.Command {
	var out, format string
	cmd := &cobra.Command{
		Use:   "merge SHARD... --out RUN",
		Short: "Join the shards of a run, and give its verdict",
		Long: `Join the runs that "migrate gate --shard I/N" made, and give the verdict.

Exit status: 0 promote, 1 reject, 2 could not run, 3 hold.`,
		Example: "  migrate merge shard-1 shard-2 shard-3 --out whole",
		Args:    arguments(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, dirs []string) error {
			err := cmp.Or(require(cmd, "out"), oneOf("format", format, formats...))
			parts := make([]*store.Run, len(dirs))
			for i := 0; i < len(dirs) && err == nil; i++ {
				parts[i], err = store.Open(dirs[i])
			}
			if err != nil {
				return err
			}
			whole, err := runner.CheckMerge(parts)
			if err != nil {
				return err
			}
			run, err := store.Acquire(out)
			if err != nil {
				return err
			}
			defer run.Release()
			if err := runner.Merge(run, whole, parts); err != nil {
				return err
			}
			return concludeAndShow(cmd, run, format)
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the `folder` for the whole run")
	cmd.Flags().StringVar(&format, "format", "text", strings.Join(formats, ", "))
	return cmd
}
