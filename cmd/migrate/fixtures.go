package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/doc"
)

func newFixturesCommand() *cobra.Command {
	return group("fixtures", "List, draft, check and repair fixtures",
		newFixturesListCommand(),
		newFixturesNewCommand(),
		newFixturesExportCommand(),
		newFixturesCheckCommand(),
		newFixturesUpgradeCommand(),
		newFixturesPrepareCommand())
}

// suiteOptions name a suite and its context.
type suiteOptions struct{ suite, context string }

func (o *suiteOptions) register(flags *pflag.FlagSet) { registerSuite(flags, &o.suite, &o.context) }

func registerSuite(flags *pflag.FlagSet, suite, context *string) {
	flags.StringVar(suite, "fixtures", "", "the suite's `folder` (default: the embedded suite)")
	flags.StringVar(context, "context", "", "a `folder` with the contract, tools and guards to lay under every fixture")
}

// load prefers a folder that was given as an argument to the one that the flag names.
func (o *suiteOptions) load(args ...string) (*fixtures.Suite, error) {
	dir := o.suite
	if len(args) > 0 && args[0] != "" {
		dir = args[0]
	}
	return fixtures.LoadSuite(dir, o.context, harnesses.Files())
}

func newFixturesListCommand() *cobra.Command {
	var o suiteOptions
	cmd := &cobra.Command{
		Use:     "list [DIR]",
		Short:   "List a suite's fixtures",
		Example: "  migrate fixtures list tests/fixtures/behavioural",
		Args:    arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			suite, err := o.load(args...)
			if err != nil {
				return err
			}
			showSuite(doc.NewTerminal(cmd.OutOrStdout()), suite)
			return nil
		},
	}
	o.register(cmd.Flags())
	return cmd
}

func showSuite(out *doc.Terminal, suite *fixtures.Suite) {
	out.Line(doc.Faint, "suite: "+suite.Name)
	for _, fixture := range suite.Fixtures {
		heading := fixture.ID
		if fixture.IsCritical() {
			heading += " (critical)"
		}
		out.Line(doc.Strong, heading)
		out.Wrap(doc.Plain, "    ", fixture.Title)
	}
}
