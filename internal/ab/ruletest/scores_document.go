package ruletest

import (
	"slices"

	"github.com/vaultgate/migrate/internal/ab/answer"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// totalledScores is the result as JSON shows it.
type totalledScores struct {
	Answer string       `json:"answer"`
	Next   schemas.Next `json:"next"`
	Totals
	Unscored []string `json:"unscored"`
	Warnings []string `json:"warnings"`
}

// Renderers shows the answer and the totals in each format.
func (s *Scores) Renderers() doc.Renderers {
	totals := s.totals()
	opening := s.answer(totals)
	next := s.next()
	layout := doc.Document{
		Answer:  opening.Headline(),
		Because: opening.Because(),
		Tone:    opening.Tone(),
		Next:    doc.Step{Advice: next.Advice},
		Title:   "Recorded rubric scores",
		Verdict: opening.Verdict.Word(),
		Summary: "totalled as recorded; no response was graded again",
		Sections: doc.Filled([]doc.Section{
			withEffects(totals),
			{Heading: "No score, so not in the mean", List: s.unscored},
			{Heading: "Warnings", List: s.warnings},
		}),
	}
	return layout.Renderers(doc.PlainJSON(totalledScores{
		Answer:   opening.String(),
		Next:     next,
		Totals:   totals,
		Unscored: s.unscored,
		Warnings: s.warnings,
	}))
}

func (s *Scores) answer(totals Totals) answer.Answer {
	opening := answer.Answer{Subject: "the skill", Verdict: s.Verdict()}
	if len(totals.Skills) > 1 {
		opening.Subject = "the skills"
	}
	for _, skill := range totals.Skills {
		opening.Results = append(opening.Results, answer.Result{Name: skill.Skill, Effect: recordedEffect(skill)})
	}
	opening.Details = []string{"By the recorded scores, which cannot rule out chance, " + totals.Outcome() + "."}
	if len(s.unscored) > 0 {
		opening.Details = append(opening.Details, "Not every skill has a score.")
	}
	return opening
}

func (s *Scores) next() schemas.Next {
	switch s.Verdict() {
	case answer.Fail:
		return RewordSkills
	case answer.Hold:
		return schemas.Next{Advice: "Record a score.md for each skill that has none."}
	}
	return schemas.Next{Advice: "Keep what helped. To rule out chance, repeat the trials with `migrate ab run`."}
}

// recordedEffect goes by the counts alone, since a recorded score has no repeats to compare.
func recordedEffect(skill schemas.Loss) schemas.Effect {
	gain := skill.Baseline - skill.Treatment
	switch {
	case gain > tolerance:
		return schemas.Helped
	case gain < -tolerance:
		return schemas.MadeWorse
	}
	return schemas.NoDifference
}

// withEffects is the totals' section, with each skill's own answer after its name.
func withEffects(totals Totals) doc.Section {
	section := totals.Section()
	table := &section.Table
	table.Heading = slices.Insert(table.Heading, 1, "As recorded")
	for i, skill := range totals.Skills {
		table.Rows[i].Cells = slices.Insert(table.Rows[i].Cells, 1, string(recordedEffect(skill)))
	}
	return section
}
