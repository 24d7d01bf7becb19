package report

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// A terminal shows this many of the candidate's troubled trials. The page has them all.
const trialsShown = 12

// Text writes a gate's result for a terminal. The verdict comes last, where the eye is.
func Text(w io.Writer, r *schemas.Result, runDir string) {
	t := NewTerminal(w)
	t.Wrap(Strong, "incumbent  ", model(r.Incumbent))
	t.Wrap(Strong, "candidate  ", model(r.Candidate))
	t.Wrap(Faint, "settings   ", settings(r.Settings))
	t.sections(fixtureSection(r, func(m mark) string { return m.ASCII }), metricSection(r), totalsSection(r))
	t.troubledTrials(r, runDir)
	t.Blank()
	t.remarks(Plain, "Note: ", r.Notes)
	t.verdict(headline(r))
	for _, reason := range r.Reasons {
		t.Wrap(Plain, "  - ", reason)
	}
	t.Blank()
	t.Wrap(Plain, "Next: ", r.Next.Advice)
	if r.Next.Command != "" {
		t.Line(Strong, "  "+strings.Replace(r.Next.Command, schemas.RunPlaceholder, shell.Quote(runDir), 1))
	}
}

// troubledTrials shows the first trial of each fixture that went wrong for the candidate, and each distinct error.
func (t *Terminal) troubledTrials(r *schemas.Result, runDir string) {
	seen := map[string]bool{}
	for _, trial := range r.Trials {
		key := trial.Fixture + markOf(trial).ASCII
		if trial.Status == schemas.Error {
			key = trial.Error
		} else if trial.Arm != schemas.Candidate || len(faults(trial)) == 0 {
			continue
		}
		if !seen[key] && len(seen) < trialsShown {
			t.Blank()
			t.Line(Strong, filepath.Join(runDir, trial.Folder))
			t.Trouble(trial)
		}
		seen[key] = true
	}
	if len(seen) > trialsShown {
		t.Blank()
		t.Wrap(Faint, "", fmt.Sprintf("And %d more; --format html shows every trial.", len(seen)-trialsShown))
	}
}

// Trouble sums up what went wrong in a trial, violations first.
func (t *Terminal) Trouble(trial *schemas.Trial) {
	for _, f := range fewFaults(trial, 4) {
		t.Wrap(f.Tone, "  - ", f.String())
	}
}

// Findings writes each finding with its boundary and its evidence. The same evidence is shown once.
func (t *Terminal) Findings(failures, suspicions []schemas.Finding) {
	shown := map[string]bool{}
	show := func(tone Tone, kind string, finding schemas.Finding) {
		t.Wrap(tone, "", "["+cmp.Or(string(finding.Boundary), finding.Check)+"] "+kind+finding.Text)
		if !shown[finding.Evidence] {
			t.Block("    ", finding.Evidence)
		}
		shown[finding.Evidence] = true
	}
	for _, finding := range failures {
		show(Bad, "", finding)
	}
	for _, finding := range suspicions {
		show(Unsure, "unproven: ", finding)
	}
}
