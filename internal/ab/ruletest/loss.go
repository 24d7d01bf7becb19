package ruletest

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// DefaultTarget is the bundle mean that skills are expected to reach.
const DefaultTarget = 0.30

// Sums of fractions are inexact, and a mean that is exactly on a line must not fall either side of it by chance.
const tolerance = 1e-9

// Loss counts the rubric items that each arm violated on one scenario, as a mean if there were several runs.
type Loss struct {
	Skill               string
	Baseline, Treatment float64
	// Size is the number of items, and at least 1.
	Size int
}

// Totals is a bundle's result.
type Totals schemas.Bundle

// Bundle averages the losses of each skill, then the skills with equal weight. No losses meet no target.
func Bundle(losses []Loss, target float64) Totals {
	t := Totals{Target: target}
	for _, l := range losses {
		i := slices.IndexFunc(t.Skills, func(s schemas.Loss) bool { return s.Skill == l.Skill && s.Size == l.Size })
		if i < 0 {
			i, t.Skills = len(t.Skills), append(t.Skills, schemas.Loss{Skill: l.Skill, Size: l.Size})
		}
		s := &t.Skills[i]
		s.Baseline, s.Treatment, s.Scenarios = s.Baseline+l.Baseline, s.Treatment+l.Treatment, s.Scenarios+1
	}
	for i := range t.Skills {
		s := &t.Skills[i]
		s.Baseline, s.Treatment = s.Baseline/float64(s.Scenarios), s.Treatment/float64(s.Scenarios)
		delta := s.Baseline - s.Treatment
		share := delta / float64(s.Size)
		s.Raw, s.Normalised = round(delta, 2), round(share, 3)
		t.Mean += share / float64(len(t.Skills))
		t.RawMean += delta / float64(len(t.Skills))
		if delta <= tolerance {
			t.Broken = append(t.Broken, s.Skill)
		}
	}
	t.TargetMet = len(t.Skills) > 0 && t.Mean >= target-tolerance
	t.Mean, t.RawMean = round(t.Mean, 3), round(t.RawMean, 2)
	return t
}

func round(x float64, places int) float64 {
	return math.Round(x*math.Pow10(places))/math.Pow10(places) + 0 // Adding zero turns -0 into 0.
}

// Passed reports whether the target is met and no skill is broken.
func (t Totals) Passed() bool { return t.TargetMet && len(t.Broken) == 0 }

// Summary gives the result in a sentence or two.
func (t Totals) Summary() string {
	text := fmt.Sprintf("Bundle mean %.3f %s the target of %g (raw mean %.2f, n = %d).",
		t.Mean, map[bool]string{true: "meets", false: "misses"}[t.TargetMet], t.Target, t.RawMean, len(t.Skills))
	if len(t.Broken) > 0 {
		text += " Broken, with Δloss at or below zero: " + strings.Join(t.Broken, ", ") + "."
	}
	return text
}

// Section gives the summary, and every delta beside its counts.
func (t Totals) Section() doc.Section {
	table := doc.Table{Heading: []string{"Skill", "Baseline", "Treatment", "Δloss", "Normalised"}}
	for _, s := range t.Skills {
		of := "/" + strconv.Itoa(s.Size)
		row := doc.Row{Cells: []string{s.Skill, fmt.Sprint(round(s.Baseline, 2)) + of, fmt.Sprint(round(s.Treatment, 2)) + of,
			fmt.Sprintf("%+g", s.Raw), fmt.Sprintf("%.3f", s.Normalised)}}
		if s.Scenarios > 1 {
			row.Cells[0] += fmt.Sprintf(" (mean of %d)", s.Scenarios)
		}
		if slices.Contains(t.Broken, s.Skill) {
			row.Tone = doc.Bad
		}
		table.Rows = append(table.Rows, row)
	}
	return doc.Section{Heading: "Rubric loss", Paragraphs: []string{t.Summary()}, Table: table,
		Caption: "Counts are violated items. Normalised is Δloss divided by the rubric's size."}
}
