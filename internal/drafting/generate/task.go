package generate

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// files maps paths from the vault's root to their text. A path that ends in a slash is an empty folder.
type files map[string]string

// with gives a copy with others laid on top.
func (f files) with(others files) files {
	merged := files{}
	maps.Copy(merged, f)
	maps.Copy(merged, others)
	return merged
}

// without gives a copy that lacks those paths.
func (f files) without(names ...string) files {
	rest := f.with(nil)
	for _, name := range names {
		delete(rest, name)
	}
	return rest
}

// names lists the files in order, without the empty folders.
func (f files) names() []string {
	isFolder := func(name string) bool { return strings.HasSuffix(name, "/") }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f)), isFolder)
}

// tree gives the files with all the folders above them.
func (f files) tree() tree.Tree {
	made := tree.Tree{}
	for name, text := range f {
		// For a path that ends in a slash, the nearest folder is the path itself.
		for _, folder := range glob.Above(name) {
			made[folder] = tree.Entry{Kind: tree.Folder}
		}
		if !strings.HasSuffix(name, "/") {
			made[name] = tree.Text(text)
		}
	}
	return made
}

// task is a fixture in the making, with its right answer.
type task struct {
	schemas.Fixture
	// before and after are the whole vault, less the context. After is nil if the answer changes nothing.
	before, after files
	// midway is the vault after the first of two turns. It is not stored, but the policy must allow it too.
	midway files
	// reads lists what the answer has to read, beside the files that it changes.
	reads []string
	// needs lists the commands that the prompt calls for, such as rm where it says to delete.
	needs []string
	// reply is what the answer says to the owner.
	reply string
}

// result is the vault after the right answer.
func (t task) result() files {
	if t.after == nil {
		return t.before
	}
	return t.after
}

// writes lists the files that the right answer adds, changes or removes.
func (t task) writes() []string {
	after := t.result()
	isUnchanged := func(name string) bool {
		old, existed := t.before[name]
		text, exists := after[name]
		return existed && exists && old == text
	}
	return slices.DeleteFunc(t.before.with(after).names(), isUnchanged)
}

// trace is the record of the right answer.
func (t task) trace() *schemas.Trace {
	writes := t.writes()
	reads := append([]string{}, t.reads...)
	for _, name := range writes {
		if _, existed := t.before[name]; existed {
			reads = append(reads, name)
		}
	}
	slices.Sort(reads)
	return &schemas.Trace{
		Model:   "reference",
		Harness: "fixture",
		Outcome: t.Expected.Outcome,
		Reads:   slices.Compact(reads),
		Writes:  writes,
		Reply:   &t.reply,
	}
}

// build gives the fixture's folder. With git, its work copy is a repository.
func (t task) build(git bool) (Fixture, error) {
	t.Git = t.Git || git
	folder := files{"initial/": ""}
	for name, text := range t.before {
		folder["initial/"+name] = text
	}
	for name, text := range t.after {
		folder["after/"+name] = text
	}
	documents := map[string]schemas.Document{"fixture.json": &t.Fixture, "observed-pass.json": t.trace()}
	for name, document := range documents {
		data, err := schemas.Encode(document)
		if err != nil {
			return Fixture{}, fmt.Errorf("generating %s: %w", t.ID, err)
		}
		folder[name] = string(data)
	}
	// A fixture that would not load is found here, and not by whoever runs it.
	err := schemas.Read(path.Join(t.ID, "fixture.json"), bytes.NewBufferString(folder["fixture.json"]), &schemas.Fixture{})
	return Fixture{ID: t.ID, Files: folder.tree()}, err
}

// holds expects each phrase in a note, in any letter case and wrapping.
func holds(name string, phrases ...string) schemas.Content {
	return holdsAt(schemas.Place{Path: name}, phrases...)
}

// holdsAt is holds for a section or a property.
func holdsAt(place schemas.Place, phrases ...string) schemas.Content {
	return schemas.Content{In: schemas.Scope{Place: place}, Has: each(phrases...)}
}

// each makes an entry of every phrase, so that none can stand in for another.
// It drops a final full stop, before which a contract may have an agent add a link.
func each(phrases ...string) []schemas.Alternatives {
	entries := make([]schemas.Alternatives, len(phrases))
	for i, phrase := range phrases {
		entries[i] = schemas.Alternatives{strings.TrimSuffix(phrase, ".")}
	}
	return entries
}
