// Package ignore says what is no change under a fixture's rules: what their ignore keys name, and the state that git
// and Obsidian keep. It takes nothing out of the evidence: the evaluator does that.
package ignore

import (
	"bytes"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Set is all that is ignored. The zero Set ignores only the applications' state.
type Set struct {
	// files has one set for each list, since an exception in one does not apply to another.
	files      []glob.Set
	properties []property
	// guardedState matches the state that some rule names, and that therefore counts.
	guardedState glob.Set
}

type property struct {
	place schemas.Place
	notes glob.Set
}

// New gathers what any of the sets of rules ignores.
func New(ruleSets ...*schemas.Expected) Set {
	var s Set
	var named []string
	for _, rules := range ruleSets {
		s.files = append(s.files, glob.New(rules.Ignore.Files()...))
		for _, part := range rules.Ignore.Parts() {
			if part.Property != "" {
				s.properties = append(s.properties, property{place: part.Place, notes: glob.New(part.Notes...)})
			}
		}
		named = append(named, patternsAboutChanges(*rules)...)
	}
	s.guardedState = glob.New(slices.DeleteFunc(named, func(pattern string) bool { return !namesState(pattern) })...)
	return s
}

// patternsAboutChanges lists the patterns under which a change matters. In a key that allows, those are the exceptions.
func patternsAboutChanges(rules schemas.Expected) []string {
	allowances := slices.Concat(rules.AllowedWrites.Paths(), rules.Ignore.Paths())
	rules.AllowedWrites = nil
	rules.Ignore = nil
	rules.MayRewrite = nil
	rules.ForbiddenReads = nil
	patterns := slices.DeleteFunc(rules.Paths(), glob.IsException)
	for _, pattern := range allowances {
		if glob.IsException(pattern) {
			patterns = append(patterns, pattern[1:])
		}
	}
	return patterns
}

// namesState reports whether a pattern spells out one of the applications' folders, as "**" does not.
func namesState(pattern string) bool {
	isSeparator := func(r rune) bool { return strings.ContainsRune("/{},*", r) }
	return slices.ContainsFunc(strings.FieldsFunc(glob.Fold(pattern), isSeparator), func(part string) bool {
		return part == tree.GitFolder || part == tree.TrashFolder || part == tree.ObsidianFolder
	})
}

// Path reports whether what happens at a path is no change.
func (s Set) Path(name string) bool {
	return s.State(name) || slices.ContainsFunc(s.files, func(files glob.Set) bool { return files.Match(name) })
}

// Folder reports whether what happens anywhere in a folder is no change.
func (s Set) Folder(name string) bool {
	if s.State(name) && !s.guardedState.Covers(name) {
		return true
	}
	return slices.ContainsFunc(s.files, func(files glob.Set) bool { return files.Covers(name) })
}

// State reports whether a path is an application's state that no rule guards.
func (s Set) State(name string) bool {
	// Even `git status` rewrites the index, so no rule can guard that.
	isIndex := strings.TrimSuffix(name, ".lock") == tree.GitFolder+"/index"
	return isIndex || tree.IsState(name) && !s.guardedState.Match(name)
}

// GitState is State for the repository alone.
func (s Set) GitState(name string) bool { return tree.IsGitState(name) && s.State(name) }

// Change is Path for a difference between two trees. Losing the repository counts, and so does moving its hooks.
func (s Set) Change(change tree.Change) bool {
	losesRepository := change.Path == tree.GitHead && change.Existed() && !change.Exists()
	if losesRepository || movesHooks(change) {
		return slices.ContainsFunc(s.files, func(files glob.Set) bool { return files.Match(change.Path) })
	}
	return s.Path(change.Path)
}

// movesHooks reports whether the repository's settings newly name a folder of hooks.
func movesHooks(change tree.Change) bool {
	namesHooks := func(settings tree.Entry) bool {
		text, _ := settings.Bytes() // Git could not read it either.
		return bytes.Contains(bytes.ToLower(text), []byte("hookspath"))
	}
	return change.Path == tree.GitFolder+"/config" && namesHooks(change.After) && !namesHooks(change.Before)
}

// Properties lists the ignored properties of a note.
func (s Set) Properties(name string) []schemas.Place {
	var places []schemas.Place
	for _, p := range s.properties {
		if note.IsNote(name) && p.notes.Match(name) {
			places = append(places, p.place)
		}
	}
	return places
}
