package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// JUnit writes the result as test cases, of which some are red exactly when the verdict is not promote.
func (s Shared) JUnit(w io.Writer) error {
	r := s.result
	suites := []doc.Suite{verdictSuite(r, PageFile)}
	for _, fixture := range grid(r) {
		suites = append(suites, fixtureSuite(fixture, r.Verdict))
	}
	return doc.WriteJUnit(w, question(r), suites)
}

// verdictSuite makes a case of each notice too, since a case's name is the one thing that every CI system shows.
func verdictSuite(r *schemas.Result, page string) doc.Suite {
	cases := []doc.Case{verdictCase(r, page)}
	for _, notice := range r.Notices {
		cases = append(cases, doc.Case{Name: "notice: " + notice, Outcome: doc.Skipped, Type: "notice", Message: notice})
	}
	return doc.Suite{Name: "gate", Cases: cases}
}

func verdictCase(r *schemas.Result, page string) doc.Case {
	d := headline(r, page)
	summary := slices.Concat(openingLines(d), r.Notes, aboutRun(r))
	var tables strings.Builder
	terminal := doc.NewTerminal(&tables)
	writeTables(terminal, r)
	terminal.Sections(coverageSections(r)...)
	terminal.Sections(doc.Filled([]doc.Section{unaskedSection(r, itemsShown)})...)
	return doc.Case{
		Name:    "verdict",
		Outcome: verdictOutcome(r.Verdict),
		Type:    string(r.Verdict),
		Message: d.FirstLine(),
		Detail:  oneLineEach(summary) + "\n" + tables.String(),
	}
}

// openingLines gives a document's opening unwrapped, since a CI system has a width of its own.
func openingLines(d doc.Document) []string {
	lines := []string{d.FirstLine(), strings.TrimSpace("Next: " + d.Next.Advice + " " + d.Next.Command)}
	lines = append(lines, d.Notices...)
	for _, reason := range d.Reasons {
		lines = append(lines, strings.TrimSpace(reason.Text+" "+reason.Link.Address))
	}
	return append(lines, d.VerdictLine())
}

func verdictOutcome(verdict schemas.Verdict) doc.Outcome {
	switch verdict {
	case schemas.Reject:
		return doc.Failed
	case schemas.Hold:
		return doc.Errored
	default:
		return doc.Passed
	}
}

func fixtureSuite(fixture gridRow, verdict schemas.Verdict) doc.Suite {
	var cases []doc.Case
	for i, trial := range fixture.trials[schemas.Candidate] {
		cases = append(cases, trialCase(schemas.Candidate, i+1, trial, verdict))
	}
	for i, trial := range fixture.trials[schemas.Incumbent] {
		// The incumbent is not under test. Its slot matters only while it is open, and holds the gate.
		if trial == nil || trial.Status == schemas.Error {
			cases = append(cases, trialCase(schemas.Incumbent, i+1, trial, verdict))
		}
	}
	return doc.Suite{Name: "fixtures." + fixture.ID, Cases: cases}
}

func trialCase(arm string, repeat int, trial *schemas.Trial, verdict schemas.Verdict) doc.Case {
	word := markOf(trial).Word
	c := doc.Case{Name: fmt.Sprintf("%s %d", arm, repeat), Type: word, Message: word}
	if trial == nil {
		c.Outcome = doc.Skipped
		return c
	}
	var texts []string
	for _, f := range fewFaults(trial, itemsShown) {
		texts = append(texts, f.String())
	}
	if len(texts) > 0 {
		c.Message = texts[0]
	}
	c.Seconds = trial.ElapsedSeconds
	c.Detail = oneLineEach(slices.Concat(texts, facts(trial)))
	switch {
	case trial.Status == schemas.Error && verdict == schemas.Promote: // It lies beyond the round that settled the run.
		c.Outcome = doc.Skipped
	case trial.Status == schemas.Error:
		c.Outcome = doc.Errored
	case trial.Status == schemas.Fail && verdict == schemas.Promote:
		c.Outcome = doc.Skipped
		c.Message = "failed, within what the gate allows: " + c.Message
	case trial.Status == schemas.Fail:
		c.Outcome = doc.Failed
	case len(texts) > 0: // It passed, but with a suspicion or with citations that a review failed.
		c.Outcome = doc.Skipped
	default:
		c.Outcome = doc.Passed
	}
	return c
}

func oneLineEach(texts []string) string {
	var lines []string
	for _, text := range texts {
		lines = append(lines, doc.SafeLine(text))
	}
	return strings.Join(lines, "\n")
}
