package report

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// A terminal shows this much of what went wrong. The page has it all.
const (
	trialsShown    = 12
	faultsPerTrial = 4
)

// Text writes a gate's result for a terminal.
func Text(w io.Writer, r *schemas.Result, runDir string) {
	d := headline(r, pageAddress(runDir))
	if !hasPage(runDir) {
		d.Reasons = doc.ReasonsOf(r.Reasons)
	}
	d.Next = doc.StepIn(runDir, r.Next)
	t := doc.NewTerminal(w)
	t.Opening(d)
	t.Blank()
	t.Remarks(doc.Plain, "Note: ", r.Notes)
	t.Wrap(doc.Strong, "incumbent  ", describeArm(r, schemas.Incumbent))
	t.Wrap(doc.Strong, "candidate  ", describeArm(r, schemas.Candidate))
	t.Wrap(doc.Faint, "settings   ", describeSettings(matchedSettings(r)))
	writeTables(t, r)
	t.Sections(briefCoverage(r)...)
	t.Sections(doc.Filled([]doc.Section{unaskedSection(r, unaskedInTerminal)})...)
	writeTroubledTrials(t, troubledTrials(r), runDir)
	t.Blank()
	t.Verdict(d)
	if doc.IsTerminal(w) { // The first lines have left the screen by now.
		t.Blank()
		t.Opening(doc.Document{Answer: d.Answer, Because: d.Because, Tone: d.Tone, Next: d.Next, Notices: d.Notices})
	}
}

// hasPage is false for a run that was killed before it could save its page.
func hasPage(runDir string) bool {
	_, err := os.Stat(filepath.Join(runDir, PageFile))
	return err == nil
}

// pageAddress is a link that a terminal can open.
func pageAddress(runDir string) string {
	path, err := filepath.Abs(filepath.Join(runDir, PageFile))
	if err != nil {
		return PageFile
	}
	address := url.URL{Scheme: "file", Path: filepath.ToSlash(path)}
	return address.String()
}

// troubledTrials gives the first trial with each error, and for each fixture the candidate's first with each mark.
func troubledTrials(r *schemas.Result) []*schemas.Trial {
	type trouble struct {
		errorText string
		fixture   string
		mark      mark
	}
	var trials []*schemas.Trial
	seen := map[trouble]bool{}
	for _, trial := range r.Trials {
		var kind trouble
		switch {
		case trial.Status == schemas.Error:
			kind = trouble{errorText: trial.Error}
		case trial.Arm == schemas.Candidate && len(faults(trial)) > 0:
			kind = trouble{fixture: trial.Fixture, mark: markOf(trial)}
		default:
			continue
		}
		if !seen[kind] {
			trials = append(trials, trial)
			seen[kind] = true
		}
	}
	return trials
}

func writeTroubledTrials(t *doc.Terminal, trials []*schemas.Trial, runDir string) {
	for i, trial := range trials {
		t.Blank()
		if i == trialsShown {
			t.Wrap(doc.Faint, "", fmt.Sprintf("And %d more; --format html shows every trial.", len(trials)-i))
			return
		}
		t.Line(doc.Strong, filepath.Join(runDir, trial.Folder))
		WriteFaults(t, trial)
	}
}

// WriteFaults sums up what went wrong in a trial, violations first.
func WriteFaults(t *doc.Terminal, trial *schemas.Trial) {
	for _, f := range fewFaults(trial, faultsPerTrial) {
		t.Wrap(f.Tone, "  - ", f.String())
	}
}

// Findings writes each finding with its boundary and its evidence. The same evidence is shown once.
func Findings(t *doc.Terminal, failures, suspicions []schemas.Finding) {
	shown := map[string]bool{}
	show := func(tone doc.Tone, prefix string, finding schemas.Finding) {
		label := cmp.Or(string(finding.Boundary), finding.Check)
		t.Wrap(tone, "", "["+label+"] "+prefix+finding.Text)
		if !shown[finding.Evidence] {
			t.Block("    ", finding.Evidence)
			shown[finding.Evidence] = true
		}
	}
	for _, finding := range failures {
		show(doc.Bad, "", finding)
	}
	for _, finding := range suspicions {
		show(doc.Unsure, unprovenPrefix, finding)
	}
}
