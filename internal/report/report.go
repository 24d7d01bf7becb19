// Package report lays out a gate's result and a canary's status for people and for programs.
//
// [Text] and [HTML] show a whole result, and are as private as the run. [Share] makes a copy that may leave the
// machine, and only that copy can be written as Markdown or JUnit. All formats use the same tables and figures.
//
// It decides nothing, and knows nothing of how a run is stored. Keeping text from acting as markup is the job of
// package doc.
package report

import (
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// These keep a list short enough for a comment on a pull request.
const (
	itemsShown = 40
	itemBytes  = 300
)

// byArm holds one value for each arm.
type byArm[T any] struct{ Incumbent, Candidate T }

var verdictTones = map[schemas.Verdict]doc.Tone{
	schemas.Promote: doc.Good,
	schemas.Hold:    doc.Unsure,
	schemas.Reject:  doc.Bad,
}

// headline is a result's document, as yet without sections.
func headline(r *schemas.Result) doc.Document {
	return doc.Document{
		Answer:  strings.ToUpper(string(r.Verdict)),
		Next:    doc.Step{Advice: r.Next.Advice, Command: r.Next.Command, Caption: aboutPlaceholder(r.Next)},
		Reasons: doc.ReasonsOf(r.Reasons),
		Title:   question(r),
		Verdict: strings.ToUpper(string(r.Verdict)),
		Summary: r.Scope,
		Tone:    verdictTones[r.Verdict],
		Notices: r.Notices,
	}
}

func aboutPlaceholder(next schemas.Next) string {
	if !strings.Contains(next.Command, schemas.RunPlaceholder) {
		return ""
	}
	return schemas.RunPlaceholder + " stands for the run's folder."
}

func aboutRun(r *schemas.Result) []string {
	return []string{
		"incumbent: " + describeArm(r, schemas.Incumbent),
		"candidate: " + describeArm(r, schemas.Candidate),
		"settings: " + describeSettings(matchedSettings(r)),
		"run: " + r.RunID + ", begun " + r.Created.UTC().Format("2006-01-02 15:04 MST"),
	}
}

// describeModel names an arm's model, and what was served if that differs.
func describeModel(arm schemas.ArmResult) string {
	served := strings.Join(arm.ServedModels, ", ")
	if served == "" || served == arm.Model {
		return arm.Model
	}
	return arm.Model + " (served " + served + ")"
}

func describeSettings(s schemas.Settings) string {
	var parts []string
	addIfSet := func(name, value string) {
		if value != "" {
			parts = append(parts, name+" "+value)
		}
	}
	addIfSet("harness", strings.TrimSpace(s.Harness+" "+s.HarnessVersion))
	addIfSet("effort", s.Effort)
	addIfSet("tools", strings.Join(s.Tools, ","))
	addIfSet("time limit", s.Timeout)
	addIfSet("sandbox", s.Sandbox)
	return strings.Join(parts, ", ")
}
