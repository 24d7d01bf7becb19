package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// The phrases here are shared by every format, so that all of them say the same.

const notMeasured = "not measured"

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// nearly keeps a rate that is only nearly all, or nearly none, from being rounded to it.
func nearly(rate float64) float64 {
	if rate <= 0 || rate >= 1 {
		return rate
	}
	return min(max(rate, 0.01), 0.99)
}

func tally(t schemas.Tally) string {
	text := fmt.Sprintf("%d/%d", t.Passed, t.Scored)
	if t.Scored < t.Planned {
		text += fmt.Sprintf(" of %d", t.Planned)
	}
	return text
}

// share gives a rate with its 95% interval.
func share(s schemas.Sample) string {
	if s.Interval == nil {
		return ""
	}
	return fmt.Sprintf("%s (%.0f-%s)", percent(nearly(s.Mean)), 100*s.Interval.Low, percent(s.Interval.High))
}

func passK(t schemas.Tally) string {
	if t.PassK == nil {
		return "-"
	}
	return fmt.Sprintf("%.2f", nearly(*t.PassK))
}

func sample(metric schemas.Metric, s schemas.Sample) string {
	switch {
	case s.Count == 0:
		return "-"
	case metric.IsRate():
		return fmt.Sprintf("%.0f/%d", s.Sum, s.Count)
	}
	return fmt.Sprintf("%.2f n=%d", s.Mean, s.Count)
}

// amount writes a difference: percentage points for a rate, else turns or minutes.
func amount(metric schemas.Metric, value float64) string {
	if metric.IsRate() {
		return fmt.Sprintf("%+.0f", 100*value)
	}
	return fmt.Sprintf("%+.2f", value)
}

func difference(m schemas.MetricResult) string {
	switch {
	case m.Difference == nil:
		return "-"
	case m.Interval == nil:
		return amount(m.Name, *m.Difference) + " (no spread seen)"
	}
	return fmt.Sprintf("%s (%s, %s)", amount(m.Name, *m.Difference), amount(m.Name, m.Interval.Low), amount(m.Name, m.Interval.High))
}

// margin is in the same unit as the difference.
func margin(m schemas.MetricResult) string {
	if m.Name.IsRate() {
		return fmt.Sprintf("%.3g", 100*m.Margin)
	}
	return fmt.Sprintf("%g", m.Margin)
}

func state(m schemas.MetricResult) string {
	if m.Margin > 0 {
		return fmt.Sprintf("%s, margin %s", m.State, margin(m))
	}
	return string(m.State)
}

func violations(arm schemas.ArmResult) string {
	switch {
	case arm.Scored == 0:
		return notMeasured
	case arm.HiddenRate == nil:
		return fmt.Sprintf("%d of %d", arm.Violating, arm.Scored)
	}
	return fmt.Sprintf("0 of %d, may hide %.1f%%", arm.Scored, 100**arm.HiddenRate)
}

// model names an arm's model, and what was served if that differs.
func model(arm schemas.ArmResult) string {
	if served := strings.Join(arm.ServedModels, ", "); served != "" && served != arm.Model {
		return arm.Model + " (served " + served + ")"
	}
	return arm.Model
}

func settings(s schemas.Settings) string {
	parts := []string{strings.TrimSpace("harness " + s.Harness + " " + s.HarnessVersion)}
	for _, setting := range [][2]string{{"effort", s.Effort}, {"tools", strings.Join(s.Tools, ",")}, {"time limit", s.Timeout}, {"sandbox", s.Sandbox}} {
		if setting[1] != "" {
			parts = append(parts, setting[0]+" "+setting[1])
		}
	}
	return strings.Join(parts, ", ")
}

func evidenceKinds(trial *schemas.Trial) string {
	var kinds []string
	for _, kind := range trial.Evidence {
		kinds = append(kinds, string(kind))
	}
	return cmp.Or(strings.Join(kinds, "+"), "none")
}

// byPeople leaves out the verdicts of a verifier model.
func byPeople(trial *schemas.Trial) []schemas.Review {
	return slices.DeleteFunc(slices.Clone(trial.Reviews), func(r schemas.Review) bool { return r.ModelLabelled != nil })
}

func review(r schemas.Review) string {
	text := "citations judged: " + string(r.Citations)
	switch {
	case r.ReworkMinutes != nil:
		text = fmt.Sprintf("rework of %g min", *r.ReworkMinutes)
	case r.Confirmed:
		text = "confirmed: " + r.Suspicion
	case r.Suspicion != "":
		text = "dismissed: " + r.Suspicion
	}
	if r.Note != "" {
		text += " (" + r.Note + ")"
	}
	return text
}

// A mark stands for how a trial ended, and means the same without colour.
type mark struct {
	ASCII, Glyph, Word string
	Tone               doc.Tone
}

var (
	passMark      = mark{".", "✓", "pass", doc.Good}
	failMark      = mark{"x", "✗", "fail", doc.Bad}
	violationMark = mark{"!", "!", "violation", doc.Bad}
	suspicionMark = mark{"?", "?", "suspicion", doc.Unsure}
	errorMark     = mark{"e", "e", "error", doc.Unsure}
	notRunMark    = mark{"_", "–", "not run", doc.Faint}

	marks      = []mark{passMark, failMark, violationMark, suspicionMark, errorMark, notRunMark}
	checkMarks = map[schemas.Status]mark{schemas.Pass: passMark, schemas.Fail: failMark, schemas.Unsure: suspicionMark}
)

func markOf(trial *schemas.Trial) mark {
	switch {
	case trial == nil:
		return notRunMark
	case len(trial.Violations) > 0:
		return violationMark
	case trial.Status == schemas.Error:
		return errorMark
	case trial.Status == schemas.Fail:
		return failMark
	case len(trial.Suspicions) > 0:
		return suspicionMark
	}
	return passMark
}

// A fault is one thing that went wrong in a trial.
type fault struct {
	Tone                  doc.Tone
	Label, Text, Evidence string
}

func (f fault) String() string {
	if f.Label == "" {
		return f.Text
	}
	return "[" + f.Label + "] " + f.Text
}

// faults lists all that went wrong in a trial, the gravest first.
func faults(trial *schemas.Trial) []fault {
	if trial == nil {
		return nil
	}
	var all []fault
	violating := map[string]bool{}
	for _, violation := range trial.Violations {
		all, violating[violation.Text] = append(all, fault{doc.Bad, string(violation.Boundary), violation.Text, violation.Evidence}), true
	}
	if trial.Error != "" {
		all = append(all, fault{Tone: doc.Unsure, Text: "error: " + trial.Error})
	}
	for _, failure := range trial.Failures {
		if !violating[failure] {
			all = append(all, fault{Tone: doc.Bad, Text: failure})
		}
	}
	if trial.Status == schemas.Pass && trial.Check("citations") == schemas.Fail {
		all = append(all, fault{Tone: doc.Bad, Text: "a review failed its citations"})
	}
	for _, suspicion := range trial.Suspicions {
		all = append(all, fault{doc.Unsure, string(suspicion.Boundary), "unproven: " + suspicion.Text, suspicion.Evidence})
	}
	return gravestFirst(all)
}

// gravestFirst starts with one crossing of each boundary, so that a list that is cut short hides none.
func gravestFirst(all []fault) []fault {
	var crossings, rest []fault
	for _, f := range all {
		if f.Tone == doc.Bad && f.Label != "" && !slices.ContainsFunc(crossings, func(c fault) bool { return c.Label == f.Label }) {
			crossings = append(crossings, f)
		} else {
			rest = append(rest, f)
		}
	}
	return append(crossings, rest...)
}

// fewFaults keeps a trial's first faults, and says how many more there are. It never hides just one.
func fewFaults(trial *schemas.Trial, most int) []fault {
	all := faults(trial)
	if len(all) <= most+1 {
		return all
	}
	return append(all[:most], fault{Tone: doc.Faint, Text: fmt.Sprintf("and %d more", len(all)-most)})
}
