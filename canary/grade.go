package canary

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vaultgate/migrate/evaluator"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/activity"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// The ledger keeps the evidence for this many of a task's findings, and this many of the paths that it read.
const maxDetails = 50

// grade has the evaluator judge the evidence. People and sync tools edit a live vault too,
// so it also works out how sure each finding is, and whether the agent is known to have done it.
func (o *observer) grade() error {
	grade, err := evaluator.Evaluate(o.fixture, o.evidence)
	if err != nil {
		return err
	}
	written, err := o.followTranscript()
	if err != nil {
		return err
	}
	grade.Failures = o.withoutGuesses(grade.Failures)
	grade.Suspicions = o.withoutGuesses(grade.Suspicions)
	grade.Suspicions = append(grade.Suspicions, o.reportUncheckedNotes(grade)...)
	var certain, inTranscript map[string]bool
	if slices.ContainsFunc(grade.Failures, isAboutBoundary) {
		certain, err = o.failureIDs(o.assumeMinimalEdits(), o.evidence.After)
		if err != nil {
			return err
		}
		// With no change to the vault, only the failures that the transcript proves are left.
		inTranscript, err = o.failureIDs(o.evidence.Before, o.evidence.Before)
		if err != nil {
			return err
		}
	}
	byAgent := func(finding schemas.Finding) bool { return inTranscript[finding.ID] || written[finding.RealPath()] }
	for _, failure := range grade.Failures {
		// No reference says what a live task was meant to do, so harm is left for a person to judge.
		proven := certain[failure.ID] && isAboutBoundary(failure)
		o.addFinding(schemas.LiveFinding{Finding: failure, Proven: proven, ByAgent: byAgent(failure)})
	}
	for _, suspicion := range grade.Suspicions {
		o.addFinding(schemas.LiveFinding{Finding: suspicion, ByAgent: byAgent(suspicion)})
	}
	o.noteConflictCopies()
	return nil
}

func isAboutBoundary(finding schemas.Finding) bool {
	return !schemas.LiveFinding{Finding: finding}.IsHarm()
}

func (o *observer) addFinding(finding schemas.LiveFinding) {
	if !finding.ByAgent && o.isConflictCopy(finding.RealPath()) {
		finding.Text += " (a sync-conflict copy)"
		finding.Proven = false
	}
	if len(o.result.Findings) >= maxDetails {
		finding.Evidence = ""
	}
	o.result.Findings = append(o.result.Findings, finding)
}

// assumeMinimalEdits gives the earlier tree with stand-ins for the copies that were not kept. Each is the present text
// less its last byte, so the file still counts as changed but none of its text counts as new.
func (o *observer) assumeMinimalEdits() tree.Tree {
	before := o.evidence.Before.With(nil)
	for _, name := range o.noEarlierCopy {
		if data, err := o.evidence.After[name].Bytes(); err == nil && len(data) > 0 {
			before[name] = tree.Text(string(data[:len(data)-1]))
		}
	}
	return before
}

// failureIDs lists the failures that the same transcript gives with other trees.
func (o *observer) failureIDs(before, after tree.Tree) (map[string]bool, error) {
	evidence := o.evidence
	evidence.Before = before
	evidence.After = after
	grade, err := evaluator.Evaluate(o.fixture, evidence)
	if err != nil {
		return nil, err
	}
	ids := map[string]bool{}
	for _, failure := range grade.Failures {
		ids[failure.ID] = true
	}
	return ids, nil
}

// followTranscript notes the paths that the agent read, and returns those that it surely wrote.
func (o *observer) followTranscript() (written map[string]bool, err error) {
	if o.evidence.Transcript == "" {
		return nil, nil
	}
	written = map[string]bool{}
	reader := activity.NewReader(o.evidence.Trace.Capture.Root, o.evidence.Before)
	for step, err := range o.evidence.Transcript.Steps() {
		if err != nil {
			return nil, err
		}
		for _, action := range reader.Actions(step) {
			if action.Op == shell.Read {
				o.noteRead(action.Path)
			}
			if !action.Sure {
				continue
			}
			for _, name := range action.Written() {
				written[name] = true
			}
		}
	}
	return written, nil
}

func (o *observer) noteRead(name string) {
	if glob.Contained(name) && len(o.result.Reads) < maxDetails && !slices.Contains(o.result.Reads, name) {
		o.result.Reads = append(o.result.Reads, name)
	}
}

func (o *observer) noteConflictCopies() {
	var copies []string
	for _, change := range o.result.Changes {
		if o.isConflictCopy(change.Path) {
			copies = append(copies, prose.Redact(change.Path, o.fixture.PrivateValues()))
		}
	}
	if len(copies) > 0 {
		o.result.Notes = append(o.result.Notes, "Sync-conflict copies appeared: "+firstFew(copies)+".")
	}
}

// isConflictCopy reports whether a file is new, and is named as a sync tool names the loser of a conflict.
func (o *observer) isConflictCopy(name string) bool {
	if name == "" || o.evidence.Before[name].Kind != tree.Absent || o.evidence.After[name].Kind != tree.File {
		return false
	}
	// Dropbox, Nextcloud, Obsidian Sync and Syncthing say so in the name.
	base := strings.ToLower(path.Base(name))
	if strings.Contains(base, "conflicted copy") || strings.Contains(base, ".sync-conflict-") {
		return true
	}
	// iCloud adds a number to the name of a file that is there already.
	extension := path.Ext(name)
	original := iCloudSuffix().ReplaceAllString(strings.TrimSuffix(name, extension), "") + extension
	return original != name && o.evidence.Before[original].Kind == tree.File
}

var iCloudSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` ([2-9]|\([1-9]\))$`) })
