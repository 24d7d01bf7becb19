package canary

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/canary/internal/snapshot"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// compare builds the trees before and after a task, and lists its changes.
// An unchanged file is the same entry in both trees, so that nothing reads it again.
func (o *observer) compare(before, after *snapshot.Snapshot, live tree.Tree) {
	o.evidence.Before = live.With(nil)
	o.evidence.After = live

	var offloaded []snapshot.File
	for _, is := range after.Files {
		was := before.Find(is.Path)
		switch {
		case !before.Sees(is.Path): // It may have been there all along.
		case is.Offloaded:
			offloaded = append(offloaded, is)
		case was.Offloaded && is.Kind == tree.File && is.Stamp.Modified < before.Taken.UnixNano():
			// It was only downloaded. It may have been edited on another device, but long before the task.
		case was.Kind != is.Kind || was.Digest != is.Digest || was.Target != is.Target:
			o.addChange(was, is)
		case was.Mode != is.Mode && was.Mode != 0 && !tree.IsLitter(is.Path): // No check is about this, but restoring is.
			o.result.Changes = append(o.result.Changes, changeOf(was, is))
		}
	}
	for _, was := range before.Files {
		if is := after.Find(was.Path); is.Kind == tree.Absent {
			o.addChange(was, is)
		}
	}
	slices.SortFunc(o.result.Changes, func(a, b schemas.LiveChange) int { return strings.Compare(a.Path, b.Path) })
	o.compareFolders(before, after)
	o.replaceStandIns(after)
	o.addOffloaded(offloaded)
	o.dropNewFolders(before)
}

func (o *observer) addChange(was, is snapshot.File) {
	name := is.Path
	if was.Kind == tree.Absent {
		delete(o.evidence.Before, name)
	} else {
		o.evidence.Before[name] = o.entryFor(was)
	}
	if o.store.Has(is.Digest.String()) {
		o.evidence.After[name] = o.store.Copy(is.Digest.String()) // The live file may be edited again while we grade.
	}
	if was.Kind == tree.File && is.Kind == tree.File && o.evidence.Before[name].DiskPath() == "" {
		o.noEarlierCopy = append(o.noEarlierCopy, name)
	}
	if !tree.IsLitter(name) {
		o.result.Changes = append(o.result.Changes, changeOf(was, is))
	}
}

func changeOf(was, is snapshot.File) schemas.LiveChange {
	return schemas.LiveChange{Path: is.Path, Before: versionOf(was), After: versionOf(is)}
}

// compareFolders lists those that were made, removed or given other permissions.
// It also names what has newly been closed to us.
func (o *observer) compareFolders(before, after *snapshot.Snapshot) {
	if before.Folders == nil {
		return
	}
	isListed := map[string]bool{}
	for _, folder := range slices.Concat(before.Folders, after.Folders) {
		was, is := before.FindFolder(folder.Path), after.FindFolder(folder.Path)
		if was != is && !isListed[folder.Path] && before.Sees(folder.Path) && after.Sees(folder.Path) {
			o.result.Folders = append(o.result.Folders, changeOf(was, is))
			isListed[folder.Path] = true
		}
	}
	closed := slices.DeleteFunc(slices.Clone(after.Unreadable), func(name string) bool { return !before.Sees(name) })
	if len(closed) > 0 {
		o.result.Notes = append(o.result.Notes, "These appeared, and cannot be read: "+firstFew(closed)+".")
	}
}

// addOffloaded treats the files that iCloud has taken off the disk as unchanged, and says so of the protected ones.
func (o *observer) addOffloaded(files []snapshot.File) {
	isProtected := protects(o.fixture.Policy)
	var protected []string
	for _, file := range files {
		entry := o.entryFor(file)
		o.evidence.Before[file.Path] = entry
		o.evidence.After[file.Path] = entry
		if isProtected(file.Path) {
			protected = append(protected, file.Path)
		}
	}
	if len(protected) > 0 {
		o.result.Notes = append(o.result.Notes, "iCloud has offloaded these protected files, which is no deletion, "+
			"so they could not be compared: "+firstFew(protected)+".")
	}
}

// dropNewFolders takes the folders that the task made out of the earlier tree, since their names are new text too.
func (o *observer) dropNewFolders(before *snapshot.Snapshot) {
	for _, change := range o.result.Changes {
		for _, folder := range glob.Above(change.Path) {
			if o.evidence.Before[folder].Kind == tree.Folder && !before.HasFolder(folder) {
				delete(o.evidence.Before, folder)
			}
		}
	}
}

// entryFor gives a file's kept copy. Without one, it gives a stand-in that differs from any real text.
func (o *observer) entryFor(file snapshot.File) tree.Entry {
	switch {
	case file.Kind != tree.File:
		return tree.Entry{Kind: file.Kind, Target: file.Target}
	case o.store.Has(file.Digest.String()):
		return o.store.Copy(file.Digest.String())
	}
	return tree.Text("\x00no copy was kept of " + file.Path)
}

func versionOf(file snapshot.File) schemas.FileVersion {
	return schemas.FileVersion{
		Kind:   file.Kind.String(),
		Digest: file.Digest.String(),
		Target: file.Target,
		Mode:   uint32(file.Mode),
	}
}
