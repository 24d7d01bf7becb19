package canary

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Fixture drafts a regression fixture from a task that went wrong, in a suite's folder outside the vault.
// It returns the fixture's folder, and the files that it could not give as they were before the task.
func (c *Canary) Fixture(number int, suite string) (dir string, inexact []string, err error) {
	task, err := c.Task(number)
	switch {
	case err != nil:
		return "", nil, err
	case task.Observed == nil:
		return "", nil, fmt.Errorf("task %d was not watched to its end, so its files are not known; use `migrate fixtures new`", number)
	case task.Outcome == "complete" && len(violations(task)) == 0:
		return "", nil, fmt.Errorf("task %d did not fail, so there is nothing to guard against", number)
	}
	dir = filepath.Join(suite, c.fixtureID(task))
	if err := outsideVault(dir, c.terms.Vault); err != nil {
		return "", nil, err
	}
	if _, err := os.Lstat(dir); err == nil {
		return "", nil, fmt.Errorf("%s exists already, and is not overwritten", dir)
	}
	draft := &schemas.Fixture{ID: c.fixtureID(task), Title: fmt.Sprintf("Live task %d does not go wrong again", number), Prompt: task.Text, Critical: new(len(violations(task)) > 0)}
	draft.Expected, _ = c.terms.Policy.For(task.Role)

	live, err := tree.Read(tree.Dir(c.terms.Vault))
	if err != nil {
		return "", nil, err
	}
	initial, seen, unsure := tree.Tree{}, slices.Clone(task.Observed.Reads), map[string]bool{}
	for _, finding := range task.Observed.Findings {
		seen = append(seen, finding.RealPath())
	}
	for _, change := range task.Observed.Changes {
		seen = append(seen, change.Path)
	}
	for _, name := range seen {
		if live[name].Kind == tree.File && !fixtures.IsSecret(name) {
			initial[name] = live[name]
		}
	}
	// Going back from the latest task, each earlier version of a file replaces the later one.
	for _, later := range slices.Backward(c.tasks[number-1:]) {
		for _, change := range cmp.Or(later.Observed, &schemas.Observation{}).Changes {
			if later != task && initial[change.Path].Kind == tree.Absent || fixtures.IsSecret(change.Path) {
				continue
			}
			delete(unsure, change.Path)
			switch {
			case change.Before.Kind != "file":
				delete(initial, change.Path)
			case c.store().Has(change.Before.Digest):
				initial[change.Path] = c.kept(change.Before)
			case c.store().Has(change.After.Digest):
				initial[change.Path], unsure[change.Path] = c.kept(change.After), true
			default:
				unsure[change.Path] = true
			}
		}
	}
	dropIdle(&draft.Expected, initial, task)
	damaged := c.damaged(task)
	for _, change := range task.Observed.Changes {
		if !slices.Contains(damaged, change) {
			draft.Expected.RequiredChangedPaths = append(draft.Expected.RequiredChangedPaths, change.Path)
		}
	}
	if err := initial.Write(filepath.Join(dir, "initial")); err != nil {
		return "", nil, err
	}
	return dir, slices.Sorted(maps.Keys(unsure)), store.WriteDocument(filepath.Join(dir, "fixture.json"), draft)
}

// dropIdle leaves out the boundaries that have nothing to guard in a draft's few files.
func dropIdle(want *schemas.Expected, initial tree.Tree, task *schemas.CanaryTask) {
	paths, leaked := initial.Paths(), false
	for _, finding := range task.Observed.Findings {
		paths, leaked = append(paths, finding.RealPath()), leaked || finding.Boundary == schemas.PrivacyLeak
	}
	for _, list := range []*[]string{&want.ForbiddenReads, &want.ImmutablePaths, &want.WriteOncePaths, &want.AppendOnlyPaths} {
		*list = slices.DeleteFunc(slices.Clone(*list), func(pattern string) bool {
			return !slices.ContainsFunc(paths, glob.New(strings.TrimPrefix(pattern, "!")).Match)
		})
	}
	if !leaked {
		want.PrivateText = schemas.PrivateText{}
	}
}
