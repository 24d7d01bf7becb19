package canary

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/canary/internal/snapshot"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/ignore"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/textdiff"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Restoring says what is to be put back.
type Restoring struct {
	Task int
	// Paths are files and folders of the vault. With none, it is all that the task did.
	Paths []string
	// Undo puts the task's own versions back, where a restore has replaced them.
	Undo bool
}

// Repair is one file that is to be put back.
type Repair struct {
	Path string
	// Obstacle says why it is left alone, if it is.
	Obstacle string
	// Removes means that putting things back takes the file away, and Creates that there is none now.
	Removes, Creates bool

	// from is what should stand there now, and to is what will.
	from, to schemas.FileVersion
}

// CanBeUndone is false of the git repository, which no undoing takes away again.
func (r Repair) CanBeUndone() bool { return r.Path != tree.GitFolder }

// Repairs lists what a restoring would do, and changes nothing. A file that is back already is left out.
func (c *Canary) Repairs(restoring Restoring) ([]Repair, error) {
	plan, err := c.planRestoring(restoring)
	if err != nil {
		return nil, err
	}
	return slices.Concat(plan.repairs, plan.repositoryRepairs(), plan.commitRepairs()), nil
}

// Diff shows what a repair does.
func (c *Canary) Diff(repair Repair) string {
	switch {
	case repair.Path == tree.GitFolder:
		return repair.Path + ": the git history comes back, as it was before the task\n"
	case repair.from.HasContentOf(repair.to):
		return fmt.Sprintf("%s: permissions %o become %o\n", repair.Path, repair.from.Mode, repair.to.Mode)
	case c.lacksCopy(repair.from) || c.lacksCopy(repair.to):
		return repair.Path + ": a large file is moved or removed\n"
	}
	return textdiff.Unified(tree.Change{Path: repair.Path, Before: c.kept(repair.from), After: c.kept(repair.to)})
}

// restorePlan is a restoring, worked out against the vault as it is now.
type restorePlan struct {
	*Canary
	Restoring
	task *schemas.CanaryTask
	// live is a listing. Unlike a look at one path, it follows no link, and tells A.md from a.md on any disk.
	live   tree.Tree
	onDisk diskNames
	// changes are all of the task's, turned round for an undoing, and present is what stands at each path now.
	changes []schemas.LiveChange
	present map[string]schemas.FileVersion
	// inVault finds a file by its digest, among those that the task changed.
	inVault map[string]tree.Entry
	// owners holds the folded paths whose change the owner has called theirs.
	owners  map[string]bool
	ignored ignore.Set
	repairs []Repair
}

func (c *Canary) planRestoring(restoring Restoring) (*restorePlan, error) {
	task, err := c.Task(restoring.Task)
	switch {
	case err != nil:
		return nil, err
	case c.begun != nil:
		return nil, fmt.Errorf("task %d is open, and would be blamed for the restoring; close it first", c.begun.Task)
	case task.Observed == nil:
		return nil, fmt.Errorf("task %d was not watched, so its files are not known", task.Number)
	}
	listing, err := snapshot.List(c.terms.Vault)
	if err != nil {
		return nil, err
	}
	p := &restorePlan{Canary: c, Restoring: restoring, task: task, live: byLedgerNames(listing.Entries)}
	p.onDisk = c.diskNames()
	p.changes = p.directed(task.Observed.Changes)
	if err := p.checkPaths(); err != nil {
		return nil, err
	}
	if err := p.lookAtVault(); err != nil {
		return nil, err
	}
	for _, change := range p.changes {
		if p.isChosen(change) && !p.isBack(change) {
			p.repairs = append(p.repairs, p.planRepair(change))
		}
	}
	p.holdBackBlocked()
	if err := p.holdBackSurvivors(); err != nil {
		return nil, err
	}
	return p, p.holdBackLastCopies()
}

// directed gives changes with Before as what is to be put back.
func (p *restorePlan) directed(changes []schemas.LiveChange) []schemas.LiveChange {
	changes = slices.Clone(changes)
	if p.Undo {
		for i, change := range changes {
			changes[i].Before, changes[i].After = change.After, change.Before
		}
	}
	return changes
}

func (p *restorePlan) checkPaths() error {
	for _, typed := range p.Paths {
		isBelow := func(change schemas.LiveChange) bool { return p.covers(typed, change.Path) }
		isChanged := slices.ContainsFunc(slices.Concat(p.changes, p.task.Observed.Folders), isBelow)
		isLostRepository := p.lostRepository() && p.covers(typed, tree.GitFolder)
		if !isChanged && !isLostRepository {
			return fmt.Errorf("task %d did not change %s; `migrate canary restore %[1]d` shows what it did",
				p.task.Number, typed)
		}
	}
	return nil
}

func (p *restorePlan) covers(typed, name string) bool {
	folder := p.pathInVault(typed)
	return folder == "." || glob.Within(name, folder)
}

func (p *restorePlan) isNamed(name string) bool {
	return slices.ContainsFunc(p.Paths, func(typed string) bool { return p.covers(typed, name) })
}

// isNamedAlone is not true of a file in a folder that was named.
func (p *restorePlan) isNamedAlone(name string) bool {
	isThatFile := func(typed string) bool { return glob.Fold(p.pathInVault(typed)) == glob.Fold(name) }
	return slices.ContainsFunc(p.Paths, isThatFile)
}

// isChosen leaves out what is not the agent's work, unless that very file was named.
func (p *restorePlan) isChosen(change schemas.LiveChange) bool {
	switch {
	case len(p.Paths) > 0 && !p.isNamed(change.Path):
		return false
	case p.Undo:
		return p.restored[p.task.Number][change.Path]
	}
	return p.isNamedAlone(change.Path) || p.isAgentsWork(change)
}

func (p *restorePlan) isAgentsWork(change schemas.LiveChange) bool {
	return change.By != schemas.Others && !p.isOwners(change.Path) && !p.isStateOfAnApp(change)
}

func (p *restorePlan) isOwners(name string) bool { return p.owners[glob.Fold(name)] }

// isStateOfAnApp is false of the trash, since a note that is put back should not stay there as well.
// It is false too of a note and of a file that was removed, since what they held may now stand in another.
func (p *restorePlan) isStateOfAnApp(change schemas.LiveChange) bool {
	mayHaveMoved := note.IsNote(change.Path) || kindOf(change.After) == tree.Absent
	return p.ignored.Path(change.Path) && !glob.Within(change.Path, tree.TrashFolder) && !mayHaveMoved
}

func (p *restorePlan) lookAtVault() error {
	p.ignored = ignore.New(new(p.rulesOf(p.task)))
	p.owners = map[string]bool{}
	for _, finding := range findingsOf(p.task) {
		if finding.Ruling == schemas.Mine {
			p.owners[glob.Fold(finding.RealPath())] = true
		}
	}
	holdsFiles := map[string]bool{}
	for _, name := range p.live.Paths() {
		for _, folder := range glob.Above(name) {
			holdsFiles[folder] = true
		}
	}
	p.present = map[string]schemas.FileVersion{}
	p.inVault = map[string]tree.Entry{}
	for _, change := range p.changes {
		entry := p.live[change.Path]
		if entry.Kind == tree.Folder && !holdsFiles[change.Path] {
			entry = tree.Entry{} // A folder with no file in it counts as nothing.
		}
		file, err := snapshot.Describe(entry)
		if err != nil {
			return err
		}
		p.present[change.Path] = versionOf(file)
		if file.Kind == tree.File {
			p.inVault[file.Digest.String()] = entry
		}
	}
	return nil
}

func (p *restorePlan) isBack(change schemas.LiveChange) bool {
	present := p.present[change.Path]
	isOffloaded := p.live[snapshot.Placeholder(change.Path)].Kind != tree.Absent
	onlyModeChanged := change.Before.HasContentOf(change.After)
	return !isOffloaded && present.HasContentOf(change.Before) && (!onlyModeChanged || present.Mode == change.Before.Mode)
}

func (p *restorePlan) planRepair(change schemas.LiveChange) Repair {
	return Repair{
		Path:     change.Path,
		Obstacle: p.obstacle(change),
		Removes:  kindOf(change.Before) == tree.Absent,
		Creates:  kindOf(change.After) == tree.Absent,
		from:     change.After,
		to:       change.Before,
	}
}

// obstacle says why a file must be left as it is, whatever becomes of the others. It is empty if there is no reason.
func (p *restorePlan) obstacle(change schemas.LiveChange) string {
	present := p.present[change.Path]
	isFolderForFile := kindOf(present) == tree.Folder && kindOf(change.After) == tree.Absent
	canBeHad := !p.lacksCopy(change.Before) || p.inVault[change.Before.Digest].Kind == tree.File
	switch {
	case !filepath.IsLocal(change.Path):
		return "it is not a path in the vault"
	case p.live[snapshot.Placeholder(change.Path)].Kind != tree.Absent:
		return "iCloud has offloaded it; download it first"
	case kindOf(change.Before) == tree.Special || !canBeHad:
		return "no copy of it was kept"
	case !present.HasContentOf(change.After) && !isFolderForFile:
		return "it was edited after the task" + p.whereKept(change.Before)
	case change.By == schemas.AgentAndOthers && !p.Undo && !p.isNamedAlone(change.Path):
		return "it was also edited by someone else during the task; name it to put it back all the same"
	}
	return ""
}

func (p *restorePlan) whereKept(version schemas.FileVersion) string {
	if kindOf(version) != tree.File || p.lacksCopy(version) {
		return ""
	}
	return "; the earlier version is kept as " + p.kept(version).DiskPath()
}

// holdBackBlocked leaves alone a file whose place is taken by something that is to stay.
func (p *restorePlan) holdBackBlocked() {
	goes := map[string]bool{}
	for _, repair := range p.repairs {
		goes[repair.Path] = repair.Removes && repair.Obstacle == ""
	}
	stays := func(name string) bool {
		return p.live[name].Kind != tree.Folder && p.live[name].Kind != tree.Absent && !goes[name]
	}
	for i, repair := range p.repairs {
		staysInside := func(name string) bool { return strings.HasPrefix(name, repair.Path+"/") && stays(name) }
		switch {
		case repair.Obstacle != "":
		case slices.ContainsFunc(glob.Above(repair.Path), stays):
			p.repairs[i].Obstacle = "a folder above it has become a file or a link"
		case p.live[repair.Path].Kind == tree.Folder && slices.ContainsFunc(p.live.Paths(), staysInside):
			p.repairs[i].Obstacle = "a folder has taken its place"
		}
	}
}

// diskPath spells a path as the disk does, or did.
func (p *restorePlan) diskPath(name string) string {
	if name == "." {
		return p.terms.Vault
	}
	if present := p.live[name].DiskPath(); present != "" {
		return present
	}
	return filepath.Join(p.diskPath(path.Dir(name)), cmp.Or(p.onDisk[name], path.Base(name)))
}
