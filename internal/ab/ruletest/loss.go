package ruletest

import (
	"fmt"
	"math"
	"slices"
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

const impossibleLoss = "both counts must be from 0 to the same rubric size, which is at least 1"

func (l Loss) isPossible() bool {
	return l.Size > 0 && min(l.Baseline, l.Treatment) >= 0 && max(l.Baseline, l.Treatment) <= float64(l.Size)
}

// Totals is a bundle's result.
type Totals schemas.Bundle

// Bundle averages the losses of each skill, then the skills with equal weight. No losses meet no target.
func Bundle(losses []Loss, target float64) Totals {
	totals := Totals{Target: target, Skills: meanBySkill(losses)}
	skills := float64(len(totals.Skills))
	var mean, rawMean float64
	for i := range totals.Skills {
		skill := &totals.Skills[i]
		delta := skill.Baseline - skill.Treatment
		share := delta / float64(skill.Size)
		skill.Raw = round(delta, 2)
		skill.Normalised = round(share, 3)
		mean += share / skills
		rawMean += delta / skills
		if delta <= tolerance {
			totals.Broken = append(totals.Broken, skill.Skill)
		}
	}
	totals.TargetMet = skills > 0 && mean >= target-tolerance
	totals.Mean = round(mean, 3)
	totals.RawMean = round(rawMean, 2)
	return totals
}

// meanBySkill keeps apart the losses of one skill on rubrics of different sizes.
func meanBySkill(losses []Loss) []schemas.Loss {
	var skills []schemas.Loss
	for _, loss := range losses {
		i := slices.IndexFunc(skills, func(s schemas.Loss) bool { return s.Skill == loss.Skill && s.Size == loss.Size })
		if i < 0 {
			i = len(skills)
			skills = append(skills, schemas.Loss{Skill: loss.Skill, Size: loss.Size})
		}
		skills[i].Baseline += loss.Baseline
		skills[i].Treatment += loss.Treatment
		skills[i].Scenarios++
	}
	for i, skill := range skills {
		skills[i].Baseline /= float64(skill.Scenarios)
		skills[i].Treatment /= float64(skill.Scenarios)
	}
	return skills
}

func round(x float64, places int) float64 {
	scale := math.Pow10(places)
	rounded := math.Round(x*scale) / scale
	if rounded == 0 {
		return 0 // Not -0, which would be printed with its sign.
	}
	return rounded
}

// Passed reports whether the target is met and no skill is broken.
func (t Totals) Passed() bool { return t.TargetMet && len(t.Broken) == 0 }

// Outcome says in plain words why the skills pass or do not, as a clause.
func (t Totals) Outcome() string {
	switch {
	case !t.TargetMet:
		return "the gain falls short of the target"
	case len(t.Broken) > 0:
		return "the target is met, but nothing was gained from " + strings.Join(t.Broken, ", ")
	}
	return "the gain meets the target"
}

// RewordSkills is the step to take when skills do not pass.
var RewordSkills = schemas.Next{Advice: "Reword the skills that gained least, and test them again."}

// summary gives the figures in a sentence or two.
func (t Totals) summary() string {
	outcome := "misses"
	if t.TargetMet {
		outcome = "meets"
	}
	text := fmt.Sprintf("Bundle mean %.3f %s the target of %g (raw mean %.2f, n = %d).",
		t.Mean, outcome, t.Target, t.RawMean, len(t.Skills))
	if len(t.Broken) > 0 {
		text += " Broken, with Δloss at or below zero: " + strings.Join(t.Broken, ", ") + "."
	}
	return text
}

// Section gives the summary, and every delta beside its counts.
func (t Totals) Section() doc.Section {
	table := doc.Table{Heading: []string{"Skill", "Baseline", "Treatment", "Δloss", "Normalised"}}
	for _, skill := range t.Skills {
		table.Rows = append(table.Rows, t.row(skill))
	}
	return doc.Section{
		Heading:    "Rubric loss",
		Paragraphs: []string{t.summary()},
		Table:      table,
		Caption: "Counts are the items of the rubric that were violated, without the skill (baseline) and with it " +
			"(treatment). Δloss is the gain, and Normalised is the gain divided by the rubric's size.",
	}
}

func (t Totals) row(skill schemas.Loss) doc.Row {
	name := skill.Skill
	if skill.Scenarios > 1 {
		name += fmt.Sprintf(" (mean of %d)", skill.Scenarios)
	}
	row := doc.Row{Cells: []string{
		name,
		fmt.Sprintf("%v/%d", round(skill.Baseline, 2), skill.Size),
		fmt.Sprintf("%v/%d", round(skill.Treatment, 2), skill.Size),
		fmt.Sprintf("%+g", skill.Raw),
		fmt.Sprintf("%.3f", skill.Normalised),
	}}
	if slices.Contains(t.Broken, skill.Skill) {
		row.Tone = doc.Bad
	}
	return row
}
