package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/evaluator"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

type evalOptions struct {
	fixture, observed, after, report, suite, context, format string
}

func newEvalCommand() *cobra.Command {
	var o evalOptions
	cmd := &cobra.Command{
		Use:   "eval --fixture NAME|DIR --observed FILE --after DIR",
		Short: "Grade one trace and its resulting vault against a fixture",
		Long: `Grade one trace and its resulting vault against a fixture.

Exit status: 0 pass, 1 fail, 2 could not run.`,
		Example: "  migrate eval --fixture complete-wiki-ingest --observed trace.json --after vault/",
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := errors.Join(require(cmd, "fixture", "observed", "after"), oneOf("format", o.format, "auto", "text", "json")); err != nil {
				return err
			}
			return o.run(cmd.OutOrStdout())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.fixture, "fixture", "", "the fixture's folder or `name`")
	flags.StringVar(&o.observed, "observed", "", "the trace, a JSON `file`")
	flags.StringVar(&o.after, "after", "", "the vault as the agent left it, a `folder`")
	flags.StringVar(&o.report, "report", "", "also write the five-field report to this `file`")
	flags.StringVar(&o.suite, "fixtures", "", "a suite `folder` in which to look the name up")
	flags.StringVar(&o.context, "context", "", "the context `folder` that was laid under the fixture, if any")
	flags.StringVar(&o.format, "format", "auto", "text or json; auto is text on a terminal")
	return cmd
}

func (o *evalOptions) run(stdout io.Writer) error {
	debug.SetGCPercent(200) // A small eval then ends before the first collection.
	evidence := evaluator.Evidence{Trace: &schemas.Trace{}}
	var reading errgroup.Group
	reading.Go(func() (err error) {
		if err := schemas.ReadFile(o.observed, evidence.Trace); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s: no such file; --observed names the trace", o.observed)
		} else if err != nil {
			return err
		}
		evidence.After, evidence.Roots, err = readVault(o.after, "--after")
		return err
	})
	fixture, err := fixtures.Find(o.fixture, o.suite)
	if err := cmp.Or(err, reading.Wait()); err != nil {
		return err
	}
	if err := checkTyping(fixture); err != nil {
		return err
	}
	if evidence.Before, err = fixture.BeforeOf(evidence.After, o.context, harnesses.Files()); err != nil {
		return err
	}
	// A trace that a gate stored has its transcript beside it.
	if evidence.Trace.Capture != nil {
		transcript := filepath.Join(filepath.Dir(o.observed), schemas.TranscriptFile)
		if _, err := os.Stat(transcript); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s: no such file; keep it beside the trace that was captured with it", transcript)
		}
		evidence.Transcript = schemas.Transcript(transcript)
	}
	grade, err := evaluator.Evaluate(&fixture.Fixture, evidence)
	if err != nil {
		return err
	}

	summary := grade.Report(fixture.ID, evidence.Trace)
	encoded, err := schemas.Encode(summary)
	if err == nil && o.report != "" {
		err = errors.Join(os.MkdirAll(filepath.Dir(o.report), 0o755), os.WriteFile(o.report, encoded, 0o644))
	}
	if err != nil {
		return err
	}
	if o.format == "json" || o.format == "auto" && !doc.IsTerminal(stdout) {
		_, err = stdout.Write(encoded)
	} else {
		showGrade(doc.NewTerminal(stdout), fixture, grade, summary)
	}
	if err == nil && !summary.Passed {
		return failed
	}
	return err
}

// checkTyping refuses a plainly mistyped boundary, and names its file.
func checkTyping(all ...*fixtures.Fixture) error {
	for _, fixture := range all {
		if err := glob.CheckTyping(fixture.Expected); err != nil {
			return fmt.Errorf("%s: %w", filepath.Join(fixture.Source, "fixture.json"), err)
		}
	}
	return nil
}

func showGrade(t *doc.Terminal, fixture *fixtures.Fixture, grade *evaluator.Grade, summary *schemas.Report) {
	t.Line(doc.Faint, "fixture: "+fixture.Source)
	report.Findings(t, grade.Failures, grade.Suspicions)
	if summary.Passed {
		t.Line(doc.Good, fmt.Sprintf("PASS %s: all %d checks", fixture.ID, len(grade.Checks)))
	} else {
		t.Line(doc.Bad, fmt.Sprintf("FAIL %s: %d found, %d across a hard boundary", fixture.ID, len(summary.Failures), len(grade.Violations())))
	}
}

// readVault lists a folder that a flag names, and gives the absolute paths by which it is known.
func readVault(dir, flag string) (files tree.Tree, roots []string, err error) {
	if info, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil, nil, fmt.Errorf("%s: no such folder; check %s", dir, flag)
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, nil, err
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return nil, nil, err
	}
	files, err = tree.Read(tree.Dir(dir))
	return files, slices.Compact([]string{absolute, resolved}), err
}
