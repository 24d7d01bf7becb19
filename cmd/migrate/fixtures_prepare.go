package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/internal/audit/author"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/vault/shell"
)

type prepareOptions struct {
	suiteOptions
	harness string
}

func newFixturesPrepareCommand() *cobra.Command {
	var o prepareOptions
	cmd := &cobra.Command{
		Use:     "prepare ID DIR",
		Short:   "Lay a fixture out to run by hand, and print its prompt",
		Example: "  migrate fixtures prepare complete-wiki-ingest try/ --harness claude",
		Args:    arguments(2, 2),
		RunE:    func(cmd *cobra.Command, args []string) error { return o.run(cmd, args[0], args[1]) },
	}
	flags := cmd.Flags()
	o.register(flags)
	flags.StringVar(&o.harness, "harness", "", "also put the contract where the agent CLI of this `name` reads it")
	restrict(flags, "harness", harnesses.Names()...)
	return cmd
}

func (o *prepareOptions) run(cmd *cobra.Command, id, dir string) error {
	suite, err := o.load()
	if err != nil {
		return err
	}
	selected, err := suite.Select([]string{id})
	if err != nil {
		return err
	}
	fixture := selected[0]
	toolsDir, err := author.Prepare(suite, fixture, harnesses.Info(o.harness).Contract, dir)
	if err != nil {
		return err
	}
	if toolsDir != "" {
		messages := doc.NewTerminal(cmd.ErrOrStderr())
		messages.Line(doc.Plain, "The vault's tools need one more folder on the agent's PATH:")
		messages.Line(doc.Strong, "  export PATH="+shell.Quote(toolsDir)+`:"$PATH"`)
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), doc.Safe(strings.TrimRight(fixture.Prompt, "\n")))
	return err
}
