package canary

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/canary/internal/snapshot"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/textdiff"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Repair is one damaged file.
type Repair struct {
	Path string
	// Either Diff shows what putting it back does, or Obstacle says why it is left alone.
	Diff     string
	Obstacle string
	// Replaced is where the task's version of the file stays, if there is one.
	Replaced string
	// Removes means that the task made the file, so that putting things back takes it away.
	Removes bool

	change   schemas.LiveChange
	diskPath string
}

// Repairs lists what restoring a task would do, and changes nothing.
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
	lostFile := c.firstLostFile(task)
	var repairs []Repair
	for _, change := range additionsFirst(c.damaged(task)) {
		repair := c.planRepair(live, change, lostFile)
		if repair.Obstacle == "" {
			delete(live, change.Path) // It will not stand in the way of a later repair.
		}
		repairs = append(repairs, repair)
	}
	return repairs, nil
}

// additionsFirst puts what a task added before the rest, since it may stand in their way.
func additionsFirst(changes []schemas.LiveChange) []schemas.LiveChange {
	var additions, rest []schemas.LiveChange
	for _, change := range changes {
		if kindOf(change.Before) == tree.Absent {
			additions = append(additions, change)
		} else {
			rest = append(rest, change)
		}
	}
	return append(additions, rest...)
}

func (c *Canary) planRepair(live tree.Tree, change schemas.LiveChange, lostFile string) Repair {
	repair := Repair{
		Path:     change.Path,
		Obstacle: c.obstacle(live, change),
		Removes:  kindOf(change.Before) == tree.Absent,
		change:   change,
		diskPath: c.diskPath(live, change.Path),
	}
	if repair.Obstacle != "" {
		return repair
	}
	if repair.Removes && lostFile != "" {
		repair.Obstacle = "it may be all that is left of " + lostFile + ", which is not put back"
		return repair
	}
	tasksVersion := c.kept(change.After)
	repair.Diff = textdiff.Unified(tree.Change{Path: change.Path, Before: tasksVersion, After: c.kept(change.Before)})
	repair.Replaced = tasksVersion.DiskPath()
	return repair
}

// diskPath spells a path as the disk does, as far as it exists.
func (c *Canary) diskPath(live tree.Tree, name string) string {
	for _, prefix := range append([]string{name}, glob.Above(name)...) {
		if onDisk := live[prefix].DiskPath(); onDisk != "" {
			return filepath.Join(onDisk, strings.TrimPrefix(name, prefix))
		}
	}
	return filepath.Join(c.terms.Vault, name)
}

// obstacle says why a file must be left as it is. It is empty if the file can be put back.
func (c *Canary) obstacle(live tree.Tree, change schemas.LiveChange) string {
	present, err := presentVersion(live, change.Path)
	if err != nil {
		return err.Error()
	}
	blocksFolder := func(name string) bool { return live[name].Kind != tree.Folder && live[name].Kind != tree.Absent }
	switch {
	case !filepath.IsLocal(change.Path):
		return "it is not a path in the vault"
	case live[snapshot.Placeholder(change.Path)].Kind != tree.Absent:
		return "iCloud has offloaded it; download it first"
	case present == change.Before:
		return "it is back as it was already"
	case slices.ContainsFunc(glob.Above(change.Path), blocksFolder):
		return "a folder above it has become a file or a link"
	case present != change.After:
		return "it was edited after the task"
	case kindOf(change.Before) == tree.Special || c.lacksCopy(change.Before):
		return "no copy of it was kept"
	case c.lacksCopy(change.After):
		return "no copy of the task's version was kept, so that would be lost"
	}
	return ""
}

// presentVersion says what stands at a path now. A folder with no file in it counts as nothing.
func presentVersion(live tree.Tree, name string) (schemas.FileVersion, error) {
	entry := live[name]
	file := snapshot.File{Kind: entry.Kind, Target: entry.Target}
	switch entry.Kind {
	case tree.File:
		sum, err := entry.Sum()
		if err != nil {
			return schemas.FileVersion{}, err
		}
		file.Digest = sum
	case tree.Folder:
		isInside := func(other string) bool { return glob.Under(other, name) }
		if !slices.ContainsFunc(live.Paths(), isInside) {
			file.Kind = tree.Absent
		}
	}
	return versionOf(file), nil
}
