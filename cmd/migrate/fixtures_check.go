package main

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/audit"
	"github.com/vaultgate/migrate/internal/doc"
)

// auditOptions are the flags of the commands that run a suite's validations.
type auditOptions struct {
	suiteOptions
	validations adapter.Options
	format      doc.Format
	out         string
	// author also says what the validations may reach, with or without a model.
	author authorFlags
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
	workspace, err := o.openWorkspace()
	if err != nil {
		return err
	}
	defer workspace.Close()
	return action(ctx, cmd, workspace, suite)
}

// openWorkspace confines the validations as a gate would, where that can be done. A model may have written them.
func (o *auditOptions) openWorkspace() (*adapter.Workspace, error) {
	spec := o.author.spec
	spec.Timeout = o.validations.Timeout
	spec.Variables = o.validations.Variables
	spec.Command = "" // That is the author's.
	return spec.NewWorkspace(nil)
}

func newFixturesCheckCommand() *cobra.Command {
	var o auditOptions
	cmd := &cobra.Command{
		Use:   "check [DIR]",
		Short: "Check that each fixture can be passed, and can be failed",
		Long: `Test the tests, with no model. The reference must pass, doing nothing must
fail, and each expectation must notice the reference broken in just that way.
The suite's validations are run on scratch copies, in the sandbox if there is one.

Exit status: 0 clean, 1 problems, 2 could not run.`,
		Example: "  migrate fixtures check fixtures --context context",
		Args:    arguments(0, 1),
		RunE:    func(cmd *cobra.Command, args []string) error { return o.withWorkspace(cmd, args, o.check) },
	}
	o.register(cmd.Flags())
	registerReach(cmd.Flags(), &o.author.spec)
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
			messages.Line(doc.Unsure, "That was the built-in sample suite. Name a folder to check your own.")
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
