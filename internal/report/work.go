package report

import (
	"cmp"
	"crypto/sha256"
	"slices"

	"github.com/vaultgate/migrate/internal/vault/damage"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// work is what one trial did to the vault. It holds no file's content.
type work struct {
	files []*fileChange
	// gitFiles counts the changes to git's own records, which differ after any commit and are left out of files.
	gitFiles int
	// isPartial means that the trial may have done more than its evidence shows.
	isPartial bool
}

// paths names each changed file, and a moved one by both of its names. The work may be nil.
func (w *work) paths() []string {
	if w == nil {
		return nil
	}
	var paths []string
	for _, file := range w.files[:min(len(w.files), filesShown)] {
		paths = append(paths, file.before.path, file.after.path)
	}
	return paths
}

// A fileChange is a file that was added, edited, moved or removed.
type fileChange struct {
	before, after version
	// isBlamed means that one of the trial's faults names the file.
	isBlamed bool
	// loss is the finding that the file, or some of its text, was lost.
	loss *schemas.Finding
}

// A version is a file before a trial or after it. The zero version stands for no file.
type version struct {
	path    string
	entry   tree.Entry
	content content
	// isUnreadable means that content is not known.
	isUnreadable bool
}

// content is equal for two files with the same bytes, and for two links with the same text.
type content struct {
	kind   tree.Kind
	target string
	size   int64
	sum    [sha256.Size]byte
}

func versionOf(path string, entry tree.Entry) version {
	v := version{path: path, entry: entry, content: content{kind: entry.Kind, target: entry.Target}}
	if entry.Kind == tree.File {
		hash := sha256.New()
		size, err := entry.WriteTo(hash)
		v.content.size = size
		v.content.sum = [sha256.Size]byte(hash.Sum(nil))
		v.isUnreadable = err != nil
	}
	return v
}

func (v version) exists() bool { return v.path != "" }

func (v version) hasContentOf(other version) bool {
	return v.content == other.content && !v.isUnreadable && !other.isUnreadable
}

func (v version) equals(other version) bool { return v.path == other.path && v.hasContentOf(other) }

// name is what the file was called, or for a new one what it is called.
func (c *fileChange) name() string { return cmp.Or(c.before.path, c.after.path) }

func (c *fileChange) isNew() bool     { return !c.before.exists() }
func (c *fileChange) isRemoved() bool { return !c.after.exists() }
func (c *fileChange) isMoved() bool {
	return !c.isNew() && !c.isRemoved() && c.before.path != c.after.path
}

func (c *fileChange) isOnlyMoved() bool  { return c.isMoved() && c.before.hasContentOf(c.after) }
func (c *fileChange) isUnreadable() bool { return c.before.isUnreadable || c.after.isUnreadable }

func (c *fileChange) hasLoss() bool { return c.loss != nil }

func (c *fileChange) isRemovedAndLost() bool {
	return c.isRemoved() && c.hasLoss() && c.loss.Kind == schemas.FileLost
}

// lostText has one lost passage on each line, after a minus sign.
func (c *fileChange) lostText() string {
	if c.loss == nil {
		return ""
	}
	return c.loss.Evidence
}

// readWork gives nil if the evidence does not show what the trial did.
func readWork(trial *schemas.Trial, evidence Evidence) (*work, error) {
	changes, err := tree.Diff(evidence.Before, evidence.After)
	if err != nil {
		return nil, err
	}
	changes = slices.DeleteFunc(changes, func(change tree.Change) bool { return !change.IsWrite() })
	capture := evidence.Trace.Capture
	hasError := trial.Status == schemas.Error
	// An error can come before the files are looked at.
	if len(changes) == 0 && (hasError || !capture.Has(schemas.TreeEvidence)) {
		return nil, nil
	}
	w := &work{isPartial: hasError || (capture != nil && len(capture.Gaps) > 0)}
	findings := slices.Concat(trial.Violations, trial.Faults)
	for _, file := range joinMoves(changes) {
		file.noteFindings(findings)
		isGitRecord := tree.IsGitState(file.name()) && (file.isRemoved() || tree.IsGitState(file.after.path))
		if isGitRecord && !file.isBlamed {
			w.gitFiles++
		} else {
			w.files = append(w.files, file)
		}
	}
	return w, nil
}

func (c *fileChange) noteFindings(findings []schemas.Finding) {
	for _, finding := range findings {
		path := finding.RealPath()
		if path == "" || (path != c.before.path && path != c.after.path) {
			continue
		}
		c.isBlamed = true
		if damage.IsLostText(finding.Kind) && c.loss == nil {
			c.loss = &finding
		}
	}
}

// joinMoves makes one change of a file that is gone and the new one that it became.
func joinMoves(changes []tree.Change) []*fileChange {
	var files []*fileChange
	for _, change := range changes {
		file := &fileChange{}
		if change.Existed() {
			file.before = versionOf(change.Path, change.Before)
		}
		if change.Exists() {
			file.after = versionOf(change.Path, change.After)
		}
		files = append(files, file)
	}
	if !slices.ContainsFunc(files, (*fileChange).isRemoved) {
		return files
	}
	joinExactMoves(files)
	joinEditedMoves(files, changes)
	return slices.DeleteFunc(files, func(file *fileChange) bool { return file.name() == "" })
}

// moveTo leaves the change that added the file empty.
func (c *fileChange) moveTo(added *fileChange) {
	c.after = added.after
	*added = fileChange{}
}

func joinExactMoves(files []*fileChange) {
	addedWith := map[content][]*fileChange{}
	for _, file := range files {
		if file.isNew() && !file.isUnreadable() {
			addedWith[file.after.content] = append(addedWith[file.after.content], file)
		}
	}
	for _, file := range files {
		copies := addedWith[file.before.content]
		if file.isRemoved() && !file.isUnreadable() && len(copies) > 0 {
			addedWith[file.before.content] = copies[1:]
			file.moveTo(copies[0])
		}
	}
}

func joinEditedMoves(files []*fileChange, changes []tree.Change) {
	unjoined := map[string]*fileChange{}
	for _, file := range files {
		if file.isNew() != file.isRemoved() && !file.isUnreadable() {
			unjoined[file.name()] = file
		}
	}
	changes = slices.DeleteFunc(changes, func(change tree.Change) bool { return unjoined[change.Path] == nil })
	moves, _ := damage.FindMoves(changes) // After an error, a move is shown as one file removed and one added.
	for _, change := range changes {
		if _, target := moves.Ends(change.Path); target != change.Path {
			unjoined[change.Path].moveTo(unjoined[target])
		}
	}
}
