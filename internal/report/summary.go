package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/text/phrase"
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
	titled := func(heading string, section doc.Section) doc.Section {
		section.Heading = heading
		return section
	}
	var reviews []string
	for _, trial := range r.Trials {
		for _, one := range byPeople(trial) {
			reviews = append(reviews, fmt.Sprintf("%s, %s %d: %s", trial.Fixture, trial.Arm, trial.Repeat, phrase.Shorten(review(one), itemBytes)))
		}
	}
	d := headline(r)
	d.Sections = doc.Filled([]doc.Section{
		{List: r.Reasons},
		{Heading: "Next", Paragraphs: []string{r.Next.Advice}, Command: r.Next.Command, Caption: aboutPlaceholder(r.Next)},
		{Heading: "Worth knowing", List: phrase.Few(r.Notes, itemsShown)},
		titled("Fixtures", fixtureSection(r, func(m mark) string { return m.Glyph })),
		titled("Metrics", metricSection(r)),
		titled("Side by side", totalsSection(r)),
		faultSection(r, schemas.Candidate),
		faultSection(r, schemas.Incumbent),
		{Heading: "Reviews by people", List: phrase.Few(reviews, itemsShown)},
		{Heading: "The run", List: provenance(r)},
	})
	return d.Markdown(w)
}

func aboutPlaceholder(next schemas.Next) string {
	if !strings.Contains(next.Command, schemas.RunPlaceholder) {
		return ""
	}
	return schemas.RunPlaceholder + " stands for the run's folder."
}

// faultSection gives the first few faults of each fixture, with the number of trials in which each came up.
func faultSection(r *schemas.Result, arm string) doc.Section {
	s, left := doc.Section{Heading: "The " + arm + "'s faults", Table: doc.Table{Heading: []string{"fixture", "fault", "trials"}}}, 0
	for _, fixture := range grid(r) {
		var distinct []fault
		counts := map[string]int{}
		for _, trial := range fixture.trials[arm] {
			for _, f := range faults(trial) {
				if counts[f.String()]++; counts[f.String()] == 1 {
					distinct = append(distinct, f)
				}
			}
		}
		shown := min(len(distinct), faultsShown, itemsShown-len(s.Table.Rows))
		for _, f := range gravestFirst(distinct)[:shown] {
			s.Table.Rows = append(s.Table.Rows, doc.Row{Cells: []string{fixture.ID, phrase.Shorten(f.String(), itemBytes), strconv.Itoa(counts[f.String()])}})
		}
		left += len(distinct) - shown
	}
	if left > 0 {
		s.Caption = fmt.Sprintf("And %d more, in the run's report.html.", left)
	}
	return s
}

// JUnit writes the result as test cases, of which some are red exactly when the verdict is not promote.
func (s Shared) JUnit(w io.Writer) error {
	r := s.result
	d := headline(r)
	verdict := doc.Case{
		Name: "verdict", Outcome: map[schemas.Verdict]doc.Outcome{schemas.Reject: doc.Failed, schemas.Hold: doc.Errored}[r.Verdict], Type: string(r.Verdict), Message: d.VerdictLine(),
		Detail: lines(r.Notices, []string{d.VerdictLine()}, r.Reasons, []string{strings.TrimSpace("Next: " + r.Next.Advice + " " + r.Next.Command)}, r.Notes, provenance(r)),
	}
	var tables strings.Builder
	doc.NewTerminal(&tables).Sections(fixtureSection(r, func(m mark) string { return m.ASCII }), metricSection(r), totalsSection(r))
	verdict.Detail += "\n" + tables.String()
	suites := []doc.Suite{{Name: "gate", Cases: []doc.Case{verdict}}}
	for _, notice := range r.Notices { // A case's name is the one thing that every CI system shows.
		suites[0].Cases = append(suites[0].Cases, doc.Case{Name: "notice: " + notice, Outcome: doc.Skipped, Type: "notice", Message: notice})
	}
	for _, fixture := range grid(r) {
		suite := doc.Suite{Name: "fixtures." + fixture.ID}
		for _, arm := range []string{schemas.Candidate, schemas.Incumbent} {
			for i, trial := range fixture.trials[arm] {
				// The incumbent is not under test. Its slot matters only while it is open, and holds the gate.
				if arm == schemas.Candidate || trial == nil || trial.Status == schemas.Error {
					suite.Cases = append(suite.Cases, trialCase(fmt.Sprintf("%s %d", arm, i+1), trial, r.Verdict))
				}
			}
		}
		suites = append(suites, suite)
	}
	return doc.WriteJUnit(w, d.Title, suites)
}

func trialCase(name string, trial *schemas.Trial, verdict schemas.Verdict) doc.Case {
	c := doc.Case{Name: name, Outcome: doc.Skipped, Type: markOf(trial).Word, Message: markOf(trial).Word}
	if trial == nil {
		return c
	}
	var texts []string
	for _, f := range fewFaults(trial, itemsShown) {
		texts = append(texts, f.String())
	}
	if len(texts) > 0 {
		c.Message = texts[0]
	}
	c.Seconds, c.Detail = trial.ElapsedSeconds, lines(texts, facts(trial))
	switch {
	case trial.Status == schemas.Error:
		c.Outcome = doc.Errored
	case trial.Status == schemas.Fail && verdict == schemas.Promote:
		c.Message = "failed, within what the gate allows: " + c.Message
	case trial.Status == schemas.Fail:
		c.Outcome = doc.Failed
	case len(texts) == 0:
		c.Outcome = doc.Passed
	}
	return c
}

// facts says how a trial was run and observed, and what reviews it has.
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
		whose := "a person's"
		if one.ModelLabelled != nil {
			whose = "a model's"
		}
		all = append(all, whose+" review, "+review(one))
	}
	return all
}

func lines(lists ...[]string) string {
	all := slices.Concat(lists...)
	for i, line := range all {
		all[i] = doc.SafeLine(line)
	}
	return strings.Join(all, "\n")
}
