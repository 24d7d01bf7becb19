package evaluator

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/activity"
	"github.com/vaultgate/migrate/internal/vault/textdiff"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

const (
	// Diffs are the slow part of a finding, and nobody reads thousands.
	findingsWithDiffs = 200
	longestDiff       = 4000
)

// fault is a finding as a check gives it, with nothing taken out yet.
type fault struct {
	kind     schemas.FindingKind
	boundary schemas.Boundary
	// path is the file at fault.
	path string
	// spelt is how the fixture names that file, where the text should repeat it.
	spelt string
	// from is the file that its text came from, or should have.
	from string
	// quoted and got are any other values, such as a phrase or a number. A shared report leaves them out.
	quoted string
	got    string
	// evidence is the path's diff unless it is given.
	evidence string
}

// fail records a proven fault.
func (t *trial) fail(f fault) {
	t.current().Status = schemas.Fail
	t.record(&t.Failures, f)
}

// suspect records what the evidence can neither prove nor clear.
func (t *trial) suspect(f fault) {
	if t.current().Status == schemas.Pass {
		t.current().Status = schemas.Unsure
	}
	t.record(&t.Suspicions, f)
}

func (t *trial) record(findings *[]schemas.Finding, f fault) {
	about := schemas.Subject{Path: cmp.Or(f.spelt, f.path), From: f.from, Quoted: f.quoted, Got: f.got}
	finding := schemas.NewFinding(f.kind, f.boundary, about, t.scrub)
	if t.reported[finding.ID] {
		return
	}
	t.reported[finding.ID] = true
	if f.spelt != "" {
		finding.SetFiles(f.path, f.from, t.scrub)
	}
	finding.Check = t.current().Name
	finding.Bookkeeping = t.isSlip(f)
	finding.Evidence = f.evidence
	if finding.Evidence == "" {
		finding.Evidence = t.diff(f.path)
	}
	*findings = append(*findings, finding)
}

func (t *trial) suspectSize(boundary schemas.Boundary, paths ...string) {
	for _, path := range paths {
		t.suspect(fault{kind: schemas.TooLarge, boundary: boundary, path: path, evidence: tree.ErrTooLarge.Error()})
	}
}

func (t *trial) suspectEncoding(boundary schemas.Boundary, path string) {
	t.suspect(fault{kind: schemas.NotUTF8, boundary: boundary, path: path, evidence: "save the file as UTF-8"})
}

// suspectGaps says so where a boundary rests on evidence that has holes.
func (t *trial) suspectGaps(boundary schemas.Boundary) {
	if len(t.capture.Gaps) == 0 {
		return
	}
	t.suspect(fault{
		kind:     schemas.EvidenceLost,
		boundary: boundary,
		quoted:   t.current().Name,
		evidence: strings.Join(t.capture.Gaps, "\n"),
	})
}

// howChanged gives the first call or event that changed a path, and its diff.
func (t *trial) howChanged(name string) string {
	if len(t.reported) > findingsWithDiffs {
		return t.diff(name)
	}
	for _, actions := range [][]activity.Action{t.fromTranscript, t.fromKernel} {
		if action, found := firstWrite(actions, name); found {
			return action.Evidence + "\n" + t.diff(name)
		}
	}
	return t.diff(name)
}

func (t *trial) diff(path string) string {
	change, changed := t.change(path)
	switch {
	case !changed:
		return ""
	case len(t.reported) > findingsWithDiffs:
		return fmt.Sprintf("%s: was %s, now %s", path, change.Before.Kind, change.After.Kind)
	}
	return t.diffBetween(path, path)
}

// diffBetween compares one path as it was with another as it is.
func (t *trial) diffBetween(source, target string) string {
	change := tree.Change{Path: target, Before: t.Before[source], After: t.After[target]}
	return phrase.Shorten(textdiff.Unified(change), longestDiff)
}

// quote writes text as Python's repr does, because users' scripts match on these messages.
func quote(text string) string {
	mark := '\''
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		mark = '"'
	}
	var quoted strings.Builder
	quoted.WriteRune(mark)
	for _, r := range text {
		switch {
		case r == mark || r == '\\':
			quoted.WriteString(`\` + string(r))
		case strconv.IsPrint(r):
			quoted.WriteRune(r)
		case r < 0x100 && r != '\n' && r != '\r' && r != '\t':
			fmt.Fprintf(&quoted, `\x%02x`, r)
		default:
			quoted.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	quoted.WriteRune(mark)
	return quoted.String()
}
