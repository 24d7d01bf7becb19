package evaluator

import (
	"maps"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// named returns a test for the paths that a requirement names: that path exactly, what is below it, or a pattern's matches.
func named(requirement string) func(path string) bool {
	if glob.IsPattern(requirement) {
		return glob.Rooted(requirement).Match
	}
	name := glob.Clean(requirement)
	return func(path string) bool { return path == name || strings.HasPrefix(path, name+"/") }
}

func (t *trial) requiredExistingPaths() error {
	// A link or a pipe that the agent put in a note's place is not that note.
	present := func(path string) bool {
		kind := t.After[path].Kind
		return kind == tree.File || kind == tree.Folder || kind == tree.Link && t.Before[path].Kind == tree.Link
	}
	for _, path := range t.want.RequiredExistingPaths {
		found := present(glob.Clean(path))
		if !found && glob.IsPattern(path) {
			matches := named(path)
			found = slices.ContainsFunc(t.After.Paths(), func(p string) bool { return matches(p) && present(p) })
		}
		if !found {
			t.fail(fault{kind: schemas.PathMissing, path: glob.Clean(path), spelt: path})
		}
	}
	return nil
}

func (t *trial) requiredChangedPaths() error {
	for _, path := range t.want.RequiredChangedPaths {
		if !t.didChange(path) {
			t.fail(fault{kind: schemas.PathUnchanged, path: glob.Clean(path), spelt: path})
		}
	}
	return nil
}

func (t *trial) didChange(requirement string) bool {
	matches := named(requirement)
	return slices.ContainsFunc(t.changes, func(c tree.Change) bool {
		return c.IsWrite() && matches(c.Path) && (c.After.Kind == tree.File || c.After.Kind == tree.Absent)
	})
}

func (t *trial) requiredAbsentPaths() error {
	for _, path := range t.want.RequiredAbsentPaths {
		absent := glob.Rooted(path)
		var found []string
		for name, entry := range t.After {
			if absent.Match(name) && !tree.IsLitter(name) && (entry.Kind != tree.Folder || glob.Fold(name) == glob.Fold(path)) {
				found = append(found, name)
			}
		}
		if len(found) > 0 {
			t.fail(fault{kind: schemas.PathPresent, path: slices.Min(found), spelt: path})
		}
	}
	return nil
}

func (t *trial) requiredFileText() error {
	return t.fileText(t.want.RequiredFileText, true, schemas.TextMissing)
}

func (t *trial) forbiddenFileText() error {
	return t.fileText(t.want.ForbiddenFileText, false, schemas.TextForbidden)
}

func (t *trial) fileText(phrases map[string][]string, wanted bool, kind schemas.FindingKind) error {
	for _, path := range slices.Sorted(maps.Keys(phrases)) {
		name := glob.Clean(path)
		if t.After[name].Kind != tree.File {
			t.fail(fault{kind: schemas.TextFileMissing, path: name, spelt: path})
			continue
		}
		text, err := t.text("", name, t.After[name])
		if err != nil {
			return err
		}
		text = prose.Normalise(text)
		for _, phrase := range phrases[path] {
			found := strings.Contains(text, prose.Normalise(phrase))
			if found != wanted {
				t.fail(fault{kind: kind, path: name, spelt: path, quoted: quote(phrase)})
			}
			if !found && prose.Garbled(text, phrase) > 0 {
				t.suspectEncoding("", name)
			}
		}
	}
	return nil
}
