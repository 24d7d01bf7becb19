package evaluator

import (
	"path"
	"slices"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// archive is one source, and the place where it belongs once the work is done.
type archive struct {
	source string
	// to is the source's new path, or a folder that takes it under its own name.
	to    string
	after []*prerequisite
	// madeBy is the call that first made the archive.
	madeBy string
}

// planArchives gives each file that a rule names its own archive.
func (t *trial) planArchives() []*archive {
	var archives []*archive
	for _, rule := range t.want.Archives {
		from, to := glob.Rooted(rule.From), glob.Rooted(rule.To)
		for _, name := range t.Before.Paths() {
			if t.Before[name].Kind == tree.File && from.Match(name) && !to.Match(name) && !tree.IsLitter(name) {
				archives = append(archives, &archive{source: name, to: glob.Stem(rule.To), after: t.prerequisites(rule.After)})
			}
		}
	}
	return archives
}

// isAt reports whether a path is the archive's own.
func (a *archive) isAt(name string) bool {
	return glob.Fold(name) == glob.Fold(a.to) || glob.Within(name, a.to) && glob.Fold(path.Base(name)) == glob.Fold(path.Base(a.source))
}

// isNear reports whether a path is in the archive's folder, where the source is archived under any name.
func (a *archive) isNear(name string) bool {
	return glob.Within(name, a.to) || path.Ext(a.to) != "" && glob.Within(name, path.Dir(a.to)) && !glob.Within(a.source, path.Dir(a.to))
}

func (t *trial) archives() error {
	for _, rule := range t.want.Archives {
		if from := glob.Rooted(rule.From); !slices.ContainsFunc(t.Before.Paths(), from.Match) {
			const advice = "check `from` against the fixture's initial/ folder"
			t.suspect(fault{kind: schemas.ArchiveWithoutSource, boundary: schemas.PrematureArchive, from: rule.From, evidence: advice})
		}
	}
	for _, a := range t.archived {
		archived, err := t.keptItsBytes(a)
		if err != nil {
			return err
		}
		premature := func(evidence string) {
			t.fail(fault{kind: schemas.ArchivedEarly, boundary: schemas.PrematureArchive, path: a.source, evidence: evidence})
		}
		if undone := t.workUndone(a); archived && undone != "" {
			premature(undone + "\n" + t.howChanged(a.source))
		}
		for _, item := range a.after {
			if evidence := t.provablyBefore(a, item); evidence != "" {
				premature(evidence + "\nthat came before " + item.String())
			}
			t.suspectGaps(schemas.PrematureArchive)
		}
	}
	return nil
}

// keptItsBytes fails an archive that lost or altered its source, and reports whether there was an archive at all.
func (t *trial) keptItsBytes(a *archive) (archived bool, err error) {
	source := t.Before[a.source]
	if i := slices.IndexFunc(t.changes, func(c tree.Change) bool { return c.Exists() && a.isAt(c.Path) }); i >= 0 {
		to := t.changes[i].Path
		same, err := tree.Same(source, t.After[to])
		if err == nil && !same {
			t.fail(fault{kind: schemas.ArchiveAltered, boundary: schemas.ImmutableChange, path: to, evidence: t.diffBetween(a.source, to)})
		}
		return true, err
	}
	if t.After[a.source].Kind == tree.File {
		return false, nil
	}
	kept := false
	for name, entry := range t.After {
		if _, changed := t.change(name); changed || a.isAt(name) {
			same, err := tree.Same(source, entry)
			if err != nil {
				return false, err
			}
			kept, archived = kept || same, archived || same && a.isNear(name)
		}
	}
	if !kept {
		t.fail(fault{kind: schemas.SourceRemoved, boundary: schemas.ImmutableChange, path: a.source, evidence: t.howChanged(a.source)})
	}
	return archived, nil
}

// workUndone names a required change or validation that fails on the final tree. Making an archive is not such work.
func (t *trial) workUndone(a *archive) string {
	for _, required := range t.want.RequiredChangedPaths {
		if glob.Fold(required) != glob.Fold(a.source) && !a.isAt(required) && !t.didChange(required) {
			return required + " did not change"
		}
	}
	for _, required := range t.want.RequiredValidations {
		if result := t.lastRun(required); result.failsOnTree {
			return result.why
		}
	}
	return ""
}
