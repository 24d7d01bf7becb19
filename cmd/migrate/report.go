package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/internal/ab"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/run/store"
)

var gateFormats = []doc.Format{doc.Text, doc.JSON, doc.Markdown, doc.JUnit, doc.HTML}

type reportOptions struct {
	format          doc.Format
	suite           string
	regrade, redact bool
}

func newReportCommand() *cobra.Command {
	var o reportOptions
	cmd := &cobra.Command{
		Use:   "report RUN",
		Short: "Show a run's verdict and evidence",
		Long: `Show a run's verdict and evidence. No model is called, and the run is not changed.

Markdown and JUnit are safe to share. HTML holds transcripts and diffs, unless
you give --redact.

Exit status: 0 promote, 1 reject, 2 could not run, 3 hold.`,
		Example: `  migrate report migrate-runs/2030-01-02-093000
  migrate report migrate-runs/2030-01-02-093000 --format html --redact > shared.html`,
		Args: arguments(1, 1),
		RunE: o.run,
	}
	addFormatFlag(cmd.Flags(), &o.format, gateFormats...)
	cmd.Flags().BoolVar(&o.redact, "redact", false, "leave evidence, private values and home paths out of the HTML page")
	cmd.Flags().BoolVar(&o.regrade, "regrade", false,
		"grade the stored evidence again, by the suite's expectations as they are now")
	cmd.Flags().StringVar(&o.suite, "fixtures", "", "the suite's `folder`, for --regrade (default: the one that was run)")
	return cmd
}

func (o *reportOptions) run(cmd *cobra.Command, args []string) error {
	if o.redact && (o.format == doc.Text || o.format == doc.JSON) {
		return fmt.Errorf("--redact cannot make %s safe to share; use --format html, markdown or junit", o.format)
	}
	if stored, err := store.AB.Open(args[0]); err == nil {
		return o.reportAB(cmd, stored)
	}
	if store.HoldsCandidates(args[0]) {
		return o.reportSeveral(cmd, args[0])
	}
	outcome, err := run.Read(args[0])
	if err != nil {
		return err
	}
	outcome.Redact = o.redact
	if o.regrade {
		if err := outcome.Regrade(o.suite, cmd.ErrOrStderr()); err != nil {
			return err
		}
	}
	return showGate(cmd, outcome, o.format)
}

func (o *reportOptions) reportSeveral(cmd *cobra.Command, dir string) error {
	table, err := run.ReadTable(dir)
	if err != nil {
		return err
	}
	if !o.regrade {
		return showTable(cmd, table, o.format)
	}
	for _, outcome := range table.Outcomes {
		if err := outcome.Regrade(o.suite, cmd.ErrOrStderr()); err != nil {
			return err
		}
	}
	return showTable(cmd, table, o.format)
}

func (o *reportOptions) reportAB(cmd *cobra.Command, stored *store.Run) error {
	if o.regrade {
		return fmt.Errorf("%s is an A/B run, whose criteria are fixed before it starts; run it again for a new series",
			stored.Dir)
	}
	if err := oneOf("format", o.format, abFormats...); err != nil {
		return err
	}
	outcome, err := ab.Read(stored)
	if err != nil {
		return err
	}
	outcome.Redact = o.redact
	return showAB(cmd, outcome, o.format)
}
