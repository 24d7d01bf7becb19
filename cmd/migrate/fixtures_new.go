package main

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/internal/audit/author"
	"github.com/vaultgate/migrate/internal/doc"
)

type draftOptions struct {
	draft author.Draft
	suite string
}

func newFixturesNewCommand() *cobra.Command {
	var o draftOptions
	cmd := &cobra.Command{
		Use:     "new ID --from DIR [--after DIR]",
		Short:   "Draft a fixture from a folder, or from a before and an after",
		Example: "  migrate fixtures new ingest --from before/ --after after/",
		Args:    arguments(1, 1),
		RunE:    o.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&o.draft.From, "from", "", "the vault that the agent starts from, a `folder`")
	flags.StringVar(&o.draft.After, "after", "", "the same vault with the task well done, a `folder`")
	flags.StringVar(&o.draft.Title, "title", "", "the `text` that says what the fixture proves")
	flags.StringVar(&o.draft.Prompt, "prompt", "", "the `text` that the agent is given")
	flags.StringVar(&o.draft.Context, "context", "", "leave out the files that this context `folder` supplies")
	flags.StringVar(&o.suite, "fixtures", author.SuiteFolder, "the suite's `folder`, in which the draft is made")
	return cmd
}

func (o *draftOptions) run(cmd *cobra.Command, args []string) error {
	if err := require(cmd, "from"); err != nil {
		return err
	}
	if err := o.readVaults(); err != nil {
		return err
	}
	o.draft.ID = args[0]
	secrets, err := o.draft.Write(o.suite)
	if err != nil {
		return err
	}
	out := doc.NewTerminal(cmd.OutOrStdout())
	for _, name := range secrets {
		out.Wrap(doc.Unsure, "Left out ", name+": may hold a secret.")
	}
	out.Line(doc.Plain, "Drafted "+filepath.Join(o.suite, o.draft.ID, "fixture.json")+".")
	out.Wrap(doc.Plain, "Left for you: ", `each TODO, the outcome if it is not "completed", `+
		"the validations and the boundaries. Every agent under test will see all of initial/.")
	showNextCheck(out, o.suite, o.draft.Context)
	return nil
}

func (o *draftOptions) readVaults() (err error) {
	o.draft.Before, _, err = readVault(o.draft.From, "--from")
	if err != nil || o.draft.After == "" {
		return err
	}
	o.draft.Result, _, err = readVault(o.draft.After, "--after")
	return err
}

func newFixturesExportCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "export DIR",
		Short:   "Copy the built-in suite to a folder, to read or edit",
		Example: "  migrate fixtures export sample",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := args[0]
			if err := author.Export(dir); err != nil {
				return err
			}
			suite := filepath.Join(dir, author.SuiteFolder)
			context := filepath.Join(dir, author.ContextFolder)
			showNextCheck(doc.NewTerminal(cmd.OutOrStdout()), suite, context)
			return nil
		},
	}
}
