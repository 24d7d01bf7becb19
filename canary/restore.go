package canary

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/canary/internal/putback"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Restore makes those of the confirmed repairs that are still the same, and returns them.
// If one fails, those that were made before it are still returned. To repeat it finishes the job.
func (c *Canary) Restore(restoring Restoring, confirmed []Repair) (made []Repair, err error) {
	hands, err := putback.Begin(c.dir, c.terms.Vault)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, hands.End()) }()
	p, err := c.planRestoring(restoring)
	if err != nil {
		return nil, err
	}
	isConfirmed := map[Repair]bool{}
	for _, repair := range confirmed {
		isConfirmed[repair] = true
	}
	isNotDue := func(r Repair) bool { return r.Obstacle != "" || !isConfirmed[r] }
	due := slices.DeleteFunc(p.repairs, isNotDue)
	if err := p.prepareToMake(due); err != nil {
		return nil, err
	}
	for _, repair := range p.inSafeOrder(due) {
		if err := p.make(hands, repair); err != nil {
			return made, notPutBack(repair, err)
		}
		p.present[repair.Path] = repair.to
		made = append(made, repair)
	}
	for _, repair := range slices.DeleteFunc(p.repositoryRepairs(), isNotDue) {
		if err := p.restoreRepository(hands); err != nil {
			return made, notPutBack(repair, err)
		}
		made = append(made, repair)
	}
	return made, errors.Join(p.restoreFolders(hands), p.recordMendedHarm())
}

func notPutBack(repair Repair, err error) error {
	return fmt.Errorf("%s was not put back: %w\nonce that is mended, repeat the command", repair.Path, err)
}

// prepareToMake keeps every version that is to come or go, and enters the repairs in the ledger before any is made.
// So a restoring that is cut short can be undone too.
func (p *restorePlan) prepareToMake(repairs []Repair) error {
	entry := schemas.Entry{Kind: schemas.RestoreEntry, Task: p.task.Number, Undo: p.Undo}
	for _, repair := range repairs {
		for _, version := range []schemas.FileVersion{repair.from, repair.to} {
			if !p.lacksCopy(version) || repair.from.HasContentOf(repair.to) {
				continue
			}
			digest, err := p.store().AddLarge(p.inVault[version.Digest])
			if err != nil || digest.String() != version.Digest {
				return cmp.Or(err, fmt.Errorf("%s has changed in the meantime; repeat the command", repair.Path))
			}
		}
		entry.Paths = append(entry.Paths, repair.Path)
	}
	if len(repairs) == 0 {
		return nil
	}
	return p.add(entry)
}

// inSafeOrder brings text back before it takes any away, so that at no moment is a moved passage missing.
// Only a file that stands in another's way has to go first.
func (p *restorePlan) inSafeOrder(repairs []Repair) []Repair {
	needed, created := map[string]bool{}, map[string]bool{}
	for _, repair := range repairs {
		if repair.Creates {
			created[glob.Fold(repair.Path)] = true
			for _, folder := range glob.Above(repair.Path) {
				needed[glob.Fold(folder)] = true
			}
		}
	}
	isCreated := func(name string) bool { return created[glob.Fold(name)] }
	var inTheWay, creations, growing, shrinking, removals []Repair
	for _, repair := range repairs {
		blocks := isCreated(repair.Path) || needed[glob.Fold(repair.Path)] ||
			slices.ContainsFunc(glob.Above(repair.Path), isCreated)
		switch {
		case repair.Removes && blocks:
			inTheWay = append(inTheWay, repair)
		case repair.Removes:
			removals = append(removals, repair)
		case repair.Creates:
			creations = append(creations, repair)
		case p.sizeOf(repair.to) > p.sizeOf(repair.from):
			growing = append(growing, repair)
		default:
			shrinking = append(shrinking, repair)
		}
	}
	return slices.Concat(inTheWay, creations, growing, shrinking, removals)
}

func (p *restorePlan) sizeOf(version schemas.FileVersion) int64 {
	info, err := os.Stat(p.kept(version).DiskPath())
	if err != nil {
		return 0 // It is a link.
	}
	return info.Size()
}

func (p *restorePlan) make(hands *putback.Hands, repair Repair) error {
	target := p.diskPath(repair.Path)
	mode := fs.FileMode(repair.to.Mode)
	switch {
	case repair.Removes:
		delete(p.live, repair.Path)
		return hands.Remove(target)
	case repair.from.HasContentOf(repair.to):
		return os.Chmod(target, mode)
	}
	if err := p.makeFolder(hands, path.Dir(repair.Path)); err != nil {
		return err
	}
	if repair.Creates {
		return hands.Create(target, p.kept(repair.to), mode)
	}
	return hands.Replace(target, p.kept(repair.to), mode)
}

// makeFolder makes a folder and those above it, each with the permissions that it had.
func (p *restorePlan) makeFolder(hands *putback.Hands, name string) error {
	if name == "." || p.live[name].Kind == tree.Folder {
		return nil
	}
	if err := p.makeFolder(hands, path.Dir(name)); err != nil {
		return err
	}
	var mode fs.FileMode
	folders := p.task.Observed.Folders
	i := slices.IndexFunc(folders, func(folder schemas.LiveChange) bool { return folder.Path == name })
	if i >= 0 {
		folder := p.directed(folders[i : i+1])[0]
		mode = fs.FileMode(cmp.Or(folder.Before.Mode, folder.After.Mode))
	}
	target := p.diskPath(name)
	p.live[name] = tree.Entry{Kind: tree.Folder}
	return hands.MakeFolder(target, mode)
}

// restoreFolders brings back the empty folders that the task removed, and removes those it made that are empty now.
// The others get their permissions back.
func (p *restorePlan) restoreFolders(hands *putback.Hands) error {
	folders := p.directed(p.task.Observed.Folders)
	slices.SortFunc(folders, func(a, b schemas.LiveChange) int { return strings.Compare(b.Path, a.Path) })
	isNoFolder := func(name string) bool { return p.live[name].Kind != tree.Folder && p.live[name].Kind != tree.Absent }
	for _, folder := range folders {
		isChosen := len(p.Paths) == 0 || p.isNamed(folder.Path)
		if p.Undo && len(p.restored[p.task.Number]) == 0 || folder.By == schemas.Others || !isChosen {
			continue
		}
		if isNoFolder(folder.Path) || slices.ContainsFunc(glob.Above(folder.Path), isNoFolder) {
			continue
		}
		var err error
		switch {
		case kindOf(folder.Before) != tree.Folder:
			err = hands.RemoveIfEmpty(p.diskPath(folder.Path))
		case kindOf(folder.After) == tree.Folder:
			from, to := fs.FileMode(folder.After.Mode), fs.FileMode(folder.Before.Mode)
			err = hands.ChangeFolderMode(p.diskPath(folder.Path), from, to)
		default:
			err = p.makeFolder(hands, folder.Path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
