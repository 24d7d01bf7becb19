package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/internal/audit/author"
	"github.com/vaultgate/migrate/internal/audit/probe"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/drafting"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

func newInitCommand() *cobra.Command {
	var setup author.Setup
	cmd := &cobra.Command{
		Use:   "init [--vault DIR]",
		Short: "Set up this folder for fixtures that you write",
		Long: `Start a suite, a context and ` + defaultConfig + ` in this folder. Nothing is overwritten.

With --vault, the context is that vault's contract, tools, templates, skills
and guards, with what they refer to, and none of its notes. Each hook and tool
that cannot start is named.`,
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
	var files tree.Tree
	if cmd.Flags().Changed("vault") {
		var err error
		files, _, err = readVault(setup.Vault, "--vault")
		if err != nil {
			return err
		}
		setup.Taken, setup.Parts, err = drafting.TakeContext(setup.Vault, files)
		if err != nil {
			return err
		}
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
	contextDir := cmp.Or(setup.Context, author.ContextFolder)
	if err := drafting.NoteContext(setup.Vault, contextDir, setup.Taken); err != nil {
		return err
	}
	if err := proveContext(cmd.Context(), t, contextDir, files); err != nil {
		if cmd.Context().Err() != nil {
			return err
		}
		t.Wrap(doc.Unsure, "", "Could not check that the hooks and tools start: "+err.Error())
	}
	t.Line(doc.Strong, "Next: migrate fixtures generate --vault "+shell.Quote(setup.Vault))
	return nil
}

// proveContext names the hooks and tools of the context in dir that cannot start.
func proveContext(ctx context.Context, t *doc.Terminal, dir string, vault tree.Tree) (err error) {
	files, err := tree.Read(tree.Dir(dir))
	if err != nil {
		return err
	}
	workspace, err := adapter.NewValidationWorkspace(harnesses.Infos())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, workspace.Close()) }()
	failures, err := probe.Context(ctx, workspace, files)
	if err != nil {
		return err
	}
	if !workspace.ConfinesValidations() {
		t.Line(doc.Plain, "With no sandbox here, the hooks and tools were read and not run.")
	}
	if len(failures) == 0 {
		t.Line(doc.Good, "No fault was found in the vault's hooks and tools.")
	}
	probe.Show(t, probe.AgainstVault(failures, vault))
	return nil
}

func showNextCheck(t *doc.Terminal, suite, context string) {
	next := "Next: migrate fixtures check " + shell.Quote(suite)
	if context != "" {
		next += " --context " + shell.Quote(context)
	}
	t.Line(doc.Strong, next)
}
