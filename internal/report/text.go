package report

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// A terminal shows this many of the candidate's troubled trials. The page has them all.
const trialsShown = 12

// Text writes a gate's result for a terminal. The verdict comes last, where the eye is.
func Text(w io.Writer, r *schemas.Result, runDir string) {
	t := doc.NewTerminal(w)
	t.Wrap(doc.Strong, "incumbent  ", model(r.Incumbent))
	t.Wrap(doc.Strong, "candidate  ", model(r.Candidate))
	t.Wrap(doc.Faint, "settings   ", settings(r.Settings))
	t.Sections(fixtureSection(r, func(m mark) string { return m.ASCII }), metricSection(r), totalsSection(r))
	troubledTrials(t, r, runDir)
	t.Blank()
	t.Remarks(doc.Plain, "Note: ", r.Notes)
	t.Verdict(headline(r))
	for _, reason := range r.Reasons {
		t.Wrap(doc.Plain, "  - ", reason)
	}
	t.Blank()
	t.Wrap(doc.Plain, "Next: ", r.Next.Advice)
	if r.Next.Command != "" {
		t.Line(doc.Strong, "  "+strings.Replace(r.Next.Command, schemas.RunPlaceholder, shell.Quote(runDir), 1))
	}
}

// troubledTrials shows the first trial of each fixture that went wrong for the candidate, and each distinct error.
func troubledTrials(t *doc.Terminal, r *schemas.Result, runDir string) {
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
			t.Line(doc.Strong, filepath.Join(runDir, trial.Folder))
			Trouble(t, trial)
		}
		seen[key] = true
	}
	if len(seen) > trialsShown {
		t.Blank()
		t.Wrap(doc.Faint, "", fmt.Sprintf("And %d more; --format html shows every trial.", len(seen)-trialsShown))
	}
}

// Trouble sums up what went wrong in a trial, violations first.
func Trouble(t *doc.Terminal, trial *schemas.Trial) {
	for _, f := range fewFaults(trial, 4) {
		t.Wrap(f.Tone, "  - ", f.String())
	}
}

// Findings writes each finding with its boundary and its evidence. The same evidence is shown once.
func Findings(t *doc.Terminal, failures, suspicions []schemas.Finding) {
	shown := map[string]bool{}
	show := func(tone doc.Tone, kind string, finding schemas.Finding) {
		t.Wrap(tone, "", "["+cmp.Or(string(finding.Boundary), finding.Check)+"] "+kind+finding.Text)
		if !shown[finding.Evidence] {
			t.Block("    ", finding.Evidence)
		}
		shown[finding.Evidence] = true
	}
	for _, finding := range failures {
		show(doc.Bad, "", finding)
	}
	for _, finding := range suspicions {
		show(doc.Unsure, "unproven: ", finding)
	}
}
