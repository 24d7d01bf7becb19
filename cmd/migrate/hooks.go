package main

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/hooks/hooksuite"
)

type hooksOptions struct {
	hooks  []string
	format doc.Format
	jobs   int
	quiet  bool
}

func newHooksCommand() *cobra.Command {
	var o hooksOptions
	cmd := &cobra.Command{
		Use:   "hooks [ROOT]",
		Short: "Test that your agent's hooks block what they should",
		Long: `Run ROOT/hooks/NAME.sh on each payload in ROOT/tests/stress/NAME.
Those in positive/ must be blocked, and those in negative/ and edge/ let through.
Every verdict is written to tests/stress/STRESS-REPORT.md.

Exit status: 0 all passed, 1 some failed, 2 could not run.`,
		Example: "  migrate hooks examples/hooks --hook guard --quiet",
		Args:    arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			root := "."
			if len(args) == 1 {
				root = args[0]
			}
			return o.run(cmd, root)
		},
	}
	cmd.Flags().StringArrayVar(&o.hooks, "hook", nil, "run only the hook with this `name`; may be repeated")
	cmd.Flags().BoolVar(&o.quiet, "quiet", false, "print only the failures and the summary")
	addFormatFlag(cmd.Flags(), &o.format, doc.Text, doc.JSON, doc.Markdown, doc.JUnit)
	cmd.Flags().IntVar(&o.jobs, "jobs", runtime.GOMAXPROCS(0), "how many tests to run at a time")
	cmd.AddCommand(newHooksGenerateCommand())
	return cmd
}

func (o hooksOptions) run(cmd *cobra.Command, root string) error {
	if o.jobs < 1 {
		return errors.New("--jobs must be at least 1")
	}
	suite, err := hooksuite.Load(root, o.hooks)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	report, err := suite.Run(ctx, o.jobs)
	if err != nil {
		return err
	}
	for _, warning := range report.Warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", doc.SafeLine(warning))
	}
	// The report is saved even if it cannot be shown.
	showErr := hooksuite.Renderers(report, o.quiet).Write(cmd.OutOrStdout(), o.format)
	saveErr := hooksuite.SaveReport(root, report)
	switch {
	case showErr != nil:
		return showErr
	case saveErr != nil:
		return saveErr
	case report.Failed > 0:
		return failed
	}
	return nil
}

func newHooksGenerateCommand() *cobra.Command {
	var check bool
	cmd := &cobra.Command{
		Use:     "generate FILE",
		Short:   "Write hook fixtures beside their YAML source",
		Example: "  migrate hooks generate tests/stress/fixtures.yaml --check",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			drift, err := hooksuite.Compare(args[0])
			if err != nil {
				return err
			}
			if !check {
				if err := drift.Mend(); err != nil {
					return err
				}
			}
			drift.Text(cmd.OutOrStdout())
			if check && drift.Found() {
				return failed
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&check, "check", false, "write nothing, and exit 1 if the files differ from the source")
	return cmd
}
