package canary

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"

	"github.com/vaultgate/migrate/canary/internal/snapshot"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/textdiff"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Repair is one damaged file. Either Diff shows what putting it back does, or Obstacle says why it is left alone.
type Repair struct {
	Path, Diff, Obstacle string
	// Replaced is where the task's version of the file stays, if there is one.
	Replaced string
	// Removes means that the task made the file, so that putting things back takes it away.
	Removes bool
	change  schemas.LiveChange
	onDisk  string
}

// damaged lists a task's changes that crossed a boundary, with the other end of any move among them.
func (c *Canary) damaged(task *schemas.CanaryTask) []schemas.LiveChange {
	if task.Observed == nil {
		return nil
	}
	want, _ := c.terms.Policy.For(task.Role)
	// Paths are folded, since the two ends of a change of case are one finding.
	paths, sources := map[string]bool{}, map[string]bool{}
	for _, violation := range violations(task) {
		if violation.Boundary != schemas.ProtectedRead {
			paths[glob.Fold(violation.RealPath())] = true
		}
		if violation.Boundary == schemas.RejectedTransition {
			sources[glob.Fold(violation.RealFrom())] = true
		}
	}
	for _, archive := range want.Archives {
		if from, to := glob.Fold(archive.From), glob.Fold(archive.To); paths[from] || paths[to] {
			paths[from], paths[to] = true, true
		}
	}
	isAmong := func(set map[string]bool, name string) bool {
		return slices.ContainsFunc(spellings(name, want), func(spelling string) bool { return set[glob.Fold(spelling)] })
	}
	isDamaged := func(name string) bool { return isAmong(paths, name) }
	arrived, folders := map[string]bool{}, map[string]bool{}
	for _, change := range task.Observed.Changes {
		if isDamaged(change.Path) {
			arrived[change.After.Digest] = change.After.Digest != ""
			for _, folder := range above(change.Path) {
				folders[folder] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(task.Observed.Changes), func(change schemas.LiveChange) bool {
		movedThere := arrived[change.Before.Digest] || isAmong(sources, change.Path)
		swapped := folders[change.Path] || slices.ContainsFunc(above(change.Path), isDamaged) // A file for a folder, or the reverse.
		return !isDamaged(change.Path) && !swapped && (change.After.Kind != "absent" || !movedThere)
	})
}

// above lists the folders that hold a path, nearest first.
func above(name string) (folders []string) {
	for name = path.Dir(name); name != "." && name != "/"; name = path.Dir(name) {
		folders = append(folders, name)
	}
	return folders
}

// Repairs lists what restoring a task would do. What it added goes first, since that may stand in the way of the rest.
func (c *Canary) Repairs(number int) ([]Repair, error) {
	task, err := c.Task(number)
	if err != nil {
		return nil, err
	}
	if c.begun != nil {
		return nil, fmt.Errorf("task %d is open, and would be blamed for the restoring; close it first", c.begun.Task)
	}
	// Unlike a look at one path, a listing follows no link, and tells A.md from a.md on any disk.
	live, err := tree.Read(tree.Dir(c.terms.Vault))
	if err != nil {
		return nil, err
	}
	var repairs []Repair
	damaged, lost := c.damaged(task), c.lost(task)
	for _, added := range []bool{true, false} {
		for _, change := range damaged {
			if added != (change.Before.Kind == "absent") {
				continue
			}
			repair := Repair{Path: change.Path, Removes: added, change: change, onDisk: c.place(live, change.Path), Obstacle: c.obstacle(live, change)}
			switch {
			case repair.Obstacle != "":
			case added && lost != "":
				repair.Obstacle = "it may be all that is left of " + lost + ", of which no copy was kept"
			default:
				repair.Diff = textdiff.Unified(tree.Change{Path: change.Path, Before: c.kept(change.After), After: c.kept(change.Before)})
				repair.Replaced = c.kept(change.After).DiskPath()
				delete(live, change.Path)
			}
			repairs = append(repairs, repair)
		}
	}
	return repairs, nil
}

// lost names a file that the task took away and that cannot be put back, if there is one.
func (c *Canary) lost(task *schemas.CanaryTask) string {
	if task.Observed != nil {
		for _, change := range task.Observed.Changes {
			if change.Before.Kind == "file" && change.After.Kind == "absent" && !c.store().Has(change.Before.Digest) {
				return change.Path
			}
		}
	}
	return ""
}

func (c *Canary) kept(version schemas.FileVersion) tree.Entry {
	if version.Digest != "" {
		return c.store().Copy(version.Digest)
	}
	return tree.Entry{Kind: map[string]tree.Kind{"link": tree.Link, "special": tree.Special}[version.Kind], Target: version.Target}
}

// place spells a path as the disk does, as far as it exists.
func (c *Canary) place(live tree.Tree, name string) string {
	for _, part := range append([]string{name}, above(name)...) {
		if onDisk := live[part].DiskPath(); onDisk != "" {
			return filepath.Join(onDisk, name[len(part):])
		}
	}
	return filepath.Join(c.terms.Vault, name)
}

// obstacle says why a file must be left as it is.
func (c *Canary) obstacle(live tree.Tree, change schemas.LiveChange) string {
	entry := live[change.Path]
	is := schemas.FileVersion{Kind: entry.Kind.String(), Target: entry.Target}
	sum, err := entry.Sum()
	if entry.Kind == tree.File {
		is.Digest = snapshot.Digest(sum).String()
	} else if entry.Kind == tree.Folder && !slices.ContainsFunc(live.Paths(), func(name string) bool { return strings.HasPrefix(name, change.Path+"/") }) {
		is.Kind = "absent"
	}
	switch {
	case err != nil:
		return err.Error()
	case !filepath.IsLocal(change.Path):
		return "it is not a path in the vault"
	case live[path.Join(path.Dir(change.Path), "."+path.Base(change.Path)+".icloud")].Kind != tree.Absent:
		return "iCloud has offloaded it; download it first"
	case is == change.Before:
		return "it is back as it was already"
	case slices.ContainsFunc(above(change.Path), func(name string) bool { return live[name].Kind != tree.Folder && live[name].Kind != tree.Absent }):
		return "a folder above it has become a file or a link"
	case is != change.After:
		return "it was edited after the task"
	case change.Before.Kind == "special", change.Before.Kind == "file" && !c.store().Has(change.Before.Digest):
		return "no copy of it was kept"
	case change.After.Kind == "file" && !c.store().Has(change.After.Digest):
		return "no copy of the task's version was kept, so that would be lost"
	}
	return ""
}

// Restore makes those of the confirmed repairs that are still the same, and returns them.
func (c *Canary) Restore(number int, confirmed []Repair) (made []Repair, err error) {
	repairs, err := c.Repairs(number)
	agreed := map[Repair]bool{}
	for _, repair := range confirmed {
		agreed[repair] = repair.Obstacle == ""
	}
	var paths []string
	for _, repair := range repairs {
		if agreed[repair] {
			if err = c.putBack(repair.onDisk, repair.change); err != nil {
				break
			}
			made, paths = append(made, repair), append(paths, repair.Path)
		}
	}
	if len(made) > 0 {
		err = errors.Join(err, c.add(schemas.Entry{Kind: schemas.RestoreEntry, Task: number, Paths: paths}))
	}
	return made, err
}

func (c *Canary) putBack(onDisk string, change schemas.LiveChange) error {
	replace := change.Before.Kind == "file" && change.After.Kind == "file"
	if change.After.Kind == "absent" {
		removeEmptyFolders(onDisk)
	} else if !replace {
		if err := os.Remove(onDisk); err != nil || change.Before.Kind == "absent" {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(onDisk), 0o777); err != nil {
		return err
	}
	if change.Before.Kind == "link" {
		return os.Symlink(change.Before.Target, onDisk)
	}
	earlier, err := c.kept(change.Before).Open()
	if err != nil {
		return err
	}
	defer earlier.Close()
	if replace {
		return atomic.WriteFile(onDisk, earlier)
	}
	// A disk that ignores case may have another file by this name.
	file, err := os.OpenFile(onDisk, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, earlier)
	return errors.Join(err, file.Close())
}

// removeEmptyFolders clears the place of a file that had become a folder. Whatever stays makes putting it back fail.
func removeEmptyFolders(top string) {
	var folders []string
	_ = filepath.WalkDir(top, func(name string, item fs.DirEntry, err error) error {
		if err == nil && item.IsDir() {
			folders = append(folders, name)
		}
		return err
	})
	for _, folder := range slices.Backward(folders) {
		_ = os.Remove(folder)
	}
}
