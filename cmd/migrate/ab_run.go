package main

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/internal/ab"
)

func newABRunCommand() *cobra.Command {
	var o abRunOptions
	cmd := &cobra.Command{
		Use:   "run PATH... --harness NAME --model MODEL",
		Short: "Run a model without a rule and with it, and compare",
		Long: `Run a model without a rule and with it, matched in all else, and compare.

PATH holds *.fixture.md files or skill scenarios, or with --rule a suite of vault
fixtures. The same --out resumes a run, and takes what is left out from it.

Exit status: 0 every rule has a delta and the skills meet their target, 1 not so,
2 could not run, 3 too few runs or something is unscored.`,
		Example: `  migrate ab run --demo
  migrate ab run tests --harness anthropic --model LARGE --model SMALL --verifier SMALL
  migrate ab run --rule cite.md --fixture cited-wiki-query --harness claude --model sonnet`,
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
	return showAB(cmd, outcome, o.format)
}
