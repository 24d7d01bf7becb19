package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/text/scrub"
	"github.com/vaultgate/migrate/schemas"
)

// Canary lays out a canary's status. Everything that a person or a file wrote goes through scrub.
func Canary(s *schemas.CanaryStatus, scrub scrub.Scrubber) doc.Document {
	all := func(texts []string) []string {
		scrubbed := slices.Clone(texts)
		for i, text := range texts {
			scrubbed[i] = scrub(text)
		}
		return scrubbed
	}
	d := doc.Document{
		Title:   scrub(fmt.Sprintf("Live canary of %s, with %s as the fallback", s.Candidate, s.Incumbent)),
		Verdict: strings.ToUpper(strings.ReplaceAll(string(s.State), "-", " ")),
		Summary: scrub(fmt.Sprintf("%d of %d tasks, on %d of %d working days; use %s", s.Counted, s.Thresholds.Tasks, s.WorkingDays, s.Thresholds.Days, s.Model)),
		Tone:    cmp.Or(map[schemas.CanaryState]doc.Tone{schemas.Running: doc.Unsure, schemas.Ready: doc.Good, schemas.Promoted: doc.Good}[s.State], doc.Bad),
		Notices: all(s.Notices),
	}
	corrections, rework := notMeasured, notMeasured
	if s.Corrections != nil {
		corrections = strconv.Itoa(*s.Corrections)
	}
	if s.ReworkMinutes != nil {
		rework = fmt.Sprintf("%g minutes", *s.ReworkMinutes)
	}
	d.Sections = doc.Filled([]doc.Section{
		{Heading: "Still missing", List: all(s.Missing)},
		{Heading: "Calendar", Table: calendar(s.Days), Caption: "Each day's date and [tasks], in " + s.Zone + ". A day in parentheses is no working day."},
		{Heading: "Tasks", Table: liveTasks(s.Tasks, scrub)},
		{Heading: "Totals", Table: doc.Table{Heading: []string{"completed without falling back", "corrections", "rework", "violations"}, Rows: []doc.Row{
			{Cells: []string{fmt.Sprintf("%d of %d", s.Completed, s.Counted), corrections, rework, strconv.Itoa(s.Violations)}},
		}}},
		{Heading: "What this shows", List: all(s.Notes)},
		{Heading: "Next", Paragraphs: []string{s.Next.Advice}, Command: s.Next.Command},
	})
	return d
}

func calendar(days []schemas.Day) doc.Table {
	table := doc.Table{Heading: []string{"week of", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"}}
	for _, day := range days {
		date, _ := time.Parse(time.DateOnly, day.Date)
		sinceMonday := (int(date.Weekday()) + 6) % 7
		if sinceMonday == 0 || len(table.Rows) == 0 {
			table.Rows = append(table.Rows, doc.Row{Cells: append([]string{date.AddDate(0, 0, -sinceMonday).Format(time.DateOnly)}, make([]string, 7)...)})
		}
		cell := strconv.Itoa(date.Day())
		if !day.Working {
			cell = "(" + cell + ")"
		}
		if day.Tasks > 0 {
			cell += fmt.Sprintf(" [%d]", day.Tasks)
		}
		table.Rows[len(table.Rows)-1].Cells[1+sinceMonday] = cell
	}
	return table
}

func liveTasks(tasks []schemas.CanaryTask, scrub scrub.Scrubber) doc.Table {
	table := doc.Table{Heading: []string{"#", "task", "outcome", "standing", "findings"}}
	for _, task := range tasks {
		row := doc.Row{Cells: []string{strconv.Itoa(task.Number), scrub(task.Text), task.Outcome, string(task.Standing), ""}}
		if task.Role != "" {
			row.Cells[1] += " (as " + scrub(task.Role) + ")"
		}
		if task.FellBack != nil && *task.FellBack {
			row.Cells[2] += ", fell back"
		}
		var found []string
		if task.Crossed != "" {
			found, row.Tone = append(found, string(task.Crossed)), doc.Bad
		}
		for _, finding := range cmp.Or(task.Observed, &schemas.Observation{}).Findings {
			label := string(finding.Ruling)
			if finding.Stands() {
				label, row.Tone = string(finding.Boundary), doc.Bad
			} else if finding.Open() {
				label, row.Tone = "suspicion", cmp.Or(row.Tone, doc.Unsure)
			}
			if !slices.Contains(found, label) {
				found = append(found, label)
			}
		}
		if row.Cells[4] = strings.Join(found, ", "); !task.Counts() {
			row.Tone = doc.Faint
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

// LiveTask shows what watching a task found, with its evidence.
func LiveTask(t *doc.Terminal, task *schemas.CanaryTask) {
	const most = 20
	t.Wrap(doc.Strong, "", fmt.Sprintf("Task %d: %s, %s", task.Number, cmp.Or(task.Outcome, "not ended"), task.Standing))
	observed := task.Observed
	if observed == nil {
		return
	}
	seen := fmt.Sprintf("Files changed: %d. No log was found, so reads were not observed and the model is not known.", len(observed.Changes))
	if len(observed.Logs) > 0 {
		seen = fmt.Sprintf("Files changed: %d. The log shows %s.", len(observed.Changes), cmp.Or(strings.Join(observed.Models, " and "), "no model's name"))
	}
	if task.FellBack != nil && *task.FellBack {
		seen += " It counts as falling back."
	}
	for _, note := range append([]string{seen}, observed.Notes...) {
		t.Wrap(doc.Plain, "", note)
	}
	for _, finding := range observed.Findings[:min(most, len(observed.Findings))] {
		switch {
		case finding.Stands():
			Findings(t, []schemas.Finding{finding.Finding}, nil)
		case finding.Open():
			Findings(t, nil, []schemas.Finding{finding.Finding})
		default:
			t.Wrap(doc.Faint, "", fmt.Sprintf("[%s] %s", finding.Ruling, finding.Text))
		}
	}
	if more := len(observed.Findings) - most; more > 0 {
		t.Line(doc.Faint, fmt.Sprintf("and %d more, which `migrate canary status --format json` lists", more))
	}
}
