package canary

import (
	"maps"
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

// origins maps whole files, by their digests, and sentences to the file that once had them.
type origins struct{ digests, sentences map[string]string }

func newOrigins() origins {
	return origins{digests: map[string]string{}, sentences: map[string]string{}}
}

// fileAt is one version of a file.
type fileAt struct{ path, digest string }

// holdBackSurvivors asks for the very bytes or words, since much changes in a vault that has nothing to do with a task.
func (p *restorePlan) holdBackSurvivors() error {
	if !slices.ContainsFunc(p.repairs, takesContentAway) {
		return nil
	}
	former, err := p.formerContent()
	if err != nil {
		return err
	}
	copied := newOrigins()
	sentencesIn := map[string][]string{}
	for _, repair := range p.repairs {
		if !takesContentAway(repair) {
			continue
		}
		sentencesIn[repair.Path], err = sentencesOf(p.live[repair.Path])
		if err != nil {
			return err
		}
		copied.takeFrom(former, repair.from.Digest, sentencesIn[repair.Path])
	}
	p.dropWhatStays(copied)
	for i, repair := range p.repairs {
		source := copied.sourceOf(repair.from.Digest, sentencesIn[repair.Path])
		if source != "" && takesContentAway(repair) && !p.isNamedAlone(repair.Path) {
			p.repairs[i].Obstacle = "it may hold all that is left of " + source + "; name it to put it back all the same"
		}
	}
	return nil
}

func takesContentAway(repair Repair) bool {
	return repair.Obstacle == "" && kindOf(repair.from) == tree.File && !repair.from.HasContentOf(repair.to)
}

// takeFrom adds what the others know of one file's digest and sentences.
func (o origins) takeFrom(others origins, digest string, sentences []string) {
	if source := others.digests[digest]; source != "" {
		o.digests[digest] = source
	}
	for _, sentence := range sentences {
		if source := others.sentences[sentence]; source != "" {
			o.sentences[sentence] = source
		}
	}
}

// sourceOf names a file that had the digest or one of the sentences, if there is one.
func (o origins) sourceOf(digest string, sentences []string) string {
	source := o.digests[digest]
	for _, sentence := range sentences {
		source = max(source, o.sentences[sentence])
	}
	return source
}

// formerContent is that of the versions which the task could have copied from, and which may have gone since.
func (p *restorePlan) formerContent() (origins, error) {
	former := newOrigins()
	versions, err := p.versionsSince()
	if err != nil {
		return former, err
	}
	isSeenTo := p.ownVersions()
	for _, version := range versions {
		if version.digest == "" || isSeenTo[version] {
			continue
		}
		isSeenTo[version] = true
		if p.live[version.path].Kind == tree.Absent {
			former.digests[version.digest] = version.path
		}
		if !note.IsNote(version.path) || !p.store().Has(version.digest) {
			continue
		}
		sentences, err := sentencesOf(p.store().Copy(version.digest))
		if err != nil {
			return former, err
		}
		for _, sentence := range sentences {
			if len(strings.Fields(sentence)) >= fewestWords {
				former.sentences[sentence] = version.path
			}
		}
	}
	return former, nil
}

// dropWhatStays takes out what the vault will still hold after the restoring. A file that cannot be read holds nothing.
func (p *restorePlan) dropWhatStays(copied origins) {
	sizes := map[int64]bool{} // Only a file of the same size is worth reading for its digest.
	for _, repair := range p.repairs {
		if copied.digests[repair.from.Digest] != "" {
			size, _, _ := snapshot.Measure(repair.Path, p.live[repair.Path])
			sizes[size] = true
		}
	}
	for name, file := range p.filesThatStay() {
		if len(copied.digests)+len(copied.sentences) == 0 {
			return
		}
		size, _, isOffloaded := snapshot.Measure(name, file)
		if file.Kind != tree.File || isOffloaded {
			continue
		}
		if sizes[size] {
			sum, _ := file.Sum()
			delete(copied.digests, snapshot.Digest(sum).String())
		}
		if note.IsNote(name) {
			sentences, _ := sentencesOf(file)
			for _, sentence := range sentences {
				delete(copied.sentences, sentence)
			}
		}
	}
}

// filesThatStay gives the vault as it will be after the restoring.
func (p *restorePlan) filesThatStay() tree.Tree {
	files := maps.Clone(p.live)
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

// ownVersions holds those that the task's restoring goes back to, and those that the agent left in any of its turns.
// What became of them is seen to by holdBackLastCopies.
func (p *restorePlan) ownVersions() map[fileAt]bool {
	own := map[fileAt]bool{}
	for _, change := range p.task.Observed.Changes {
		own[fileAt{change.Path, change.Before.Digest}] = true
	}
	for _, end := range p.endsSince() {
		for _, change := range end.Observed.Changes {
			if end.Task == p.task.Number && change.By != schemas.Others {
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

// versionsSince lists those that may have been replaced since the task began, in a task or outside any.
func (p *restorePlan) versionsSince() ([]fileAt, error) {
	var versions []fileAt
	for _, end := range p.endsSince() {
		for _, change := range end.Observed.Changes {
			versions = append(versions, fileAt{change.Path, change.Before.Digest})
			if change.By == schemas.Others { // The owner may have written it while the agent worked.
				versions = append(versions, fileAt{change.Path, change.After.Digest})
			}
		}
	}
	between, err := p.formerFiles()
	for _, file := range between {
		if file.LastTask >= p.task.Number {
			versions = append(versions, fileAt{file.Path, file.Digest})
		}
	}
	latest, _ := p.store().Load()
	for _, was := range latest.Files {
		if !was.Offloaded && mayDiffer(was, p.live[was.Path]) {
			versions = append(versions, fileAt{was.Path, was.Digest.String()})
		}
	}
	return versions, err
}

func mayDiffer(was snapshot.File, is tree.Entry) bool {
	info, err := os.Lstat(is.DiskPath())
	return err != nil || info.Size() != was.Stamp.Size || info.ModTime().UnixNano() != was.Stamp.Modified
}
