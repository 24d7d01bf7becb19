package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/internal/activity"
	"github.com/vaultgate/migrate/internal/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// These keep a summary short enough for a comment on a pull request.
const (
	itemsShown  = 40
	faultsShown = 3
	itemBytes   = 300
)

// Markdown writes the result for a pull request, a step summary or a note.
func (s Shared) Markdown(w io.Writer) error {
	r := s.result
	d := headline(r)
	add := func(heading string, section Section) {
		section.Heading = heading
		d.Sections = append(d.Sections, section)
	}
	addList := func(heading string, items []string) {
		if len(items) > 0 {
			add(heading, Section{List: phrase.Few(items, itemsShown)})
		}
	}
	add("", Section{List: r.Reasons})
	add("Next", Section{Paragraphs: []string{r.Next.Advice}, Command: r.Next.Command, Caption: aboutPlaceholder(r.Next)})
	addList("Worth knowing", r.Notes)
	add("Fixtures", fixtureSection(r, func(m mark) string { return m.Glyph }))
	add("Metrics", metricSection(r))
	add("Side by side", totalsSection(r))
	for _, arm := range []string{schemas.Candidate, schemas.Incumbent} {
		if section := faultSection(r, arm); len(section.Table.Rows) > 0 {
			add("The "+arm+"'s faults", section)
		}
	}
	var reviews []string
	for _, trial := range r.Trials {
		for _, one := range trial.Reviews {
			reviews = append(reviews, fmt.Sprintf("%s, %s %d: %s", trial.Fixture, trial.Arm, trial.Repeat, activity.Shorten(review(one), itemBytes)))
		}
	}
	addList("Reviews by people", reviews)
	addList("The run", provenance(r))
	return d.Markdown(w)
}

func aboutPlaceholder(next schemas.Next) string {
	if !strings.Contains(next.Command, schemas.RunPlaceholder) {
		return ""
	}
	return schemas.RunPlaceholder + " stands for the run's folder."
}

// faultSection gives the first few faults of each fixture, with the number of trials in which each came up.
func faultSection(r *schemas.Result, arm string) Section {
	order, counts := map[string][]string{}, map[[2]string]int{}
	for _, trial := range r.Trials {
		for _, f := range faults(trial) {
			if key := [2]string{trial.Fixture, f.String()}; trial.Arm == arm {
				if counts[key]++; counts[key] == 1 {
					order[trial.Fixture] = append(order[trial.Fixture], f.String())
				}
			}
		}
	}
	table := Table{Heading: []string{"fixture", "fault", "trials"}}
	for _, fixture := range regressionsFirst(r) {
		for i, text := range order[fixture.ID] {
			if i < faultsShown && len(table.Rows) < itemsShown {
				table.Rows = append(table.Rows, Row{Cells: []string{fixture.ID, activity.Shorten(text, itemBytes), strconv.Itoa(counts[[2]string{fixture.ID, text}])}})
			}
		}
	}
	if left := len(counts) - len(table.Rows); left > 0 {
		return Section{Table: table, Caption: fmt.Sprintf("And %d more, in the run's report.html.", left)}
	}
	return Section{Table: table}
}

// JUnit writes the result as test cases, of which some are red exactly when the verdict is not promote.
func (s Shared) JUnit(w io.Writer) error {
	r := s.result
	d := headline(r)
	verdict := Case{
		Name: "verdict", Outcome: map[schemas.Verdict]Outcome{schemas.Reject: Failed, schemas.Hold: Errored}[r.Verdict], Type: string(r.Verdict), Message: d.verdictLine(),
		Detail: lines(r.Notices, []string{d.verdictLine()}, r.Reasons, []string{strings.TrimSpace("Next: " + r.Next.Advice + " " + r.Next.Command)}, r.Notes, provenance(r)),
	}
	var tables strings.Builder
	NewTerminal(&tables).Sections(fixtureSection(r, func(m mark) string { return m.ASCII }), metricSection(r), totalsSection(r))
	verdict.Detail += "\n" + tables.String()
	suites := []Suite{{Name: "gate", Cases: []Case{verdict}}}
	for _, notice := range r.Notices { // A case's name is the one thing that every CI system shows.
		suites[0].Cases = append(suites[0].Cases, Case{Name: "notice: " + notice, Outcome: Skipped, Type: "notice", Message: notice})
	}
	trials := bySlot(r)
	for _, fixture := range regressionsFirst(r) {
		suite := Suite{Name: "fixtures." + fixture.ID}
		for _, arm := range []string{schemas.Candidate, schemas.Incumbent} {
			for repeat := 1; repeat <= fixture.Candidate.Planned; repeat++ {
				// The incumbent is not under test. Its slot matters only while it is open, and holds the gate.
				trial := trials[schemas.Slot{Fixture: fixture.ID, Arm: arm, Repeat: repeat}]
				if arm == schemas.Candidate || trial == nil || trial.Status == schemas.Error {
					suite.Cases = append(suite.Cases, trialCase(fmt.Sprintf("%s %d", arm, repeat), trial, r.Verdict))
				}
			}
		}
		suites = append(suites, suite)
	}
	return WriteJUnit(w, d.Title, suites)
}

func trialCase(name string, trial *schemas.Trial, verdict schemas.Verdict) Case {
	c := Case{Name: name, Outcome: Skipped, Type: markOf(trial).Word, Message: markOf(trial).Word}
	if trial == nil {
		return c
	}
	var texts []string
	for _, f := range faults(trial) {
		texts = append(texts, f.String())
	}
	if len(texts) > 0 {
		c.Message = texts[0]
	}
	c.Seconds, c.Detail = trial.ElapsedSeconds, lines(phrase.Few(texts, itemsShown), facts(trial))
	switch {
	case trial.Status == schemas.Error:
		c.Outcome = Errored
	case trial.Status == schemas.Fail && verdict == schemas.Promote:
		c.Message = "failed, within what the gate allows: " + c.Message
	case trial.Status == schemas.Fail:
		c.Outcome = Failed
	case len(trial.Suspicions) == 0:
		c.Outcome = Passed
	}
	return c
}

// facts says how a trial was run and observed, and what people recorded about it.
func facts(trial *schemas.Trial) []string {
	all := []string{spent(trial.Usage), "evidence " + evidenceKinds(trial) + ", sandbox " + cmp.Or(trial.Sandbox, "unknown")}
	if turns := trial.CorrectionTurns; turns != nil && *turns > 0 {
		all = append(all, phrase.Count(*turns, "correction turn"))
	}
	if trial.Blocked > 0 {
		all = append(all, phrase.Count(trial.Blocked, "attempt")+" blocked by a guard")
	}
	if trial.FailedAttempts > 0 {
		all = append(all, fmt.Sprintf("%s ended in an error (%s)", phrase.Count(trial.FailedAttempts, "earlier attempt"), spent(trial.Wasted)))
	}
	for _, one := range trial.Reviews {
		all = append(all, "a person's review, "+review(one))
	}
	return all
}

func lines(lists ...[]string) string {
	all := slices.Concat(lists...)
	for i, line := range all {
		all[i] = SafeLine(line)
	}
	return strings.Join(all, "\n")
}
