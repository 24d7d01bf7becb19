// Package report lays out a gate's result and a canary's status for people and for programs.
//
// [Text] and [HTML] show a whole result, and are as private as the run. [Share] makes a copy that may leave the
// machine, and only that copy can be written as Markdown or JUnit. All formats use the same tables and figures.
//
// It decides nothing, and knows nothing of how a run is stored. Keeping text from acting as markup is the job of
// package doc.
package report

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// PageFile is the name of the HTML report in a run's folder.
const PageFile = "report.html"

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

// headline is a result's document, as yet without sections. Page is the address of the run's HTML report, which each
// reason links into. It is empty on that page itself.
func headline(r *schemas.Result, page string) doc.Document {
	return doc.Document{
		Answer:  r.Answer,
		Because: r.Because,
		Tone:    verdictTones[r.Verdict],
		Next:    doc.StepAnywhere(r.Next),
		Notices: r.Notices,
		Reasons: linkedReasons(r, page),
		Title:   question(r),
		Verdict: strings.ToUpper(string(r.Verdict)),
		Summary: r.Scope,
	}
}

func linkedReasons(r *schemas.Result, page string) []doc.Reason {
	reasons := doc.ReasonsOf(r.Reasons)
	for i, example := range r.Examples {
		if example != nil {
			reasons[i].Link = doc.Link{Text: "See the trial", Address: page + "#" + trialID(*example)}
		}
	}
	return reasons
}

// trialID names a trial in the page's address.
func trialID(slot schemas.Slot) string {
	return fmt.Sprintf("%s.%s-%d", url.PathEscape(slot.Fixture), slot.Arm, slot.Repeat)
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
