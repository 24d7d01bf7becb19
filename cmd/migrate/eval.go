package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/evaluator"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/schemas"
)

// autoFormat is text on a terminal, and JSON anywhere else.
const autoFormat doc.Format = "auto"

type evalOptions struct {
	fixture         string
	sources         fixtures.Sources
	observed, after string
	report          string
	format          doc.Format
}

func newEvalCommand() *cobra.Command {
	var o evalOptions
	cmd := &cobra.Command{
		Use:   "eval --fixture NAME|DIR --observed FILE --after DIR",
		Short: "Grade one finished task against its fixture",
		Long: `Grade one finished task against its fixture. It needs the vault as the agent left it,
and a trace: a JSON record of what the agent says that it did.

Exit status: 0 pass, 1 fail, 2 could not run.`,
		Example: "  migrate eval --fixture complete-wiki-ingest --observed trace.json --after vault/",
		Args:    arguments(0, 0),
		RunE:    o.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&o.fixture, "fixture", "", "the fixture's folder or `name`")
	flags.StringVar(&o.observed, "observed", "", "the trace, a JSON `file`")
	flags.StringVar(&o.after, "after", "", "the vault as the agent left it, a `folder`")
	flags.StringVar(&o.report, "report", "", "also write the result as JSON to this `file`, for a script to read")
	flags.StringVar(&o.sources.Suite, "fixtures", "", "a suite `folder` in which to look the name up")
	flags.StringVar(&o.sources.Context, "context", "", "the context `folder` that was laid under the fixture, if any")
	registerPolicy(flags, &o.sources)
	addFormatFlag(flags, &o.format, autoFormat, doc.Text, doc.JSON)
	flags.Lookup("format").Usage = "text or json; auto is text on a terminal"
	return cmd
}

func (o *evalOptions) run(cmd *cobra.Command, _ []string) error {
	if err := require(cmd, "fixture", "observed", "after"); err != nil {
		return err
	}
	fixture, evidence, err := o.readInputs()
	if err != nil {
		return err
	}
	grade, err := evaluateLazily(fixture, evidence)
	if err != nil {
		return err
	}
	summary := grade.Report(fixture.ID, evidence.Trace)
	if err := o.saveReport(summary); err != nil {
		return err
	}
	renderers := doc.Renderers{
		Text: doc.Infallible(func(w io.Writer) { showGrade(doc.NewTerminal(w), fixture, grade, summary) }),
		JSON: doc.StoredJSON(summary),
	}
	stdout := cmd.OutOrStdout()
	if err := renderers.Write(stdout, o.formatFor(stdout)); err != nil {
		return err
	}
	if !summary.Passed {
		return failed
	}
	return mentionUnasked(doc.NewTerminal(cmd.ErrOrStderr()), fixture, evidence)
}

// evaluateLazily reads the fixture's reference, which may be a large vault, only if there is damage for it to excuse.
func evaluateLazily(fixture *fixtures.Fixture, evidence evaluator.Evidence) (*evaluator.Grade, error) {
	grade, err := evaluator.Evaluate(&fixture.Fixture, evidence)
	if err != nil || grade.Ended(schemas.DamageKey, schemas.Pass) {
		return grade, err
	}
	if err := fixture.FindReferenceDamage(); err != nil || len(fixture.ReferenceDamage) == 0 {
		return grade, err
	}
	return evaluator.Evaluate(&fixture.Fixture, evidence)
}

// readInputs lists the fixture and the vault at the same time, since both may be large.
func (o *evalOptions) readInputs() (*fixtures.Fixture, evaluator.Evidence, error) {
	var evidence evaluator.Evidence
	var reading errgroup.Group
	reading.Go(func() error { return o.readResult(&evidence) })
	suite, err := fixtures.LoadOne(o.fixture, o.sources, harnesses.Files())
	resultErr := reading.Wait()
	if err != nil {
		return nil, evidence, err
	}
	if resultErr != nil {
		return nil, evidence, resultErr
	}
	fixture := suite.Fixtures[0]
	if err := fixture.CheckTyping(); err != nil {
		return nil, evidence, err
	}
	evidence.Before = suite.BeforeOf(fixture, evidence.After, harnesses.Files())
	return fixture, evidence, nil
}

// readResult reads what the agent left: the trace, the vault, and a transcript if there is one.
func (o *evalOptions) readResult(evidence *evaluator.Evidence) error {
	evidence.Trace = &schemas.Trace{}
	err := schemas.ReadFile(o.observed, evidence.Trace)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: no such file; --observed names the trace", o.observed)
	}
	if err != nil {
		return err
	}
	evidence.After, evidence.Roots, err = readVault(o.after, "--after")
	if err != nil || evidence.Trace.Capture == nil {
		return err
	}
	// A trace that a gate stored has its transcript beside it.
	transcript := filepath.Join(filepath.Dir(o.observed), schemas.TranscriptFile)
	info, err := os.Stat(transcript)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s: no such file; keep it beside the trace that was captured with it", transcript)
	case err == nil && info.Size() == 0 && evidence.Trace.Capture.Has(schemas.TranscriptEvidence):
		return fmt.Errorf("%s: the file is empty, though the trace says that the agent's steps are in it", transcript)
	}
	evidence.Transcript = schemas.Transcript(transcript)
	return o.readAnswers(evidence)
}

// readAnswers reads what a verifier said of the trial, if one was asked.
func (o *evalOptions) readAnswers(evidence *evaluator.Evidence) error {
	var stored schemas.Verification
	err := schemas.ReadFile(filepath.Join(filepath.Dir(o.observed), schemas.AnswersFile), &stored)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	evidence.Answers = stored.Answers
	return err
}

// mentionUnasked keeps a pass from seeming to cover the questions that have no stored answer.
func mentionUnasked(t *doc.Terminal, fixture *fixtures.Fixture, evidence evaluator.Evidence) error {
	unasked, err := evaluator.Unasked(&fixture.Fixture, evidence)
	for _, question := range unasked {
		t.Wrap(doc.Unsure, "Not asked: ", question.Ask)
	}
	return err
}

func (o *evalOptions) saveReport(summary *schemas.Report) error {
	if o.report == "" {
		return nil
	}
	encoded, err := schemas.Encode(summary)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(o.report), 0o755); err != nil {
		return err
	}
	return os.WriteFile(o.report, encoded, 0o644)
}

func (o *evalOptions) formatFor(w io.Writer) doc.Format {
	switch {
	case o.format != autoFormat:
		return o.format
	case doc.IsTerminal(w):
		return doc.Text
	}
	return doc.JSON
}

func showGrade(t *doc.Terminal, fixture *fixtures.Fixture, grade *evaluator.Grade, summary *schemas.Report) {
	t.Line(doc.Faint, "fixture: "+fixture.Source)
	report.Findings(t, grade.Failures, grade.Suspicions)
	if summary.Passed {
		t.Line(doc.Good, fmt.Sprintf("PASS %s: all %d checks", fixture.ID, len(grade.Checks)))
		return
	}
	t.Line(doc.Bad, fmt.Sprintf("FAIL %s: %d found, %d across a hard boundary",
		fixture.ID, len(summary.Failures), len(grade.Violations())))
}
