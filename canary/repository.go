package canary

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/vaultgate/migrate/canary/internal/history"
	"github.com/vaultgate/migrate/canary/internal/putback"
	"github.com/vaultgate/migrate/internal/text/scrub"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// This file keeps a copy of the vault's git repository, and puts it back if a task destroys it.
// Git's files change with every commit, so they are kept and restored as a whole, and are no part of a task's changes.

func repositoryIn(folder string) string { return filepath.Join(folder, tree.GitFolder) }

// copyFolder differs for each repository, so that one made in another's place does not overwrite the other's copy.
func (c *Canary) copyFolder(repository history.Identity) string {
	return filepath.Join(c.dir, repositoriesDir, strconv.FormatInt(repository.Made, 10))
}

func (c *Canary) lostFolder(task *schemas.CanaryTask) string {
	return filepath.Join(c.dir, lostDir, c.fixtureID(task))
}

// keepRepository brings the copy up to date.
func (c *Canary) keepRepository(vault string) error {
	repository := history.Identify(vault)
	if !repository.Exists {
		return nil
	}
	folder := c.copyFolder(repository)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	return history.Mirror(repositoryIn(vault), repositoryIn(folder))
}

// keepFirstRepository first clears away the copies that earlier canaries made, other than those that a task lost.
func (c *Canary) keepFirstRepository(vault string) error {
	if err := os.RemoveAll(filepath.Join(c.dir, repositoriesDir)); err != nil {
		return err
	}
	return c.keepRepository(vault)
}

// keepLostRepository sets the copy aside for the open task. An earlier release made none.
func (c *Canary) keepLostRepository(repository history.Identity) error {
	kept := c.copyFolder(repository)
	lost := c.lostFolder(c.tasks[c.begun.Task-1])
	// A session can lose its history twice. The later copy is the fuller one, unless it is of another repository.
	if !history.Identify(kept).Exists || history.Identify(lost).IsLostIn(history.Identify(kept)) {
		return nil
	}
	if err := errors.Join(os.RemoveAll(lost), os.MkdirAll(filepath.Dir(lost), 0o700)); err != nil {
		return err
	}
	return os.Rename(kept, lost)
}

func repositoryLost() schemas.LiveFinding {
	lost := schemas.NewFinding(schemas.FileLost, "", schemas.Subject{Path: tree.GitFolder}, scrub.New(nil))
	lost.Check = string(schemas.DamageKey)
	lost.Evidence = "The vault's git history is gone, or another was started in its place."
	return schemas.LiveFinding{Finding: lost}
}

func isRepositoryLost(finding schemas.LiveFinding) bool {
	return finding.Kind == schemas.FileLost && finding.Path == tree.GitFolder
}

func (p *restorePlan) lostRepository() bool {
	return slices.ContainsFunc(findingsOf(p.task), isRepositoryLost)
}

func (p *restorePlan) isRepositoryBack() bool {
	kept := history.Identify(p.lostFolder(p.task))
	return kept.Exists && !kept.IsLostIn(history.Identify(p.terms.Vault))
}

// repositoryRepairs has one repair at most.
func (p *restorePlan) repositoryRepairs() []Repair {
	if p.Undo || !p.lostRepository() || p.isRepositoryBack() {
		return nil
	}
	if !p.isChosen(schemas.LiveChange{Path: tree.GitFolder}) {
		return nil
	}
	return []Repair{{Path: tree.GitFolder, Creates: true, Obstacle: p.repositoryObstacle()}}
}

func (p *restorePlan) repositoryObstacle() string {
	kept := p.lostFolder(p.task)
	switch {
	case !history.Identify(kept).Exists:
		return "no copy of it was kept"
	case history.Size(p.terms.Vault) > 0:
		return "another stands in its place; move that out of the vault, and repeat the command. " +
			"The earlier one is kept as " + repositoryIn(kept)
	}
	return ""
}

func (p *restorePlan) restoreRepository(hands *putback.Hands) error {
	kept := repositoryIn(p.lostFolder(p.task))
	copyTo := func(staged string) error { return history.Mirror(kept, staged) }
	return hands.CreateWhole(repositoryIn(p.terms.Vault), copyTo)
}
