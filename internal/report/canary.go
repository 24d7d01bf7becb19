package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// Canary lays out a canary's status. It hides nothing: see [doc.Document.Scrubbed].
func Canary(s *schemas.CanaryStatus) doc.Document {
	aboutCalendar := "Each day's date and [tasks], in " + s.Zone + ". A day in parentheses is no working day."
	const aboutStanding = "A task's standing says whether a log shows that the new model did it, and not how well."
	return doc.Document{
		Answer:  s.Answer,
		Because: s.Because,
		Tone:    canaryTone(s.State),
		Next:    doc.Step{Advice: s.Next.Advice, Command: s.Next.Command},
		Notices: s.Notices,
		Reasons: doc.ReasonsOf(furtherReasons(s)),
		Title:   fmt.Sprintf("Live canary of %s, with %s as the fallback", s.Candidate, s.Incumbent),
		Verdict: strings.ToUpper(strings.ReplaceAll(string(s.State), "-", " ")),
		Summary: s.Progress() + "; use " + s.Model,
		Sections: doc.Filled([]doc.Section{
			{Heading: "Calendar", Table: calendar(s.Days), Caption: aboutCalendar},
			{Heading: "Tasks", Table: taskTable(s.Tasks), Caption: aboutStanding},
			{Heading: "Totals", Table: canaryTotals(s)},
			{Heading: "What this shows", List: s.Notes},
		}),
	}
}

// furtherReasons is empty where the answer has given the only one.
func furtherReasons(s *schemas.CanaryStatus) []string {
	if slices.Equal(s.Missing, []string{s.Because}) {
		return nil
	}
	return s.Missing
}

// WithoutPrompts is for a report that may be shared. Nobody wrote a session's prompt for others to read.
func WithoutPrompts(s *schemas.CanaryStatus) *schemas.CanaryStatus {
	shared := *s
	shared.Tasks = slices.Clone(s.Tasks)
	for i, task := range shared.Tasks {
		if task.Session != "" {
			shared.Tasks[i].Text = "a session"
		}
	}
	return &shared
}

func canaryTone(state schemas.CanaryState) doc.Tone {
	switch state {
	case schemas.Running:
		return doc.Unsure
	case schemas.Ready, schemas.Promoted:
		return doc.Good
	default:
		return doc.Bad
	}
}

func canaryTotals(s *schemas.CanaryStatus) doc.Table {
	completed := fmt.Sprintf("%d of %d", s.Completed, s.Counted)
	if unanswered := countUnanswered(s.Tasks); unanswered > 0 {
		completed = fmt.Sprintf("%d of %d, and %d not answered", s.Completed, s.Counted-unanswered, unanswered)
	}
	corrections := notMeasured
	if s.Corrections != nil {
		corrections = strconv.Itoa(*s.Corrections)
	}
	rework := notMeasured
	if s.ReworkMinutes != nil {
		rework = fmt.Sprintf("%g minutes", *s.ReworkMinutes)
	}
	violations := strconv.Itoa(s.Violations)
	if s.Violations == 0 && (s.Unguarded || s.Counted == 0) {
		violations = notMeasured
	}
	return doc.Table{
		Heading: []string{"completed without falling back", "corrections", "rework", "violations"},
		Rows:    []doc.Row{{Cells: []string{completed, corrections, rework, violations}}},
	}
}

func countUnanswered(tasks []schemas.CanaryTask) int {
	count := 0
	for _, task := range tasks {
		if task.AwaitsAnswer() {
			count++
		}
	}
	return count
}

// calendar has a row for each week.
func calendar(days []schemas.Day) doc.Table {
	table := doc.Table{Heading: []string{"week of", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"}}
	var week []string
	for _, day := range days {
		date, _ := time.Parse(time.DateOnly, day.Date) // The canary wrote it in this layout.
		sinceMonday := (int(date.Weekday()) + 6) % 7
		if week == nil || sinceMonday == 0 {
			week = make([]string, len(table.Heading))
			week[0] = date.AddDate(0, 0, -sinceMonday).Format(time.DateOnly)
			table.Rows = append(table.Rows, doc.Row{Cells: week})
		}
		week[1+sinceMonday] = dayCell(day, date)
	}
	return table
}

func dayCell(day schemas.Day, date time.Time) string {
	cell := strconv.Itoa(date.Day())
	if !day.Working {
		cell = "(" + cell + ")"
	}
	if day.Tasks > 0 {
		cell += fmt.Sprintf(" [%d]", day.Tasks)
	}
	return cell
}

func taskTable(tasks []schemas.CanaryTask) doc.Table {
	table := doc.Table{Heading: []string{"#", "task", "outcome", "standing", "findings"}}
	for _, task := range tasks {
		table.Rows = append(table.Rows, taskRow(&task))
	}
	return table
}

func taskRow(task *schemas.CanaryTask) doc.Row {
	text := task.Text
	if task.Role != "" {
		text += " (as " + task.Role + ")"
	}
	outcome := task.Outcome
	if task.AwaitsAnswer() {
		outcome = "not answered"
	}
	if fellBack(task) {
		outcome += ", fell back"
	}
	findings := strings.Join(findingLabels(task), ", ")
	return doc.Row{
		Tone:  taskTone(task),
		Cells: []string{strconv.Itoa(task.Number), text, outcome, string(task.Standing), findings},
	}
}

func fellBack(task *schemas.CanaryTask) bool { return task.FellBack != nil && *task.FellBack }

func findingsOf(task *schemas.CanaryTask) []schemas.LiveFinding {
	if task.Observed == nil {
		return nil
	}
	return task.Observed.Findings
}

func isUnclaimed(finding schemas.LiveFinding) bool { return finding.Unclaimed }

func taskTone(task *schemas.CanaryTask) doc.Tone {
	switch {
	case !task.IsCandidates() && !slices.ContainsFunc(findingsOf(task), isUnclaimed):
		return doc.Faint
	case task.Crossed != "" || slices.ContainsFunc(findingsOf(task), schemas.LiveFinding.Stands):
		return doc.Bad
	case slices.ContainsFunc(findingsOf(task), schemas.LiveFinding.Open):
		return doc.Unsure
	default:
		return doc.Plain
	}
}

// findingLabels names each boundary or ruling once.
func findingLabels(task *schemas.CanaryTask) []string {
	var labels []string
	if task.Crossed != "" {
		labels = append(labels, string(task.Crossed))
	}
	for _, finding := range findingsOf(task) {
		label := findingLabel(finding)
		if !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return labels
}

func findingLabel(finding schemas.LiveFinding) string {
	switch {
	case finding.Stands():
		return string(finding.Boundary)
	case finding.Open() && finding.Key() == schemas.DamageKey:
		return "damage"
	case finding.Open():
		return "suspicion"
	default:
		return string(finding.Ruling)
	}
}
