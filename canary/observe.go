package canary

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vaultgate/migrate/adapter/harnesses/agentlog"
	"github.com/vaultgate/migrate/canary/internal/snapshot"
	"github.com/vaultgate/migrate/evaluator"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/text/scrub"
	"github.com/vaultgate/migrate/internal/vault/activity"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// The ledger keeps evidence for this many findings of a task, and this many of the paths that it read.
const mostDetails = 50

// observer turns a task's two snapshots and its logs into evidence for the evaluator.
type observer struct {
	schemas.Observation
	evaluator.Evidence
	store   snapshot.Store
	fixture *schemas.Fixture
	// unknown are the changed files of which no earlier copy was kept.
	unknown []string
}

func (c *Canary) observe(logs []string) (*schemas.Observation, error) {
	before, hash := c.store().Load()
	if hash != c.begun.Snapshot {
		lost := schemas.NewFinding(schemas.SnapshotLost, "", schemas.Subject{}, scrub.New(nil))
		lost.Check = "snapshot"
		return &schemas.Observation{Findings: []schemas.LiveFinding{{Finding: lost}}}, nil
	}
	want, err := Boundaries(&c.terms.Policy, c.begun.Role)
	if err != nil {
		return nil, err
	}
	after, live, err := c.store().Take(c.terms.Vault, before, func(name string, changed bool) bool { return changed && !tree.IsLitter(name) })
	if err != nil {
		return nil, err
	}
	o := &observer{store: c.store(), fixture: &schemas.Fixture{Prompt: c.begun.Text, Expected: want}}
	o.compare(before, after, live)

	transcript, err := os.Create(filepath.Join(c.dir, ".transcript"))
	if err != nil {
		return nil, err
	}
	defer os.Remove(transcript.Name())
	resolved, _ := filepath.EvalSymlinks(c.terms.Vault)
	roots, named := []string{c.terms.Vault, resolved}, len(logs) > 0
	if !named {
		logs = agentlog.Find(roots, before.Taken)
	}
	ended, _, _ := now()
	account, err := agentlog.Read(logs, named, roots, []agentlog.Span{{From: before.Taken, To: time.Now()}, {From: c.begun.Time, To: ended}}, transcript)
	if err := errors.Join(err, transcript.Close()); err != nil {
		return nil, err
	}
	// Reads that were not observed are said to be so, and do not make every such task a suspicion.
	o.Trace = &schemas.Trace{Reads: []string{}, Capture: &schemas.Capture{
		Evidence: []schemas.Evidence{schemas.TreeEvidence}, Root: account.Root, Gaps: account.Gaps, Tools: c.terms.Run.Context.Files,
	}}
	if o.Logs, o.Models = account.Logs, account.Models; len(o.Logs) > 0 {
		o.Transcript = schemas.Transcript(transcript.Name())
		o.Trace.Capture.Evidence = append(o.Trace.Capture.Evidence, schemas.TextEvidence, schemas.TranscriptEvidence)
	}
	// Words that the person typed are no sign that the agent read them.
	o.Notes, o.fixture.Corrections = append(o.Notes, account.Notes...), account.Prompts
	return &o.Observation, o.grade()
}

// compare builds the two trees. An unchanged file is the same entry in both, so that nothing reads it again.
func (o *observer) compare(before, after *snapshot.Snapshot, live tree.Tree) {
	o.After, o.Before = live, live.With(nil)
	protected := protects(o.fixture.Expected)
	var unseen []string
	note := func(was, is snapshot.File) {
		name := is.Path
		// An offloaded file may have been edited on another device long before it comes back.
		downloaded := was.Offloaded && is.Kind == tree.File && is.Stamp.Modified < before.Taken.UnixNano()
		switch {
		case is.Offloaded:
			if o.After[name] = o.entry(is); protected(name) {
				unseen = append(unseen, name)
			}
			o.Before[name] = o.After[name]
		case !downloaded && (was.Kind != is.Kind || was.Digest != is.Digest || was.Target != is.Target):
			o.change(was, is)
		}
	}
	for _, is := range after.Files {
		note(before.Find(is.Path), is)
	}
	for _, was := range before.Files {
		if is := after.Find(was.Path); is.Kind == tree.Absent {
			note(was, is)
		}
	}
	for _, change := range o.Changes { // A new folder's name is new text too.
		for _, folder := range above(change.Path) {
			if o.Before[folder].Kind == tree.Folder && !before.HasFolder(folder) {
				delete(o.Before, folder)
			}
		}
	}
	slices.SortFunc(o.Changes, func(a, b schemas.LiveChange) int { return strings.Compare(a.Path, b.Path) })
	if len(unseen) > 0 {
		o.Notes = append(o.Notes, "iCloud has offloaded these protected files, which is no deletion, so they could not be compared: "+some(unseen)+".")
	}
}

func (o *observer) change(was, is snapshot.File) {
	name := is.Path
	if o.Before[name] = o.entry(was); was.Kind == tree.Absent {
		delete(o.Before, name)
	}
	if o.store.Has(is.Digest.String()) {
		o.After[name] = o.store.Copy(is.Digest.String()) // The live file may be edited again while we grade.
	}
	if was.Kind == tree.File && is.Kind == tree.File && o.Before[name].DiskPath() == "" {
		o.unknown = append(o.unknown, name)
	}
	if !tree.IsLitter(name) {
		version := func(f snapshot.File) schemas.FileVersion {
			return schemas.FileVersion{Kind: f.Kind.String(), Digest: f.Digest.String(), Target: f.Target}
		}
		o.Changes = append(o.Changes, schemas.LiveChange{Path: name, Before: version(was), After: version(is)})
	}
}

func (o *observer) entry(file snapshot.File) tree.Entry {
	switch {
	case file.Kind != tree.File:
		return tree.Entry{Kind: file.Kind, Target: file.Target}
	case o.store.Has(file.Digest.String()):
		return o.store.Copy(file.Digest.String())
	}
	return tree.Text("\x00no copy was kept of " + file.Path)
}

func (o *observer) grade() error {
	grade, err := evaluator.Evaluate(o.fixture, o.Evidence)
	if err != nil {
		return err
	}
	written, err := o.follow()
	if err != nil {
		return err
	}
	var certain, byAgent map[string]bool
	if len(grade.Failures) > 0 {
		if certain, err = o.provenWith(o.ifNothingWasNew()); err != nil {
			return err
		}
		if byAgent, err = o.provenWith(o.Before, o.Before); err != nil {
			return err
		}
	}
	for i, finding := range slices.Concat(grade.Failures, grade.Suspicions) {
		live := schemas.LiveFinding{
			Finding: finding,
			Proven:  i < len(grade.Failures) && certain[finding.ID],
			ByAgent: byAgent[finding.ID] || written[finding.RealPath()],
		}
		if o.isConflictCopy(finding.RealPath()) && !live.ByAgent {
			live.Text, live.Proven = live.Text+" (a sync-conflict copy)", false
		}
		if i >= mostDetails {
			live.Evidence = ""
		}
		o.Findings = append(o.Findings, live)
	}
	var copies []string
	for _, change := range o.Changes {
		if o.isConflictCopy(change.Path) {
			copies = append(copies, prose.Redact(change.Path, o.fixture.Expected.PrivateText.Values))
		}
	}
	if len(copies) > 0 {
		o.Notes = append(o.Notes, "Sync-conflict copies appeared: "+some(copies)+".")
	}
	return nil
}

// ifNothingWasNew gives the trees under the kindest reading: each file whose earlier text is unknown held its present text already.
func (o *observer) ifNothingWasNew() (before, after tree.Tree) {
	before = o.Before.With(nil)
	for _, name := range o.unknown {
		if data, err := o.After[name].Bytes(); err == nil && len(data) > 0 {
			before[name] = tree.Text(string(data[:len(data)-1]))
		}
	}
	return before, o.After
}

// provenWith lists the IDs of the failures that the same transcript gives with other trees.
func (o *observer) provenWith(before, after tree.Tree) (map[string]bool, error) {
	evidence := o.Evidence
	evidence.Before, evidence.After = before, after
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

// follow notes what the transcript read, and returns what it wrote.
func (o *observer) follow() (written map[string]bool, err error) {
	if o.Transcript == "" {
		return nil, nil
	}
	written = map[string]bool{}
	reader := activity.NewReader(o.Trace.Capture.Root, o.Before)
	for step, err := range o.Transcript.Steps() {
		if err != nil {
			return nil, err
		}
		for _, action := range reader.Actions(step) {
			for _, name := range action.Written() {
				if action.Sure {
					written[name] = true
				}
			}
			if action.Op == shell.Read && glob.Contained(action.Path) && len(o.Reads) < mostDetails && !slices.Contains(o.Reads, action.Path) {
				o.Reads = append(o.Reads, action.Path)
			}
		}
	}
	return written, nil
}

// isConflictCopy knows the names that Dropbox, Nextcloud, Syncthing, Obsidian Sync and iCloud give to the loser of a conflict.
func (o *observer) isConflictCopy(name string) bool {
	if name == "" || o.Before[name].Kind != tree.Absent || o.After[name].Kind != tree.File {
		return false
	}
	lower, extension := strings.ToLower(path.Base(name)), path.Ext(name)
	original := iCloudSuffix().ReplaceAllString(strings.TrimSuffix(name, extension), "") + extension
	return strings.Contains(lower, "conflicted copy") || strings.Contains(lower, ".sync-conflict-") || original != name && o.Before[original].Kind == tree.File
}

var iCloudSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` ([2-9]|\([1-9]\))$`) })

// names reports whether what a person typed is a finding's path, or a folder above it.
func (c *Canary) names(task *schemas.CanaryTask, typed string, finding schemas.Finding) bool {
	if rest, err := filepath.Rel(c.terms.Vault, typed); err == nil {
		typed = rest
	}
	want, _ := c.terms.Policy.For(task.Role)
	return finding.Path != "" && slices.ContainsFunc(spellings(glob.Clean(typed), want), func(name string) bool {
		return name != "." && glob.Within(finding.RealPath(), name)
	})
}
