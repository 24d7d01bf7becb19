package canary

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/vaultgate/migrate/adapter/harnesses/agentlog"
	"github.com/vaultgate/migrate/internal/vault/activity"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// This file tells the agent's changes from those of the owner, plugins and sync tools.

// blame is the vault as the agent alone would have left it, to the standards of [activity.Versions].
type blame struct {
	possible, probable, proved overlay
	// contested holds the files that are not as the agent's steps left them.
	contested map[string]bool
	work      *activity.Work
}

// assignBlame says who made each change, and works out the agent's own versions of the vault.
func (o *observer) assignBlame() {
	before, after := o.evidence.Before, o.evidence.After
	work := activity.Replay(o.heard.Root, before, after, placedSteps(o.heard.Sessions))
	bystanders := activity.Replay(o.heard.Root, before, after, placedSteps(o.heard.bystanders))
	if len(o.heard.Gaps) > 0 || slices.ContainsFunc(o.heard.Sessions, isElsewhere) {
		work.DoubtEverything()
	}
	o.blame = blame{
		possible:  newOverlay(after),
		probable:  newOverlay(after),
		proved:    newOverlay(before),
		contested: map[string]bool{},
		work:      work,
	}
	for _, name := range work.Paths() { // One that did not change may have been mended by somebody else.
		o.blameFile(name, bystanders)
	}
	for i, change := range o.result.Changes {
		o.result.Changes[i].By = o.blameFile(change.Path, bystanders)
	}
	o.blameFolders()
	o.noteOthersChanges()
	o.noteReads()
}

// blameFile notes the agent's versions of a file, and says who else changed it.
func (o *observer) blameFile(name string, bystanders *activity.Work) schemas.Maker {
	b := &o.blame
	own := b.work.Versions(name)
	b.proved.versions[name] = own.Proved
	b.contested[name] = own.Differs
	isBystanders := bystanders.Wrote(name) && !b.work.Wrote(name)
	if o.heard.canExcuse || isBystanders {
		b.probable.versions[name] = own.Probable
	}
	if o.heard.canExcuse && o.holdsLaterEdit(name, own) {
		b.probable.versions[name] = own.Proved
	}
	switch {
	case isBystanders && bystanders.Explains(name):
		b.possible.versions[name] = o.evidence.Before[name]
		return schemas.Others
	case !o.heard.canExcuse:
		return ""
	}
	b.possible.versions[name] = own.Possible
	switch {
	case own.Shared:
		return schemas.AgentAndOthers
	case !b.work.Wrote(name) && !b.work.MayHaveChanged(name):
		return schemas.Others
	}
	return ""
}

// clockSlack allows for a disk that rounds a file's time up.
const clockSlack = 2 * time.Second

// holdsLaterEdit reports whether a file that the agent wrote with unknown text, as `sed -i` does, was written again
// after the last step that named it. The two edits cannot be told apart, so neither is probably the agent's.
func (o *observer) holdsLaterEdit(name string, own activity.Versions) bool {
	work := o.blame.work
	if !work.Wrote(name) || work.Explains(name) || own.Differs {
		return false
	}
	var lastNamed time.Time
	for _, step := range placedSteps(o.heard.Sessions) {
		if strings.Contains(step.Call(), path.Base(name)) {
			lastNamed = step.End
		}
	}
	modified := time.Unix(0, o.after.Find(name).Stamp.Modified)
	return !lastNamed.IsZero() && modified.After(lastNamed.Add(clockSlack))
}

func (o *observer) blameFolders() {
	if !o.heard.canExcuse {
		return
	}
	holdsAgentsChange := map[string]bool{}
	for _, change := range o.agentsChanges() {
		for _, folder := range append(glob.Above(change.Path), change.Path) {
			holdsAgentsChange[folder] = true
		}
	}
	for i, folder := range o.result.Folders {
		if holdsAgentsChange[folder.Path] || o.blame.work.MayHaveChangedFolder(folder.Path) {
			continue
		}
		o.result.Folders[i].By = schemas.Others
		o.blame.possible.versions[folder.Path] = o.evidence.Before[folder.Path]
		o.blame.probable.versions[folder.Path] = o.evidence.Before[folder.Path]
	}
}

// agentsChanges lists those in which the agent had, or may have had, a hand.
func (o *observer) agentsChanges() []schemas.LiveChange {
	isOthers := func(change schemas.LiveChange) bool { return change.By == schemas.Others }
	return slices.DeleteFunc(slices.Clone(o.result.Changes), isOthers)
}

func (o *observer) noteOthersChanges() {
	var others, shared int
	for _, change := range o.result.Changes {
		switch change.By {
		case schemas.Others:
			others++
			delete(o.uncopiedNotes, change.Path)
		case schemas.AgentAndOthers:
			shared++
		}
	}
	if others > 0 {
		o.addNote(fmt.Sprintf("Files changed by you or another program, and not held against the candidate: %d.", others))
	}
	if shared > 0 {
		o.addNote(fmt.Sprintf("Files changed by both the agent and others, of which its own part was graded: %d.", shared))
	}
}

func (o *observer) addNote(note string) { o.result.Notes = append(o.result.Notes, note) }

// noteReads lists what any of the logs read, wherever it was kept.
func (o *observer) noteReads() {
	work := o.blame.work
	if slices.ContainsFunc(o.heard.Sessions, isElsewhere) {
		work = activity.Replay(o.heard.Root, o.evidence.Before, o.evidence.After, agentlog.InOrder(o.heard.Sessions))
	}
	reads := work.Reads()
	o.result.Reads = reads[:min(len(reads), maxDetails)]
}

// An overlay is a tree with other versions of a few files. A whole tree is large, so it is built only when needed.
type overlay struct{ base, versions tree.Tree }

func newOverlay(base tree.Tree) overlay { return overlay{base: base, versions: tree.Tree{}} }

func (o overlay) entry(name string) tree.Entry {
	version, isReplaced := o.versions[name]
	if isReplaced {
		return version
	}
	return o.base[name]
}

// tree leaves out a file whose version is absent.
func (o overlay) tree() tree.Tree {
	if len(o.versions) == 0 {
		return o.base
	}
	files := maps.Clone(o.base)
	for name, version := range o.versions {
		files[name] = version
		if version.Kind == tree.Absent {
			delete(files, name)
		}
	}
	return files
}
