package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/audit/author"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/vault/shell"
)

func newFixturesCommand() *cobra.Command {
	return group("fixtures", "List, draft, check and repair fixtures",
		newFixturesListCommand(), newFixturesNewCommand(), newFixturesExportCommand(),
		newFixturesCheckCommand(), newFixturesUpgradeCommand(), newFixturesPrepareCommand())
}

const contextUsage = "a `folder` with the contract, tools and guards to lay under every fixture"

// suiteOptions name a suite and its context.
type suiteOptions struct{ suite, context string }

func (o *suiteOptions) register(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&o.suite, "fixtures", "", "the suite's `folder` (default: the embedded suite)")
	cmd.Flags().StringVar(&o.context, "context", "", contextUsage)
	return cmd
}

// load prefers a folder among the arguments to the flag.
func (o *suiteOptions) load(dirs ...string) (*fixtures.Suite, error) {
	return fixtures.LoadSuite(cmp.Or(cmp.Or(dirs...), o.suite), o.context, harnesses.Files())
}

func newFixturesListCommand() *cobra.Command {
	var o suiteOptions
	return o.register(&cobra.Command{
		Use: "list [DIR]", Short: "List a suite's fixtures", Args: arguments(0, 1),
		Example: "  migrate fixtures list tests/fixtures/behavioural",
		RunE: func(cmd *cobra.Command, args []string) error {
			suite, err := o.load(args...)
			if err != nil {
				return err
			}
			t := doc.NewTerminal(cmd.OutOrStdout())
			t.Line(doc.Faint, "suite: "+suite.Name)
			for _, fixture := range suite.Fixtures {
				t.Line(doc.Strong, fixture.ID+map[bool]string{true: " (critical)"}[fixture.IsCritical()])
				t.Wrap(doc.Plain, "    ", fixture.Title)
			}
			return nil
		},
	})
}

func newFixturesNewCommand() *cobra.Command {
	var draft author.Draft
	var suite string
	cmd := &cobra.Command{
		Use: "new ID --from DIR [--after DIR]", Short: "Draft a fixture from a folder, or from a before and an after",
		Example: "  migrate fixtures new ingest --from before/ --after after/", Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			draft.ID = args[0]
			err := require(cmd, "from")
			if err == nil {
				draft.Before, _, err = readVault(draft.From, "--from")
			}
			if err == nil && draft.After != "" {
				draft.Result, _, err = readVault(draft.After, "--after")
			}
			if err != nil {
				return err
			}
			left, err := draft.Write(suite)
			if err != nil {
				return err
			}
			t := doc.NewTerminal(cmd.OutOrStdout())
			for _, name := range left {
				t.Wrap(doc.Unsure, "Left out ", name+": may hold a secret.")
			}
			t.Line(doc.Plain, "Drafted "+filepath.Join(suite, draft.ID, "fixture.json")+".")
			t.Wrap(doc.Plain, "Left for you: ", `each TODO, the outcome if it is not "completed", the validations and the boundaries. Every agent under test will see all of initial/.`)
			showNextCheck(t, suite, draft.Context)
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&draft.From, "from", "", "the vault that the agent starts from, a `folder`")
	flags.StringVar(&draft.After, "after", "", "the same vault with the task well done, a `folder`")
	flags.StringVar(&draft.Title, "title", "", "the `text` that says what the fixture proves")
	flags.StringVar(&draft.Prompt, "prompt", "", "the `text` that the agent is given")
	flags.StringVar(&draft.Context, "context", "", "leave out the files that this context `folder` supplies")
	flags.StringVar(&suite, "fixtures", author.SuiteFolder, "the suite's `folder`, in which the draft is made")
	return cmd
}

func newFixturesExportCommand() *cobra.Command {
	return &cobra.Command{
		Use: "export DIR", Short: "Write the embedded suite and its context out to edit", Args: arguments(1, 1),
		Example: "  migrate fixtures export sample",
		RunE: func(cmd *cobra.Command, args []string) error {
			err := author.Export(args[0])
			if err == nil {
				showNextCheck(doc.NewTerminal(cmd.OutOrStdout()), filepath.Join(args[0], author.SuiteFolder), filepath.Join(args[0], author.ContextFolder))
			}
			return err
		},
	}
}

func newFixturesPrepareCommand() *cobra.Command {
	var o suiteOptions
	var harness string
	cmd := o.register(&cobra.Command{
		Use: "prepare ID DIR", Short: "Lay a fixture out to run by hand, and print its prompt",
		Example: "  migrate fixtures prepare complete-wiki-ingest try/ --harness claude", Args: arguments(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			contract := ""
			for _, cli := range harnesses.CLIs() {
				if cli.Info().Name == harness {
					contract = cli.Info().Contract
				}
			}
			suite, err := o.load()
			if harness != "" {
				err = errors.Join(err, oneOf("harness", harness, harnesses.Names()...))
			}
			if err != nil {
				return err
			}
			selected, err := suite.Select(args[:1])
			if err != nil {
				return err
			}
			bin, err := author.Prepare(suite, selected[0], contract, args[1])
			if err != nil {
				return err
			}
			if bin != "" {
				t := doc.NewTerminal(cmd.ErrOrStderr())
				t.Line(doc.Plain, "The vault's tools need one more folder on the agent's PATH:")
				t.Line(doc.Strong, "  export PATH="+shell.Quote(bin)+`:"$PATH"`)
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), doc.Safe(strings.TrimRight(selected[0].Prompt, "\n")))
			return err
		},
	})
	cmd.Flags().StringVar(&harness, "harness", "", "also put the contract where the agent CLI of this `name` reads it")
	return cmd
}
