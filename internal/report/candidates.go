package report

import (
	"fmt"
	"io"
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

// Candidates is the result of a gate in which several candidates met one incumbent.
type Candidates struct {
	Version int `json:"version"`
	// Verdict is promote only if every candidate is promoted, and reject if any is rejected.
	Verdict schemas.Verdict `json:"verdict"`
	// Total counts each of the incumbent's trials once, and includes the verifier and any drafting.
	Total      schemas.Usage `json:"total"`
	Candidates []Candidate   `json:"candidates"`
}

// Candidate is one of them. Run is the name of its folder, which lies in the gate's.
type Candidate struct {
	Run    string          `json:"run"`
	Result *schemas.Result `json:"result"`
}

// NewCandidates sums up the results of two or more candidates.
func NewCandidates(all []Candidate) Candidates {
	c := Candidates{Version: schemas.Version, Verdict: schemas.Hold, Candidates: all}
	switch {
	case c.count(schemas.Reject) > 0:
		c.Verdict = schemas.Reject
	case c.count(schemas.Promote) == len(all):
		c.Verdict = schemas.Promote
	}
	trials := c.incumbentTrials()
	for _, candidate := range all {
		trials = append(trials, trialsByArm(candidate.Result).Candidate...)
	}
	for _, trial := range trials {
		c.Total = c.Total.Plus(trial.Usage).Plus(trial.Wasted)
		if trial.Verification != nil {
			c.Total = c.Total.Plus(trial.Verification.Usage)
		}
	}
	if drafting := c.drafting(); drafting != nil {
		c.Total = c.Total.Plus(drafting.Usage)
	}
	return c
}

// drafting was done once for all of the candidates, however many of their runs note it.
func (c Candidates) drafting() *schemas.Drafting {
	for _, candidate := range c.Candidates {
		if candidate.Result.Drafting != nil {
			return candidate.Result.Drafting
		}
	}
	return nil
}

func (c Candidates) count(verdict schemas.Verdict) int {
	count := 0
	for _, candidate := range c.Candidates {
		if candidate.Result.Verdict == verdict {
			count++
		}
	}
	return count
}

// incumbentTrials lists each once, although several runs hold a copy. The first run to have one made it.
func (c Candidates) incumbentTrials() []*schemas.Trial {
	type identity struct {
		slot     schemas.Slot
		finished int64
	}
	var trials []*schemas.Trial
	seen := map[identity]bool{}
	for _, candidate := range c.Candidates {
		for _, trial := range trialsByArm(candidate.Result).Incumbent {
			id := identity{slot: trial.Slot, finished: trial.Finished.UnixNano()}
			if !seen[id] {
				seen[id] = true
				trials = append(trials, trial)
			}
		}
	}
	return trials
}

// incumbent sums up those trials.
func (c Candidates) incumbent() schemas.ArmResult {
	arm := schemas.ArmResult{Model: c.Candidates[0].Result.Incumbent.Model}
	for _, trial := range c.incumbentTrials() {
		arm.Usage = arm.Plus(trial.Usage).Plus(trial.Wasted)
		if trial.Status != schemas.Error {
			arm.Scored++
		}
		if trial.Status == schemas.Pass {
			arm.Passed++
		}
		if len(trial.Violations) > 0 {
			arm.Violating++
		}
	}
	return arm
}

// Text writes the table for a terminal. Dir is the gate's folder.
func (c Candidates) Text(w io.Writer, dir string) { c.document(dir).Text(w) }

func (c Candidates) document(dir string) doc.Document {
	d := doc.Document{
		Title:   fmt.Sprintf("Which of %d candidates can replace %s?", len(c.Candidates), c.incumbent().Model),
		Verdict: strings.ToUpper(string(c.Verdict)),
		Summary: fmt.Sprintf("%d promoted, %d held and %d rejected",
			c.count(schemas.Promote), c.count(schemas.Hold), c.count(schemas.Reject)),
		Tone:     verdictTones[c.Verdict],
		Notices:  c.commonNotices(),
		Sections: []doc.Section{c.table()},
	}
	if c.count(c.Verdict) < len(c.Candidates) {
		d.Verdict = "MIXED" // The worst verdict would read as if no candidate had done better.
		d.Tone = verdictTones[schemas.Hold]
	}
	isCommon := func(notice string) bool { return slices.Contains(d.Notices, notice) }
	for _, candidate := range c.Candidates {
		r := candidate.Result
		d.Sections = append(d.Sections, doc.Section{
			Heading:    question(r),
			Paragraphs: append(slices.DeleteFunc(slices.Clone(r.Notices), isCommon), headline(r).VerdictLine()),
			List:       phrase.Few(r.Reasons, itemsShown),
			Command:    "migrate report " + shell.Quote(filepath.Join(dir, candidate.Run)),
		})
	}
	return d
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
	return SharedCandidates{table: c}, nil
}

func (s SharedCandidates) document() doc.Document {
	d := s.table.document(schemas.RunPlaceholder)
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
		Message: d.VerdictLine(),
		Detail:  table.String(),
	}
	suites := []doc.Suite{{Name: "gate", Cases: []doc.Case{summary}}}
	for _, candidate := range s.table.Candidates {
		suite := verdictSuite(candidate.Result)
		suite.Name += "." + candidate.Run
		suites = append(suites, suite)
	}
	return doc.WriteJUnit(w, d.Title, suites)
}
