package canary

import (
	"os"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/canary/internal/snapshot"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// This file keeps a restoring from removing a copy whose original has gone since: in a later task, by the owner's hand,
// or in a turn of the session that the restoring does not go back to.

// fewestWords is the length below which two notes may well have the same sentence by chance.
const fewestWords = 4

// vanished maps what has left the vault's other files to the file that had it.
type vanished struct{ digests, sentences map[string]string }

// holdBackSurvivors asks for the very bytes or words, since much changes in a vault that has nothing to do with a task.
func (p *restorePlan) holdBackSurvivors() error {
	if !slices.ContainsFunc(p.repairs, takesContentAway) {
		return nil
	}
	gone, err := p.findVanished()
	if err != nil || len(gone.digests)+len(gone.sentences) == 0 {
		return err
	}
	for i, repair := range p.repairs {
		if !takesContentAway(repair) {
			continue
		}
		sentences, err := sentencesOf(p.live[repair.Path])
		if err != nil {
			return err
		}
		source := gone.digests[repair.from.Digest]
		for _, sentence := range sentences {
			source = max(source, gone.sentences[sentence])
		}
		if source != "" && !p.isNamedAlone(repair.Path) {
			p.repairs[i].Obstacle = "it may hold all that is left of " + source + "; name it to put it back all the same"
		}
	}
	return nil
}

func takesContentAway(repair Repair) bool {
	return repair.Obstacle == "" && kindOf(repair.from) == tree.File && !repair.from.HasContentOf(repair.to)
}

func (p *restorePlan) findVanished() (vanished, error) {
	gone := vanished{digests: map[string]string{}, sentences: map[string]string{}}
	changes := p.changesSince()
	isOwn := p.ownVersions()
	for _, change := range changes {
		if kindOf(change.Before) != tree.File || isOwn[fileAt{change.Path, change.Before.Digest}] {
			continue
		}
		if p.live[change.Path].Kind == tree.Absent {
			gone.digests[change.Before.Digest] = change.Path
		}
		if !note.IsNote(change.Path) || p.lacksCopy(change.Before) {
			continue
		}
		sentences, err := sentencesOf(p.kept(change.Before))
		if err != nil {
			return gone, err
		}
		for _, sentence := range sentences {
			if len(strings.Fields(sentence)) >= fewestWords {
				gone.sentences[sentence] = change.Path
			}
		}
	}
	for _, file := range p.versionsThatStay(changes) {
		described, err := snapshot.Describe(file)
		if err != nil {
			return gone, err
		}
		delete(gone.digests, described.Digest.String())
		sentences, err := sentencesOf(file)
		if err != nil {
			return gone, err
		}
		for _, sentence := range sentences {
			delete(gone.sentences, sentence)
		}
	}
	return gone, nil
}

// ownVersions holds those that the task's restoring goes back to, and those that any of its turns left.
// What became of them is seen to by holdBackLastCopies.
func (p *restorePlan) ownVersions() map[fileAt]bool {
	own := map[fileAt]bool{}
	for _, change := range p.task.Observed.Changes {
		own[fileAt{change.Path, change.Before.Digest}] = true
	}
	for _, end := range p.endsSince() {
		for _, change := range end.Observed.Changes {
			if end.Task == p.task.Number {
				own[fileAt{change.Path, change.After.Digest}] = true
			}
		}
	}
	return own
}

// endsSince lists the gradings of the task's turns and of later tasks.
func (p *restorePlan) endsSince() (ends []*schemas.Entry) {
	for _, entry := range p.ledger.entries {
		if entry.Start != nil {
			ends = nil
		}
		if entry.Observed != nil && entry.Task >= p.task.Number {
			ends = append(ends, entry)
		}
	}
	return ends
}

// fileAt is one version of a file.
type fileAt struct{ path, digest string }

// versionsThatStay gives the files at those paths, and the repaired ones, as they will be after the restoring.
func (p *restorePlan) versionsThatStay(changes []schemas.LiveChange) tree.Tree {
	files := tree.Tree{}
	for _, change := range changes {
		files[change.Path] = p.live[change.Path]
	}
	for _, repair := range p.repairs {
		if repair.Obstacle != "" {
			continue
		}
		delete(files, repair.Path)
		if !p.lacksCopy(repair.to) {
			files[repair.Path] = p.kept(repair.to)
		}
	}
	return files
}

// changesSince lists those of the task's turns and of later tasks, and those made since the latest snapshot.
func (p *restorePlan) changesSince() (changes []schemas.LiveChange) {
	for _, end := range p.endsSince() {
		changes = append(changes, end.Observed.Changes...)
	}
	latest, _ := p.store().Load()
	for _, was := range latest.Files {
		if !was.Offloaded && mayDiffer(was, p.live[was.Path]) {
			changes = append(changes, schemas.LiveChange{Path: was.Path, Before: versionOf(was)})
		}
	}
	for name, entry := range p.live {
		if entry.Kind == tree.File && latest.Find(name).Kind == tree.Absent {
			changes = append(changes, schemas.LiveChange{Path: name})
		}
	}
	return changes
}

func mayDiffer(was snapshot.File, is tree.Entry) bool {
	info, err := os.Lstat(is.DiskPath())
	return err != nil || info.Size() != was.Stamp.Size || info.ModTime().UnixNano() != was.Stamp.Modified
}
