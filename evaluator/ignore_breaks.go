package evaluator

import (
	"fmt"
	"slices"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/ignore"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// breakIgnore has no grade to fail. It shows that each entry hides a change, and that none hides a whole rule.
func breakIgnore(r *Reference) {
	for _, name := range r.targets(anyFile, r.Want.Ignore.Files()...) {
		r.demandIgnored("a write to "+name, r.Before.With(tree.Tree{name: tree.Text("\uFFFD")}))
	}
	for _, part := range r.Want.Ignore.Parts() {
		name, found := r.noteWith(part)
		if !found {
			// The property may be one that is yet to be stamped, so only its notes must be possible.
			r.targets(anyFile, part.Notes...)
			continue
		}
		unstamped := tree.Text(note.Parse(r.Text(r.Before[name])).Without(part.Place))
		r.demandIgnored("a change to "+part.PartName()+" of "+name, r.Before.With(tree.Tree{name: unstamped}))
	}
	r.flagSwallowedPatterns()
	r.flagSwallowedProperties()
}

// demandIgnored grades a changed vault under a rule that allows no write at all.
func (r *Reference) demandIgnored(what string, after tree.Tree) {
	fixture := &schemas.Fixture{Expected: schemas.Expected{Ignore: r.Want.Ignore, AllowedWrites: schemas.Places{}}}
	grade, err := Evaluate(fixture, Evidence{Before: r.Before, After: after, Trace: &schemas.Trace{}})
	if err != nil {
		r.Err = err
	} else if !grade.Ended(schemas.AllowedWritesKey, schemas.Pass) {
		r.flag(what+" still counts", "name a file, or a property of a note")
	}
}

// flagSwallowedPatterns finds the boundaries and requirements whose every path is ignored.
func (r *Reference) flagSwallowedPatterns() {
	ignored := ignore.New(&r.Want)
	aboutChanges := r.Want
	aboutChanges.ForbiddenReads = nil
	aboutChanges.PrivateText = schemas.PrivateText{}
	paths := r.Before.With(r.After).Paths()
	for _, pattern := range slices.Concat(append(aboutChanges.Guarded(), r.Want.RequiredChangedPaths)...) {
		matches := glob.New(pattern)
		candidates := paths
		if !r.IsFile(pattern) || !slices.ContainsFunc(paths, matches.Match) {
			candidates = slices.Concat(paths, examples(pattern))
		}
		counts := func(name string) bool {
			return matches.Match(name) && r.Before[name].Kind != tree.Folder && !ignored.Path(name)
		}
		if slices.ContainsFunc(candidates, matches.Match) && !slices.ContainsFunc(candidates, counts) {
			r.flag(fmt.Sprintf("it hides every change to %q, which another key is about", pattern), narrowTheIgnore)
		}
	}
}

const narrowTheIgnore = "narrow what is ignored, or drop that rule"

// flagSwallowedProperties finds the guarded properties that are ignored.
func (r *Reference) flagSwallowedProperties() {
	ignored := ignore.New(&r.Want)
	want := r.Want
	guarded := slices.Concat(want.ForbiddenWrites, want.ImmutablePaths, want.AppendOnlyPaths, want.InsertOnlyPaths)
	for _, part := range guarded.Parts() {
		name, found := r.noteWith(part)
		if !found {
			continue
		}
		rest := note.Parse(note.Parse(r.Text(r.Before[name])).Without(ignored.Properties(name)...))
		if _, counts := rest.Part(part.Place); !counts {
			r.flag("it hides "+part.PartName()+" of "+name+", which another key guards", narrowTheIgnore)
		}
	}
}
