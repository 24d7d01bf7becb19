package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/internal/ab/ruletest"
	"github.com/vaultgate/migrate/internal/doc"
)

func newABScoreCommand() *cobra.Command {
	var format documentFormat
	var target float64
	cmd := &cobra.Command{
		Use:   "score PATH",
		Short: "Total the rubric scores recorded for a bundle of skills",
		Long: `Total the scores recorded in score.md files. A loss-bundle-manifest.json chooses
the runs and the target; without one, each skill's latest scored run counts.

Exit status: 0 target met, 1 target missed or a skill is broken, 2 could not
run, 3 a skill has no score.`,
		Example: "  migrate ab score tests/fixtures --target 0.4",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := fraction("target", target); err != nil {
				return err
			}
			scores, err := ruletest.ReadScores(args[0])
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("target") {
				scores.Target = target
			}
			totals := ruletest.Bundle(scores.Losses, scores.Target)
			layout := doc.Document{Title: "Recorded rubric scores", Verdict: "PASS", Tone: doc.Good,
				Summary: "totalled as recorded; no response was graded again", Sections: []doc.Section{totals.Section()}}
			if len(scores.Unscored) > 0 {
				layout.Verdict, layout.Tone = "HOLD", doc.Unsure
				layout.Sections = append(layout.Sections, doc.Section{Heading: "No score, so not in the mean", List: scores.Unscored})
			}
			if !totals.Passed() {
				layout.Verdict, layout.Tone = "FAIL", doc.Bad
			}
			if len(scores.Warnings) > 0 {
				layout.Sections = append(layout.Sections, doc.Section{Heading: "Warnings", List: scores.Warnings})
			}
			return format.show(cmd.OutOrStdout(), layout, struct {
				ruletest.Totals
				Unscored []string `json:"unscored"`
				Warnings []string `json:"warnings"`
			}{totals, scores.Unscored, scores.Warnings})
		},
	}
	format.register(cmd)
	cmd.Flags().Float64Var(&target, "target", ruletest.DefaultTarget, "the bundle mean to reach, in place of the manifest's")
	return cmd
}

func fraction(flag string, value float64) error {
	if value >= 0 && value <= 1 {
		return nil
	}
	return fmt.Errorf("--%s cannot be %g; use a number from 0 to 1", flag, value)
}
