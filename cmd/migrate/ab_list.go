package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/internal/ab/ruletest"
	"github.com/vaultgate/migrate/internal/doc"
)

type listedCase struct {
	*ruletest.Case
	CriteriaHash string `json:"criteria_hash"`
}

func newABListCommand() *cobra.Command {
	var format documentFormat
	var rubric string
	cmd := &cobra.Command{
		Use:   "list PATH...",
		Short: "List rules and their fixtures, and warn of weak tests",
		Long: `List rules and their fixtures. A rule is TODO without a fixture, Proposed until
a run is recorded, and then Shipped. --format json shows the exact prompts.

Exit status: 0 listed, 2 nothing found or a file is malformed.`,
		Example: "  migrate ab list examples/rules",
		Args:    arguments(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, paths []string) error {
			cases, problems, err := ruletest.Load(paths, rubric)
			if err != nil {
				return err
			}
			untested, err := ruletest.Untested(paths, cases)
			if err != nil {
				return err
			}
			listed, layout := inventory(cases, untested)
			if len(problems) > 0 {
				layout.Summary += fmt.Sprintf(", %d malformed", len(problems))
			}
			err = format.show(cmd.OutOrStdout(), layout, listed)
			messages := doc.NewTerminal(cmd.ErrOrStderr())
			if format.name == "json" && len(untested) > 0 {
				messages.Line(doc.Faint, fmt.Sprintf("%d TODO: rules with no fixture are listed only as text or markdown", len(untested)))
			}
			for _, problem := range problems {
				messages.Line(doc.Bad, "migrate: "+problem.Error())
				err = cmp.Or[error](err, couldNotRun)
			}
			return err
		},
	}
	format.register(cmd)
	cmd.Flags().StringVar(&rubric, "rubric", "", "read this `file` in place of each rubric.md")
	return cmd
}

func inventory(cases []*ruletest.Case, untested []string) (listed []listedCase, layout doc.Document) {
	table := doc.Table{Heading: []string{"Name", "Status", "Prompts", "Checks", "Deterministic"}}
	unusable, warnings := doc.Section{Heading: "No usable prompt"}, doc.Section{Heading: "Warnings"}
	shipped := 0
	for _, c := range cases {
		if c.Status == ruletest.Shipped {
			shipped++
		}
		deterministic := slices.DeleteFunc(slices.Clone(c.Checks), func(check ruletest.Check) bool { return !check.Deterministic })
		row := doc.Row{Cells: []string{c.ID, c.Status, strconv.Itoa(len(c.Prompts)), strconv.Itoa(len(c.Checks)), strconv.Itoa(len(deterministic))}}
		if c.Problem != "" {
			row.Tone, unusable.List = doc.Unsure, append(unusable.List, c.Path+": "+c.Problem)
		}
		for _, warning := range c.Warnings {
			warnings.List = append(warnings.List, c.ID+": "+warning)
		}
		listed, table.Rows = append(listed, listedCase{c, c.CriteriaHash()}), append(table.Rows, row)
	}
	for _, path := range untested {
		table.Rows = append(table.Rows, doc.Row{Tone: doc.Faint, Cells: []string{ruletest.Name(path), "TODO"}})
	}
	layout = doc.Document{Title: "Rules and their fixtures", Sections: []doc.Section{{Table: table}},
		Summary: fmt.Sprintf("%d Shipped, %d Proposed, %d TODO", shipped, len(cases)-shipped, len(untested))}
	for _, section := range []doc.Section{unusable, warnings} {
		if len(section.List) > 0 {
			layout.Sections = append(layout.Sections, section)
		}
	}
	return listed, layout
}
