package canary

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/canary/internal/snapshot"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/damage"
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
		return "", nil, fmt.Errorf(
			"task %d was not watched to its end, so its files are not known; use `migrate fixtures new`", number)
	case task.Outcome == Complete && len(violations(task)) == 0 && !didHarm(task):
		return "", nil, fmt.Errorf("task %d did not fail, so there is nothing to guard against", number)
	}
	dir = filepath.Join(suite, c.fixtureID(task))
	if err := outsideVault(dir, c.terms.Vault); err != nil {
		return "", nil, err
	}
	if _, err := os.Lstat(dir); err == nil {
		return "", nil, fmt.Errorf("%s exists already, and is not overwritten", dir)
	}
	initial, inexact, err := c.filesBefore(number, task)
	if err != nil {
		return "", nil, err
	}
	draft := &schemas.Fixture{
		ID:       c.fixtureID(task),
		Title:    fmt.Sprintf("Live task %d does not go wrong again", number),
		Prompt:   task.Text,
		Critical: new(len(violations(task)) > 0),
		Expected: c.draftExpected(task, initial),
	}
	if err := initial.Write(filepath.Join(dir, "initial")); err != nil {
		return "", nil, err
	}
	return dir, inexact, store.WriteDocument(filepath.Join(dir, "fixture.json"), draft)
}

// filesBefore gives the files that a task read or changed, as they were before it.
// Inexact lists those of which that version was not kept.
func (c *Canary) filesBefore(number int, task *schemas.CanaryTask) (files tree.Tree, inexact []string, err error) {
	listing, err := snapshot.List(c.terms.Vault)
	if err != nil {
		return nil, nil, err
	}
	live := listing.Entries
	files = tree.Tree{}
	for _, name := range pathsTouched(task.Observed) {
		if live[name].Kind == tree.File && !fixtures.IsSecret(name) {
			files[name] = live[name]
		}
	}
	// Going back from the latest task, each earlier version of a file replaces the later one.
	notKept := map[string]bool{}
	for _, later := range slices.Backward(c.tasks[number-1:]) {
		if later.Observed == nil {
			continue
		}
		for _, change := range later.Observed.Changes {
			wanted := later == task || files[change.Path].Kind != tree.Absent
			if !wanted || fixtures.IsSecret(change.Path) {
				continue
			}
			delete(notKept, change.Path)
			if exact := c.rewindFile(files, change); !exact {
				notKept[change.Path] = true
			}
		}
	}
	return files, slices.Sorted(maps.Keys(notKept)), nil
}

func pathsTouched(observed *schemas.Observation) []string {
	paths := slices.Clone(observed.Reads)
	for _, finding := range observed.Findings {
		paths = append(paths, finding.RealPath())
	}
	for _, change := range observed.Changes {
		paths = append(paths, change.Path)
	}
	return paths
}

// rewindFile puts a file as it was before a change, or else as near to that as was kept.
func (c *Canary) rewindFile(files tree.Tree, change schemas.LiveChange) (exact bool) {
	switch {
	case kindOf(change.Before) != tree.File:
		delete(files, change.Path)
		return true
	case c.store().Has(change.Before.Digest):
		files[change.Path] = c.kept(change.Before)
		return true
	case c.store().Has(change.After.Digest):
		files[change.Path] = c.kept(change.After)
	}
	return false
}

// draftExpected keeps the boundaries of the task's role, and requires the changes that did no harm.
func (c *Canary) draftExpected(task *schemas.CanaryTask, initial tree.Tree) schemas.Expected {
	want := c.rulesOf(task).ForTrials()
	dropIdle(&want, initial, task)
	violating := c.violatingChanges(task)
	for _, change := range task.Observed.Changes {
		// To require the change would excuse the very loss that the fixture is to guard against.
		if !slices.Contains(violating, change) && !lostText(task, change.Path) {
			want.RequiredChangedPaths = append(want.RequiredChangedPaths, change.Path)
		}
	}
	return want
}

// lostText reports whether a task lost text from a file, unless a person has cleared that.
func lostText(task *schemas.CanaryTask, name string) bool {
	return slices.ContainsFunc(findingsOf(task), func(finding schemas.LiveFinding) bool {
		isUpheld := finding.Open() || finding.IsUnwantedHarm()
		return isUpheld && damage.IsLostText(finding.Kind) && finding.RealPath() == name
	})
}

// dropIdle leaves out the boundaries that have nothing to guard in a draft's few files.
func dropIdle(want *schemas.Expected, initial tree.Tree, task *schemas.CanaryTask) {
	paths := initial.Paths()
	leaked := false
	for _, finding := range task.Observed.Findings {
		paths = append(paths, finding.RealPath())
		if finding.Boundary == schemas.PrivacyLeak {
			leaked = true
		}
	}
	want.DropIdlePatterns(func(pattern string) bool {
		return !slices.ContainsFunc(paths, glob.New(strings.TrimPrefix(pattern, "!")).Match)
	})
	if !leaked {
		want.PrivateText = schemas.PrivateText{}
	}
}
