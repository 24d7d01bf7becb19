package main

import (
	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/internal/ab/ruletest"
	"github.com/vaultgate/migrate/internal/doc"
)

type abScoreOptions struct {
	target float64
	format doc.Format
}

func newABScoreCommand() *cobra.Command {
	var o abScoreOptions
	cmd := &cobra.Command{
		Use:   "score PATH",
		Short: "Say whether skills helped, by scores that you recorded",
		Long: `Add up the scores that you recorded by hand for each skill (a SKILL.md), without it
and with it, in score.md files. No model is called. A loss-bundle-manifest.json
chooses the runs and the target; without one, each skill's latest run counts.

Exit status: 0 target met, 1 target missed or a skill gained nothing, 2 could not
run, 3 a skill has no score.`,
		Example: "  migrate ab score tests/fixtures --target 0.4",
		Args:    arguments(1, 1),
		RunE:    o.run,
	}
	addFormatFlag(cmd.Flags(), &o.format, documentFormats...)
	cmd.Flags().Float64Var(&o.target, "target", ruletest.DefaultTarget,
		"the share of their rubrics' items that skills must gain, in place of the manifest's")
	return cmd
}

func (o *abScoreOptions) run(cmd *cobra.Command, args []string) error {
	if err := fraction("target", o.target); err != nil {
		return err
	}
	scores, err := ruletest.ReadScores(args[0])
	if err != nil {
		return err
	}
	if cmd.Flags().Changed("target") {
		scores.Target = o.target
	}
	if err := scores.Renderers().Write(cmd.OutOrStdout(), o.format); err != nil {
		return err
	}
	return abStatus(scores.Verdict())
}
