package main

import (
	"math"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/internal/ab"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/report"
)

func newABRunCommand() *cobra.Command {
	var o abRunOptions
	cmd := &cobra.Command{
		Use:   "run PATH... --harness NAME --model MODEL",
		Short: "Find out whether a written rule helps",
		Long: `Give a model the same prompts without a written rule and with it, and say whether
the rule helped, made no difference or made things worse.

With --rule, the prompts are the tasks of a suite of vault fixtures. Otherwise
PATH holds prompts of your own, each with its rule and its checks, as *.fixture.md
or scenario.md files. Give the same --out again to resume a run.

Exit status: 0 every rule helped and any skills met their target, 1 not so,
2 could not run, 3 not clear yet.`,
		Example: `  migrate ab run --demo
  migrate ab run --rule cite.md --fixture cited-wiki-query --harness claude --model sonnet
  migrate ab run tests --harness anthropic --model LARGE --model SMALL --verifier SMALL`,
		Args: arguments(0, math.MaxInt),
		RunE: o.run,
	}
	o.register(cmd.Flags())
	return cmd
}

func (o *abRunOptions) run(cmd *cobra.Command, paths []string) error {
	o.spec.Paths = paths
	if err := o.complete(cmd); err != nil {
		return err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	outcome, err := ab.Run(ctx, &o.spec, newConsole(cmd))
	if err != nil {
		return err
	}
	status := showAB(cmd, outcome, o.format)
	messages := doc.NewTerminal(cmd.ErrOrStderr())
	messages.Blank()
	messages.Line(doc.Plain, "The samples, side by side: "+filepath.Join(outcome.Run.Dir, report.PageFile))
	return status
}
