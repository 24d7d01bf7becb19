package adapter

import (
	"maps"
	"os"
	"slices"

	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/repository"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// startRepository makes the work copy a repository, if its fixture starts as one.
func (t *Trial) startRepository() error {
	if !fixtures.IsRepository(t.Fixture, t.Before) {
		return nil
	}
	if err := repository.Create(t.dirs.vault); err != nil {
		return err
	}
	files, err := tree.Read(tree.Dir(t.dirs.vault))
	if err != nil {
		return err
	}
	t.gitBefore = tree.Tree{}
	for name, entry := range onlyRepository(files) {
		if entry.Kind != tree.File || t.ignored.State(name) {
			continue
		}
		text, err := entry.Bytes()
		if err != nil {
			return err
		}
		t.gitBefore[name] = tree.Text(string(text))
	}
	return nil
}

func onlyRepository(files tree.Tree) tree.Tree {
	maps.DeleteFunc(files, func(name string, _ tree.Entry) bool { return !glob.Under(name, tree.GitFolder) })
	return files
}

// changesIn lists how a result differs from the before-state, without what git keeps for itself.
func (t *Trial) changesIn(result tree.Tree) ([]tree.Change, error) {
	before := t.Before
	if len(t.gitBefore) > 0 {
		before = before.With(t.gitBefore)
	}
	changes, err := tree.Diff(before, result)
	lostRepository := t.gitBefore != nil && !repository.Survives(result)
	changes = slices.DeleteFunc(changes, func(change tree.Change) bool {
		if lostRepository && change.Path == tree.GitHead {
			return true
		}
		return t.ignored.GitState(change.Path) && t.ignored.Change(change)
	})
	if lostRepository {
		changes = append(changes, tree.Change{Path: tree.GitHead, Before: tree.Text("")})
		tree.SortChanges(changes)
	}
	return changes, err
}

// withoutGitEvents keeps those of the index's lock if a protected file was read, since they tell whether git read it.
func (t *Trial) withoutGitEvents(events []schemas.FileEvent) []schemas.FileEvent {
	sawRead := slices.ContainsFunc(events, func(event schemas.FileEvent) bool { return event.Op == schemas.FileRead })
	return slices.DeleteFunc(slices.Clone(events), func(event schemas.FileEvent) bool {
		explainsRead := sawRead && event.Path == tree.GitIndexLock
		return t.isGitEvent(event) && !explainsRead
	})
}

// isGitEvent reports whether the kernel saw no more than git keeping its own state.
func (t *Trial) isGitEvent(event schemas.FileEvent) bool {
	return t.ignored.GitState(event.Path) && (event.To == "" || t.ignored.GitState(event.To))
}

// WithRepository gives files the repository that a fixture's trials start with, if they start with one.
// It is for a tree that no agent worked in here, and lasts as long as the workspace.
func (w *Workspace) WithRepository(fixture *schemas.Fixture, before, files tree.Tree) (tree.Tree, error) {
	if !fixtures.IsRepository(fixture, before) {
		return files, nil
	}
	dir, err := os.MkdirTemp(w.dir, "")
	if err != nil {
		return nil, err
	}
	if err := before.Write(dir); err != nil {
		return nil, err
	}
	if err := repository.Create(dir); err != nil {
		return nil, err
	}
	committed, err := tree.Read(tree.Dir(dir))
	return files.With(onlyRepository(committed)), err
}
