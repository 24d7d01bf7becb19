package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/audit"
	"github.com/vaultgate/migrate/internal/audit/author"
	"github.com/vaultgate/migrate/internal/doc"
)

// auditOptions are the flags of the commands that run a suite's validations.
type auditOptions struct {
	suiteOptions
	adapter.Options
}

func (o *auditOptions) register(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().DurationVar(&o.Timeout, "timeout", time.Minute, "the time limit of each validation")
	cmd.Flags().StringSliceVar(&o.Variables, "env", nil, "also pass on the environment variable of this `name`")
	return o.suiteOptions.register(cmd)
}

// run loads the suite, and gives work a workspace for as long as it takes or until it is interrupted.
func (o *auditOptions) run(cmd *cobra.Command, args []string, work func(context.Context, *adapter.Workspace, *fixtures.Suite) error) error {
	if o.Timeout <= 0 {
		return errors.New("--timeout must be more than zero, such as 1m")
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	suite, err := o.load(args...)
	if err != nil {
		return err
	}
	workspace, err := adapter.NewWorkspace(o.Options, harnesses.Infos())
	if err != nil {
		return err
	}
	defer workspace.Close()
	return work(ctx, workspace, suite)
}

func newFixturesCheckCommand() *cobra.Command {
	var o auditOptions
	var format string
	cmd := o.register(&cobra.Command{
		Use: "check [DIR]", Short: "Test the tests, with no model", Args: arguments(0, 1),
		Example: "  migrate fixtures check fixtures --context context",
		Long: `Test the tests, with no model. The reference must pass, doing nothing must
fail, and each expectation must notice the reference broken in just that way.
The suite's validations are run, on scratch copies.

Exit status: 0 clean, 1 problems, 2 could not run.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := oneOf("format", format, "text", "json"); err != nil {
				return err
			}
			return o.run(cmd, args, func(ctx context.Context, workspace *adapter.Workspace, suite *fixtures.Suite) error {
				found, err := audit.Check(ctx, workspace, suite)
				if err != nil {
					return err
				}
				if format == "text" {
					found.Show(doc.NewTerminal(cmd.OutOrStdout()))
					if suite.Name == fixtures.EmbeddedName {
						doc.NewTerminal(cmd.ErrOrStderr()).Line(doc.Unsure, "That was the embedded sample suite. Name a folder to check your own.")
					}
				} else {
					err = writeJSON(cmd.OutOrStdout(), found)
				}
				if err == nil && !found.Clean {
					return failed
				}
				return err
			})
		},
	})
	cmd.Flags().StringVar(&format, "format", "text", "text or json")
	return cmd
}

func newFixturesUpgradeCommand() *cobra.Command {
	var o auditOptions
	var out string
	cmd := o.register(&cobra.Command{
		Use: "upgrade DIR --context DIR --out DIR", Short: "Copy old-format fixtures with repairs, and list what needs a person",
		Example: "  migrate fixtures upgrade tests/fixtures/behavioural --context context --out upgraded", Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := require(cmd, "out"); err != nil {
				return err
			}
			return o.run(cmd, args, func(ctx context.Context, workspace *adapter.Workspace, suite *fixtures.Suite) error {
				repairs, err := author.Upgrade(ctx, workspace, suite, out)
				if err == nil {
					suite, err = fixtures.LoadSuite(out, suite.ContextName, harnesses.Files())
				}
				if err != nil {
					return err
				}
				t := doc.NewTerminal(cmd.OutOrStdout())
				for _, repair := range repairs {
					t.Wrap(doc.Good, "repaired ", repair)
				}
				t.Wrap(doc.Strong, "", fmt.Sprintf("Copied to %s, with repairs: %d. Any problem below needs a person.", out, len(repairs)))
				t.Blank()
				found, err := audit.Check(ctx, workspace, suite)
				if err == nil {
					found.Show(t)
				}
				return err
			})
		},
	})
	cmd.Flags().StringVar(&out, "out", "", "a new `folder` for the copies")
	return cmd
}
