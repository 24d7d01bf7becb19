package report

import (
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/text/scrub"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// Text writes the table for a terminal. Dir is the gate's folder.
func (c Candidates) Text(w io.Writer, dir string) {
	d := c.document(dir, func(run string) string { return pageAddress(filepath.Join(dir, run)) })
	d.Next = doc.StepIn(dir, c.Next)
	d.Text(w)
}

// document has a reason for each candidate, which links to the page that pageOf gives for its run.
func (c Candidates) document(dir string, pageOf func(run string) string) doc.Document {
	d := doc.Document{
		Answer:  c.Answer,
		Because: c.Because,
		Next:    doc.StepAnywhere(c.Next),
		Title:   fmt.Sprintf("Which of %d candidates can replace %s?", len(c.Candidates), c.incumbent().Model),
		Verdict: strings.ToUpper(string(c.Verdict)),
		Summary: fmt.Sprintf("%d promoted, %d held and %d rejected",
			c.count(schemas.Promote), c.count(schemas.Hold), c.count(schemas.Reject)),
		Tone:     verdictTones[c.best().Result.Verdict],
		Notices:  c.commonNotices(),
		Sections: []doc.Section{c.table()},
	}
	if c.count(c.Verdict) < len(c.Candidates) {
		d.Verdict = "MIXED" // The worst verdict would read as if no candidate had done better.
	}
	isCommon := func(notice string) bool { return slices.Contains(d.Notices, notice) }
	for _, candidate := range c.Candidates {
		r := candidate.Result
		d.Reasons = append(d.Reasons, doc.Reason{
			Text: nameArm(r, schemas.Candidate) + ": " + r.Answer + " " + r.Because,
			Link: doc.Link{Text: "See its report", Address: pageOf(candidate.Run)},
		})
		d.Sections = append(d.Sections, doc.Section{
			Heading:    question(r),
			Paragraphs: append(slices.DeleteFunc(slices.Clone(r.Notices), isCommon), headline(r, "").VerdictLine()),
			Reasons:    fewReasons(linkedReasons(r, pageOf(candidate.Run))),
			Command:    "migrate report " + shell.Quote(filepath.Join(dir, candidate.Run)),
		})
	}
	return d
}

func fewReasons(reasons []doc.Reason) []doc.Reason {
	return phrase.FewOf(reasons, itemsShown, func(more string) doc.Reason { return doc.Reason{Text: more} })
}

// commonNotices are those that every candidate's result has.
func (c Candidates) commonNotices() []string {
	common := slices.Clone(c.Candidates[0].Result.Notices)
	for _, candidate := range c.Candidates {
		isLacking := func(notice string) bool { return !slices.Contains(candidate.Result.Notices, notice) }
		common = slices.DeleteFunc(common, isLacking)
	}
	return common
}

func (c Candidates) table() doc.Section {
	table := doc.Table{Heading: []string{"model", "verdict", "passed", "violating", "tokens", "cost", "cost a trial"}}
	incumbent := c.incumbent()
	table.Rows = append(table.Rows, doc.Row{Cells: armCells(incumbent.Model, schemas.Incumbent, incumbent)})
	for _, candidate := range c.Candidates {
		r := candidate.Result
		cells := armCells(nameArm(r, schemas.Candidate), string(r.Verdict), r.Candidate)
		table.Rows = append(table.Rows, doc.Row{Tone: verdictTones[r.Verdict], Cells: cells})
	}
	caption := "All that was measured, with each of the incumbent's trials once: " + describeUsage(c.Total) + ". " +
		"Each candidate is judged against the incumbent alone, so the more you try, the likelier that one is lucky."
	if drafting := c.drafting(); drafting != nil {
		caption += " The sum includes drafting and tryouts (" + describeMetered(drafting.Usage, drafting.Unmetered) + ")."
	}
	return doc.Section{Table: table, Caption: caption}
}

// armCells gives the cost of a trial too, since candidates can stop after different numbers of them.
func armCells(name, verdict string, arm schemas.ArmResult) []string {
	each := notMeasured
	if arm.CostUSD != nil && arm.Scored > 0 {
		each = fmt.Sprintf("$%.3f", *arm.CostUSD/float64(arm.Scored))
	}
	passed := fmt.Sprintf("%d/%d", arm.Passed, arm.Scored)
	return []string{name, verdict, passed, strconv.Itoa(arm.Violating), tokens.text(arm.Usage), cost.text(arm.Usage), each}
}

// SharedCandidates is a table that may leave the machine. Only [Candidates.Share] makes one.
type SharedCandidates struct{ table Candidates }

// Share does for each candidate's result what [Share] does.
func (c Candidates) Share(private []string) (SharedCandidates, error) {
	hide := scrub.New(private)
	c.Candidates = slices.Clone(c.Candidates)
	for i, candidate := range c.Candidates {
		shared, err := Share(candidate.Result, private)
		if err != nil {
			return SharedCandidates{}, err
		}
		c.Candidates[i] = Candidate{Run: hide(candidate.Run), Result: shared.result}
	}
	c.addAnswer()
	return SharedCandidates{table: c}, nil
}

// pageBeside is the address of a candidate's page, from the gate's folder.
func pageBeside(run string) string { return url.PathEscape(run) + "/" + PageFile }

func (s SharedCandidates) document() doc.Document {
	d := s.table.document(schemas.RunPlaceholder, pageBeside)
	d.Sections[len(d.Sections)-1].Caption = schemas.RunPlaceholder + " stands for the gate's folder."
	return d
}

// Markdown writes the table for a pull request, a step summary or a note.
func (s SharedCandidates) Markdown(w io.Writer) error { return s.document().Markdown(w) }

// HTML writes the table as a page. The evidence is in each candidate's own.
func (s SharedCandidates) HTML(w io.Writer) error { return s.document().HTML(w) }

// JUnit writes a suite for each candidate, with its verdict. Each candidate's own report has its trials.
func (s SharedCandidates) JUnit(w io.Writer) error {
	d := s.document()
	var table strings.Builder
	doc.NewTerminal(&table).Sections(s.table.table())
	summary := doc.Case{
		Name:    "verdict",
		Outcome: verdictOutcome(s.table.Verdict),
		Type:    string(s.table.Verdict),
		Message: d.FirstLine(),
		Detail:  oneLineEach(openingLines(d)) + "\n" + table.String(),
	}
	suites := []doc.Suite{{Name: "gate", Cases: []doc.Case{summary}}}
	for _, candidate := range s.table.Candidates {
		suite := verdictSuite(candidate.Result, pageBeside(candidate.Run))
		suite.Name += "." + candidate.Run
		suites = append(suites, suite)
	}
	return doc.WriteJUnit(w, d.Title, suites)
}
