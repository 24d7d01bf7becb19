package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/internal/audit/author"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/vault/shell"
)

func newInitCommand() *cobra.Command {
	var setup author.Setup
	cmd := &cobra.Command{
		Use:   "init [--vault DIR]",
		Short: "Start a suite, a context and " + defaultConfig + " in this folder",
		Long: `Start a suite, a context and ` + defaultConfig + ` in this folder. Nothing is overwritten.

With --vault, the context is that vault's contract, tools, templates, skills
and guards, and none of its notes.`,
		Example: "  migrate init --vault ~/notes",
		Args:    arguments(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return runInit(cmd, setup) },
	}
	cmd.Flags().StringVar(&setup.Vault, "vault", "", "take the context from the vault in this `folder`")
	cmd.Flags().StringVar(&setup.Context, "out", "", "the context's `folder` (default ./"+author.ContextFolder+")")
	cmd.Flags().StringVar(&setup.Suite, "fixtures", author.SuiteFolder, "the suite's `folder`")
	return cmd
}

func runInit(cmd *cobra.Command, setup author.Setup) error {
	if cmd.Flags().Changed("vault") {
		files, _, err := readVault(setup.Vault, "--vault")
		if err != nil {
			return err
		}
		setup.Files = files
	}
	setup.Config = cmp.Or(cmd.Flag("config").Value.String(), defaultConfig)
	t := doc.NewTerminal(cmd.OutOrStdout())
	if err := setup.Write(t); err != nil {
		return err
	}
	if setup.Vault == "" {
		showNextCheck(t, setup.Suite, cmp.Or(setup.Context, author.ContextFolder))
		return nil
	}
	t.Wrap(doc.Plain, "", "The starter suite is written for the sample contract. "+
		"Copy from it into "+setup.Suite+" what fits yours, or draft your own.")
	t.Line(doc.Strong, "Next: migrate fixtures new ID --from BEFORE --after AFTER")
	return nil
}

func showNextCheck(t *doc.Terminal, suite, context string) {
	next := "Next: migrate fixtures check " + shell.Quote(suite)
	if context != "" {
		next += " --context " + shell.Quote(context)
	}
	t.Line(doc.Strong, next)
}
