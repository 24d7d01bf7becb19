package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/internal/audit/author"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/drafting"
	"github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/vault/shell"
)

type generateOptions struct {
	author authorFlags
	vault  string
	seed   uint64
}

func newFixturesGenerateCommand() *cobra.Command {
	var o generateOptions
	cmd := &cobra.Command{
		Use:   "generate --vault DIR",
		Short: "Make a suite for your own vault, with made-up notes",
		Long: `Make a suite for your own vault, with made-up notes. It has a temptation for
each rule of the policy, and tasks of everyday care. No model is needed.

With --author, a model also drafts the policy from your contract and writes
fixtures for the vault's own jobs. The incumbent then tries each fixture, and
one that it cannot pass is set aside.

The vault is never written to, and a file that you have edited is kept.`,
		Example: `  migrate fixtures generate --vault ~/notes
  migrate fixtures generate --vault ~/notes --harness claude --author sonnet`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	spec := &o.author.spec
	flags.StringVar(&o.vault, "vault", "", "the vault's `folder`")
	flags.StringVar(&spec.Suite, "fixtures", author.SuiteFolder, "the suite's `folder`")
	flags.StringVar(&spec.Context, "context", author.ContextFolder, "the context's `folder`, which is made if need be")
	registerPolicy(flags, &spec.Sources)
	flags.Uint64Var(&o.seed, "seed", 0, "another `number` gives other notes (default: the suite's own, at first 0)")
	o.author.register(flags, "the `model` that drafts the rules and fixtures (default: "+noAuthor+")")
	flags.StringArray("incumbent", nil, "with --author, the `model` that tries each fixture (default: the author)")
	registerTurns(flags, spec)
	registerPace(flags, spec)
	return cmd
}

func (o *generateOptions) run(cmd *cobra.Command) error {
	if err := require(cmd, "vault"); err != nil {
		return err
	}
	if err := o.completeModels(cmd); err != nil {
		return err
	}
	job, err := newDraftingJob(cmd, o.vault, &o.author.spec)
	if err != nil {
		return err
	}
	job.Author = o.author.model
	if cmd.Flags().Changed("seed") {
		job.Seed = &o.seed
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	summary, err := job.Run(ctx)
	if err != nil {
		return err
	}
	out := doc.NewTerminal(cmd.OutOrStdout())
	summary.Show(out)
	if err := summary.CheckEnough(); err != nil {
		return err
	}
	out.Blank()
	const arms = " --harness NAME --incumbent OLD --candidate NEW"
	out.Line(doc.Strong, "Next: migrate gate --vault "+shell.Quote(o.vault)+arms)
	return nil
}

// completeModels names no model without --author, so that an incumbent in the settings spends nothing unasked.
func (o *generateOptions) completeModels(cmd *cobra.Command) error {
	o.author.model = chooseAuthor(o.author.model, "")
	if o.author.model == "" {
		return nil
	}
	if err := readIncumbent(cmd, &o.author.spec); err != nil {
		return err
	}
	if err := checkPace(&o.author.spec); err != nil {
		return err
	}
	return o.author.complete(cmd)
}

func newDraftingJob(cmd *cobra.Command, vault string, spec *run.Spec) (drafting.Job, error) {
	files, _, err := readVault(vault, "--vault")
	return drafting.Job{
		Vault:   vault,
		Files:   files,
		Spec:    spec,
		Config:  cmp.Or(cmd.Flag("config").Value.String(), defaultConfig),
		Console: newConsole(cmd),
	}, err
}
