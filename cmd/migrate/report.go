package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/report"
	runner "github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

var formats = []string{"text", "json", "markdown", "junit", "html"}

type reportOptions struct {
	format, suite   string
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
	cmd.Flags().StringVar(&o.format, "format", "text", strings.Join(formats, ", "))
	cmd.Flags().BoolVar(&o.redact, "redact", false, "leave evidence, private values and home paths out of the HTML page")
	cmd.Flags().BoolVar(&o.regrade, "regrade", false, "grade the stored evidence again, by the suite's expectations as they are now")
	cmd.Flags().StringVar(&o.suite, "fixtures", "", "the suite's `folder`, for --regrade (default: the one that was run)")
	return cmd
}

func (o *reportOptions) run(cmd *cobra.Command, args []string) error {
	if err := oneOf("format", o.format, formats...); err != nil {
		return err
	}
	if o.redact && (o.format == "text" || o.format == "json") {
		return fmt.Errorf("--redact cannot make %s safe to share; use --format html, markdown or junit", o.format)
	}
	if run, err := store.AB.Open(args[0]); err == nil {
		return o.reportAB(cmd.OutOrStdout(), run)
	}
	run, result, err := decided(args[0])
	view := &runView{run: run, result: result, redact: o.redact}
	if err == nil && o.regrade {
		err = o.gradeAgain(cmd, view)
	}
	if err != nil {
		return err
	}
	return view.show(cmd.OutOrStdout(), o.format)
}

func (o *reportOptions) gradeAgain(cmd *cobra.Command, view *runView) (err error) {
	var suite *fixtures.Suite
	source := view.run.Manifest.Suite.Source
	if _, err = os.Stat(source); errors.Is(err, os.ErrNotExist) && o.suite == "" && source != fixtures.EmbeddedName {
		fmt.Fprintln(cmd.ErrOrStderr(), "The suite is no longer where it was, so the expectations stored in the run are used. --fixtures names another.")
	} else if suite, err = fixtures.LoadSuite(cmp.Or(o.suite, source), "", harnesses.Files()); err != nil {
		return err
	} else {
		for _, fixture := range suite.Fixtures {
			view.private = append(view.private, fixture.Expected.PrivateText.Values...)
		}
	}
	view.result, err = runner.Regrade(view.run, suite)
	return err
}

// runView joins a result to the run that holds its evidence.
type runView struct {
	run    *store.Run
	result *schemas.Result
	redact bool
	// private starts with any values that the stored fixtures do not know.
	private []string
	inputs  map[string]store.Input
}

// show prints the result, and returns its verdict as an exit status.
func (v *runView) show(stdout io.Writer, format string) error {
	return cmp.Or(v.render(stdout, format), map[schemas.Verdict]error{schemas.Reject: failed, schemas.Hold: held}[v.result.Verdict])
}

func (v *runView) render(w io.Writer, format string) error {
	switch format {
	case "text":
		report.Text(w, v.result, v.run.Dir)
		return nil
	case "json":
		return writeDocument(w, v.result)
	}
	if err := v.readInputs(); err != nil {
		return err
	}
	if format == "html" && !v.redact {
		return report.HTML(w, v.result, v.evidence)
	}
	shared, err := report.Share(v.result, v.private)
	if err != nil {
		return err
	}
	return map[string]func(io.Writer) error{"markdown": shared.Markdown, "junit": shared.JUnit, "html": shared.HTML}[format](w)
}

// readInputs reads the stored fixtures, once. Without them nothing could be shared, since they say what is private.
func (v *runView) readInputs() error {
	if v.inputs != nil {
		return nil
	}
	inputs := map[string]store.Input{}
	for _, planned := range v.run.Manifest.Fixtures {
		input, err := v.run.Input(planned.ID)
		if err != nil {
			return fmt.Errorf("the run's copy of a fixture is damaged: %w; restore it, or use `migrate report --format text`", err)
		}
		inputs[planned.ID], v.private = input, append(v.private, input.Fixture.Expected.PrivateText.Values...)
	}
	v.inputs = inputs
	return nil
}

func (v *runView) evidence(trial *schemas.Trial) (report.Evidence, error) {
	before := v.inputs[trial.Fixture].Before
	stored, err := v.run.Evidence(trial, before)
	return report.Evidence{Trace: stored.Trace, Transcript: stored.Transcript, Before: before, After: stored.After}, err
}
