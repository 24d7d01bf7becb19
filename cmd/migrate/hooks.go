package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/hooks/hooksuite"
)

type hooksOptions struct {
	hooks  []string
	format string
	jobs   int
	quiet  bool
}

func newHooksCommand() *cobra.Command {
	var o hooksOptions
	cmd := &cobra.Command{
		Use:   "hooks [ROOT]",
		Short: "Run agent hooks against their fixtures",
		Long: `Run ROOT/hooks/NAME.sh on each payload in ROOT/tests/stress/NAME.
Those in positive/ must be blocked, and those in negative/ and edge/ let through.
Every verdict is written to tests/stress/STRESS-REPORT.md.

Exit status: 0 all passed, 1 some failed, 2 could not run.`,
		Example: "  migrate hooks examples/hooks --hook guard --quiet",
		Args:    arguments(0, 1),
		RunE:    func(cmd *cobra.Command, args []string) error { return o.run(cmd, append(args, ".")[0]) },
	}
	cmd.Flags().StringArrayVar(&o.hooks, "hook", nil, "run only the hook with this `name`; may be repeated")
	cmd.Flags().BoolVar(&o.quiet, "quiet", false, "print only the failures and the summary")
	cmd.Flags().StringVar(&o.format, "format", "text", "text, json, markdown or junit")
	cmd.Flags().IntVar(&o.jobs, "jobs", runtime.GOMAXPROCS(0), "how many fixtures to run at a time")
	cmd.AddCommand(newHooksGenerateCommand())
	return cmd
}

func (o hooksOptions) run(cmd *cobra.Command, root string) error {
	if err := oneOf("format", o.format, "text", "json", "markdown", "junit"); err != nil {
		return err
	} else if o.jobs < 1 {
		return errors.New("--jobs must be at least 1")
	}
	suite, err := hooksuite.Load(root, o.hooks)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	result, err := suite.Run(ctx, o.jobs)
	if err != nil {
		return err
	}
	for _, warning := range result.Warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", doc.SafeLine(warning))
	}
	document := hooksuite.Document(result)
	switch out := cmd.OutOrStdout(); o.format {
	case "text":
		hooksuite.Text(out, result, o.quiet)
	case "junit":
		err = hooksuite.JUnit(out, result)
	default:
		err = render(out, o.format, result, document)
	}
	var page bytes.Buffer
	err = cmp.Or(err, document.Markdown(&page), os.WriteFile(filepath.Join(root, hooksuite.Folder, hooksuite.ReportFile), page.Bytes(), 0o644))
	if err == nil && result.Failed > 0 {
		return failed
	}
	return err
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
			verb := "differs from the source: "
			if err == nil && !check {
				verb, err = "updated: ", drift.Mend()
			}
			if err != nil {
				return err
			}
			out := doc.NewTerminal(cmd.OutOrStdout())
			for _, name := range drift.Changed {
				out.Line(doc.Plain, verb+name)
			}
			for _, name := range drift.Strays {
				out.Line(doc.Unsure, "not in the source, so add it there or delete it: "+name)
			}
			if len(drift.Changed)+len(drift.Strays) == 0 {
				out.Line(doc.Good, "The fixtures match their source.")
			} else if check {
				return failed
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&check, "check", false, "write nothing, and exit 1 if the files differ from the source")
	return cmd
}
