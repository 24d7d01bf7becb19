package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/doc"
)

func newFixturesCommand() *cobra.Command {
	return group("fixtures", "List, write, check and repair test tasks",
		newFixturesGenerateCommand(),
		newFixturesListCommand(),
		newFixturesNewCommand(),
		newFixturesExportCommand(),
		newFixturesCheckCommand(),
		newFixturesUpgradeCommand(),
		newFixturesPrepareCommand())
}

// suiteOptions name a suite, its context and its policy.
type suiteOptions struct{ sources fixtures.Sources }

func (o *suiteOptions) register(flags *pflag.FlagSet) { registerSuite(flags, &o.sources) }

func registerSuite(flags *pflag.FlagSet, sources *fixtures.Sources) {
	flags.StringVar(&sources.Suite, "fixtures", "", "the suite's `folder` (default: the built-in suite)")
	flags.StringVar(&sources.Context, "context", "",
		"the `folder` of your instructions, tools and guards, which every fixture gets")
	registerPolicy(flags, sources)
}

func registerPolicy(flags *pflag.FlagSet, sources *fixtures.Sources) {
	flags.StringVar(&sources.Policy, "policy", "",
		"a `file` of rules to add to every fixture, embedded or none (default: the context's "+fixtures.PolicyFile+")")
}

// load prefers a folder that was given as an argument to the one that the flag names.
// It keeps the fixtures that are set aside, since these commands are how one is mended.
func (o *suiteOptions) load(args ...string) (*fixtures.Suite, error) {
	sources := o.sources
	if len(args) > 0 && args[0] != "" {
		sources.Suite = args[0]
	}
	return fixtures.LoadWhole(sources, harnesses.Files())
}

func newFixturesListCommand() *cobra.Command {
	var o suiteOptions
	cmd := &cobra.Command{
		Use:     "list [DIR]",
		Short:   "List a suite's fixtures",
		Example: "  migrate fixtures list fixtures",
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
		if fixture.Author != "" {
			out.Wrap(doc.Faint, "    ", "model-written, by "+fixture.Author)
		}
		if fixture.SetAside != "" {
			out.Wrap(doc.Unsure, "    ", "set aside: "+fixture.SetAside)
		}
	}
}
