package probe

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// inertExtensions mark the files that have no say in whether a hook starts.
var inertExtensions = []string{
	".md", ".txt", ".csv", ".html", ".eml", ".ics", ".vtt", ".canvas", ".base", ".pdf", ".png", ".jpg", ".jpeg",
}

// Hooks lists the hooks that the workspace's CLI would load and could not start, in vaults that are keyed by fixture.
// Vaults that differ only in their notes are tried once.
func Hooks(ctx context.Context, workspace *adapter.Workspace, vaults map[string]tree.Tree) ([]Failure, error) {
	cli := workspace.Harness.Info()
	tried := map[string]bool{}
	var checks []check
	for _, id := range slices.Sorted(maps.Keys(vaults)) {
		hooks := loadedBy(cli, vaults[id])
		if len(hooks) == 0 {
			continue
		}
		code, err := withoutNotes(vaults[id]).Hash()
		if err != nil {
			return nil, err
		}
		if tried[code] {
			continue
		}
		tried[code] = true
		p := prober{workspace: workspace, files: vaults[id]}
		for _, hook := range hooks {
			checks = append(checks, func(ctx context.Context) ([]Failure, error) {
				failures, err := p.checkHook(ctx, hook)
				return inFixture(id, failures), err
			})
		}
	}
	failures, err := runAll(ctx, checks)
	return onceEach(failures), err
}

// HasHooks reports whether a vault's settings give a CLI any hook to run.
func HasHooks(cli adapter.Info, vault tree.Tree) bool { return len(loadedBy(cli, vault)) > 0 }

func loadedBy(cli adapter.Info, vault tree.Tree) []hook {
	return slices.DeleteFunc(hooksIn(vault, []adapter.Info{cli}), func(h hook) bool { return h.cli.Name == "" })
}

func withoutNotes(vault tree.Tree) tree.Tree {
	code := vault.With(nil)
	maps.DeleteFunc(code, func(name string, entry tree.Entry) bool {
		return entry.Kind == tree.Folder || slices.Contains(inertExtensions, strings.ToLower(path.Ext(name)))
	})
	return code
}

// inFixture keeps the failures that are certain, and says where they were met.
func inFixture(id string, failures []Failure) []Failure {
	failures = slices.DeleteFunc(failures, func(failure Failure) bool { return failure.Harness == "" })
	for i := range failures {
		failures[i].Try += " It was tried in the fixture " + id + "."
	}
	return failures
}

// onceEach keeps the first of the failures that several fixtures share.
func onceEach(failures []Failure) []Failure {
	var first []Failure
	for _, failure := range failures {
		isSame := func(other Failure) bool { return other.Name == failure.Name && other.Cause == failure.Cause }
		if !slices.ContainsFunc(first, isSame) {
			first = append(first, failure)
		}
	}
	return first
}
