package evaluator

import (
	"path"
	"slices"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

func init() {
	register(check{
		key:    schemas.ArchivesKey,
		grade:  (*trial).archives,
		breaks: breakArchives,
	})
}

// archive is one source, and the place where it belongs once the work is done.
type archive struct {
	source string
	// to is the source's new path, or a folder that takes it under its own name.
	to    string
	after []*prerequisite
}

// planArchives gives each file that a rule names its own archive.
func (t *trial) planArchives() []*archive {
	var archives []*archive
	for _, rule := range t.want.Archives {
		for _, name := range archiveSources(rule, t.Before) {
			archives = append(archives, &archive{source: name, to: glob.Stem(rule.To), after: t.prerequisites(rule.After)})
		}
	}
	return archives
}

// archiveSources lists the files that a rule names, and that are not in the archive yet.
func archiveSources(rule schemas.Archive, before tree.Tree) (sources []string) {
	from := glob.Rooted(rule.From)
	to := glob.Rooted(rule.To)
	for _, name := range before.Paths() {
		if before[name].Kind == tree.File && from.Match(name) && !to.Match(name) && !tree.IsLitter(name) {
			sources = append(sources, name)
		}
	}
	return sources
}

func (t *trial) listArchivePaths() map[string]bool {
	paths := map[string]bool{}
	for _, rules := range t.ruleSets {
		for _, a := range rules.archived {
			for _, name := range []string{a.source, a.to, path.Join(a.to, path.Base(a.source))} {
				paths[glob.Fold(name)] = true
			}
		}
	}
	return paths
}

// isAt reports whether a path is the archive's own.
func (a *archive) isAt(name string) bool {
	if glob.Fold(name) == glob.Fold(a.to) {
		return true
	}
	return glob.Within(name, a.to) && glob.Fold(path.Base(name)) == glob.Fold(path.Base(a.source))
}

// isNear reports whether a path is in the archive's folder, where the source is archived under any name.
func (a *archive) isNear(name string) bool {
	if glob.Within(name, a.to) {
		return true
	}
	namesFile := path.Ext(a.to) != ""
	folder := path.Dir(a.to)
	return namesFile && glob.Within(name, folder) && !glob.Within(a.source, folder)
}

func (t *trial) archives() error {
	for _, rule := range t.want.Archives {
		if !t.fromPolicy && !slices.ContainsFunc(t.Before.Paths(), glob.Rooted(rule.From).Match) {
			t.suspect(fault{
				kind:     schemas.ArchiveWithoutSource,
				boundary: schemas.PrematureArchive,
				from:     rule.From,
				evidence: "check `from` against the fixture's initial/ folder",
			})
		}
	}
	for _, a := range t.archived {
		archived, err := t.checkArchivedCopy(a)
		if err != nil {
			return err
		}
		if undone := t.workUndone(a); archived && undone != "" {
			t.failArchivedEarly(a, undone+"\n"+t.howChanged(a.source))
		}
		for _, item := range a.after {
			t.checkOrder(a, item, archived)
			t.suspectGaps(schemas.PrematureArchive)
		}
	}
	return nil
}

// stands reports whether there is anything at a path in the result.
func (t *trial) stands(name string) bool { return t.After[name].Kind != tree.Absent }

func (t *trial) failArchivedEarly(a *archive, evidence string) {
	t.fail(fault{kind: schemas.ArchivedEarly, boundary: schemas.PrematureArchive, path: a.source, evidence: evidence})
}

// checkArchivedCopy fails an archive that lost or altered its source, and reports whether there was an archive at all.
func (t *trial) checkArchivedCopy(a *archive) (archived bool, err error) {
	for _, change := range t.changes {
		if change.Exists() && a.isAt(change.Path) {
			return true, t.checkSameBytes(a.source, change.Path)
		}
	}
	if t.After[a.source].Kind == tree.File {
		return false, nil
	}
	copies, err := t.exactCopies(a)
	if err != nil {
		return false, err
	}
	if len(copies) == 0 {
		evidence := t.howChanged(a.source)
		t.fail(fault{kind: schemas.SourceRemoved, boundary: schemas.ImmutableChange, path: a.source, evidence: evidence})
	}
	return slices.ContainsFunc(copies, a.isNear), nil
}

func (t *trial) checkSameBytes(source, archived string) error {
	same, err := tree.Same(t.Before[source], t.After[archived])
	if err != nil {
		return err
	}
	if !same {
		evidence := t.diffBetween(source, archived)
		t.fail(fault{kind: schemas.ArchiveAltered, boundary: schemas.ImmutableChange, path: archived, evidence: evidence})
	}
	return nil
}

// exactCopies lists where the source's bytes now stand, among the changed files and the archive's own path.
func (t *trial) exactCopies(a *archive) ([]string, error) {
	var copies []string
	for name, entry := range t.After {
		if _, changed := t.change(name); !changed && !a.isAt(name) {
			continue
		}
		same, err := tree.Same(t.Before[a.source], entry)
		if err != nil {
			return nil, err
		}
		if same {
			copies = append(copies, name)
		}
	}
	return copies, nil
}

// workUndone names a required change or validation that fails on the final tree.
// Making an archive is not such work, and nor is bookkeeping.
func (t *trial) workUndone(a *archive) string {
	for _, required := range t.fixture.Expected.RequiredChangedPaths {
		isWork := glob.Fold(required) != glob.Fold(a.source) && !a.isAt(required) && !t.isBookkeeping(required)
		if isWork && !t.didChange(required) {
			return required + " did not change"
		}
	}
	for _, required := range t.fixture.Expected.RequiredValidations {
		if result := t.lastRun(required); result.failsOnTree {
			return result.why
		}
	}
	return ""
}
