package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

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
	validations adapter.Options
	format      doc.Format
	out         string
}

func (o *auditOptions) register(flags *pflag.FlagSet) {
	o.suiteOptions.register(flags)
	flags.DurationVar(&o.validations.Timeout, "timeout", time.Minute, "the time limit of each validation")
	flags.StringSliceVar(&o.validations.Variables, "env", nil, "also pass on the environment variable of this `name`")
}

// auditAction is what a command does with its suite. The context ends if the user interrupts it.
type auditAction func(context.Context, *cobra.Command, *adapter.Workspace, *fixtures.Suite) error

// withWorkspace loads the suite, and keeps a workspace for the length of a command.
func (o *auditOptions) withWorkspace(cmd *cobra.Command, args []string, action auditAction) error {
	if o.validations.Timeout <= 0 {
		return errors.New("--timeout must be more than zero, such as 1m")
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	suite, err := o.load(args...)
	if err != nil {
		return err
	}
	workspace, err := adapter.NewWorkspace(o.validations, harnesses.Infos())
	if err != nil {
		return err
	}
	defer workspace.Close()
	return action(ctx, cmd, workspace, suite)
}

func newFixturesCheckCommand() *cobra.Command {
	var o auditOptions
	cmd := &cobra.Command{
		Use:   "check [DIR]",
		Short: "Test the tests, with no model",
		Long: `Test the tests, with no model. The reference must pass, doing nothing must
fail, and each expectation must notice the reference broken in just that way.
The suite's validations are run, on scratch copies.

Exit status: 0 clean, 1 problems, 2 could not run.`,
		Example: "  migrate fixtures check fixtures --context context",
		Args:    arguments(0, 1),
		RunE:    func(cmd *cobra.Command, args []string) error { return o.withWorkspace(cmd, args, o.check) },
	}
	o.register(cmd.Flags())
	addFormatFlag(cmd.Flags(), &o.format, doc.Text, doc.JSON)
	return cmd
}

func (o *auditOptions) check(
	ctx context.Context, cmd *cobra.Command, workspace *adapter.Workspace, suite *fixtures.Suite,
) error {
	found, err := audit.Check(ctx, workspace, suite)
	if err != nil {
		return err
	}
	show := func(w io.Writer) {
		found.Show(doc.NewTerminal(w))
		if suite.Name == fixtures.EmbeddedName {
			messages := doc.NewTerminal(cmd.ErrOrStderr())
			messages.Line(doc.Unsure, "That was the embedded sample suite. Name a folder to check your own.")
		}
	}
	renderers := doc.Renderers{Text: doc.Infallible(show), JSON: doc.PlainJSON(found)}
	if err := renderers.Write(cmd.OutOrStdout(), o.format); err != nil {
		return err
	}
	if !found.Clean {
		return failed
	}
	return nil
}

func newFixturesUpgradeCommand() *cobra.Command {
	var o auditOptions
	cmd := &cobra.Command{
		Use:     "upgrade DIR --context DIR --out DIR",
		Short:   "Copy old-format fixtures with repairs, and list what needs a person",
		Example: "  migrate fixtures upgrade tests/fixtures/behavioural --context context --out upgraded",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := require(cmd, "out"); err != nil {
				return err
			}
			return o.withWorkspace(cmd, args, o.upgrade)
		},
	}
	o.register(cmd.Flags())
	cmd.Flags().StringVar(&o.out, "out", "", "a new `folder` for the copies")
	return cmd
}

func (o *auditOptions) upgrade(
	ctx context.Context, cmd *cobra.Command, workspace *adapter.Workspace, suite *fixtures.Suite,
) error {
	repairs, err := author.Upgrade(ctx, workspace, suite, o.out)
	if err != nil {
		return err
	}
	copies, err := fixtures.LoadSuite(
		fixtures.Sources{Suite: o.out, Context: suite.ContextName, Policy: suite.PolicyName}, harnesses.Files())
	if err != nil {
		return err
	}
	out := doc.NewTerminal(cmd.OutOrStdout())
	for _, repair := range repairs {
		out.Wrap(doc.Good, "repaired ", repair)
	}
	out.Wrap(doc.Strong, "",
		fmt.Sprintf("Copied to %s, with repairs: %d. Any problem below needs a person.", o.out, len(repairs)))
	out.Blank()
	found, err := audit.Check(ctx, workspace, copies)
	if err != nil {
		return err
	}
	found.Show(out)
	return nil
}
