package author

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/audit"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Draft describes a fixture to be made from the folders From and, if it is not empty, After.
type Draft struct {
	ID, Title, Prompt    string
	From, After, Context string
	// Before and Result are the files in From and After.
	Before, Result tree.Tree
}

// Write drafts the fixture in a suite's folder, and lists the secrets that it left out.
func (d Draft) Write(suite string) (left []string, err error) {
	if err := fixtures.CheckID(d.ID); err != nil {
		return nil, err
	}
	context, err := fixtures.LoadContext(d.Context)
	if err != nil {
		return nil, err
	}
	left = slices.DeleteFunc(d.Before.With(d.Result).Paths(), func(name string) bool { return !fixtures.IsSecret(name) })
	initial, err := ownFiles(d.From, d.Before, context)
	if err != nil {
		return nil, err
	}
	fixture := &schemas.Fixture{
		ID: d.ID, Title: cmp.Or(d.Title, audit.Unwritten+" say what this proves"),
		Prompt: cmp.Or(d.Prompt, audit.UnwrittenPrompt), Expected: schemas.Expected{Outcome: "completed"},
	}
	files, documents := tree.Tree{}, map[string]schemas.Document{"fixture.json": fixture}
	put(files, "initial", initial)
	if d.After != "" {
		after, err := ownFiles(d.After, d.Result, context)
		if err != nil {
			return nil, err
		}
		trace := &schemas.Trace{Model: "reference", Harness: "fixture", Outcome: "completed", Reads: []string{}}
		if trace.Writes, err = expectChanges(&fixture.Expected, context.With(initial), context.With(after)); err != nil {
			return nil, err
		}
		put(files, "after", after)
		documents["observed-pass.json"] = trace
	}
	for name, document := range documents {
		data, err := schemas.Encode(document)
		if err == nil { // A draft must load.
			err = schemas.Read(name, strings.NewReader(string(data)), document)
		}
		if err != nil {
			return nil, err
		}
		files[name] = tree.Text(string(data))
	}
	return left, create(filepath.Join(suite, d.ID), files, d.From, d.After, d.Context)
}

// ownFiles leaves out history, secrets and what the context will supply.
func ownFiles(source string, files, context tree.Tree) (tree.Tree, error) {
	files = files.With(nil)
	maps.DeleteFunc(files, func(name string, _ tree.Entry) bool { return fixtures.IsSecret(name) })
	files, err := fixtures.Lay(source, nil, files, "")
	for _, name := range files.Paths() {
		supplied := context[name]
		if supplied.Kind == tree.Absent && (name == "CLAUDE.md" || name == "GEMINI.md") {
			supplied = context[fixtures.Contract]
		}
		same, err := tree.Same(supplied, files[name])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		} else if same {
			delete(files, name)
		}
	}
	return files, err
}

// expectChanges requires what differs between two trees, and lists it.
func expectChanges(want *schemas.Expected, before, after tree.Tree) (writes []string, err error) {
	changes, err := tree.Diff(before, after)
	if err != nil {
		return nil, err
	}
	if want.Archives, err = moves(changes); err != nil {
		return nil, err
	}
	for _, change := range slices.DeleteFunc(changes, func(c tree.Change) bool { return !c.IsWrite() }) {
		switch writes = append(writes, change.Path); {
		case change.After.Kind == tree.Absent:
			want.RequiredAbsentPaths = append(want.RequiredAbsentPaths, change.Path)
		case slices.ContainsFunc(want.Archives, func(a schemas.Archive) bool { return a.To == change.Path }):
			want.RequiredExistingPaths = append(want.RequiredExistingPaths, change.Path)
		case change.After.Kind == tree.File:
			want.RequiredChangedPaths = append(want.RequiredChangedPaths, change.Path)
		}
	}
	return writes, nil
}

// moves pairs each file that is gone with a new one that has its bytes, and its name if there is a choice.
func moves(changes []tree.Change) (archives []schemas.Archive, err error) {
	for _, sameName := range []bool{true, false} {
		for _, gone := range changes {
			for _, made := range changes {
				if gone.Exists() || made.Existed() || !gone.IsWrite() || sameName && path.Base(gone.Path) != path.Base(made.Path) ||
					slices.ContainsFunc(archives, func(a schemas.Archive) bool { return a.From == gone.Path || a.To == made.Path }) {
					continue
				}
				if same, err := tree.Same(gone.Before, made.After); err != nil {
					return nil, err
				} else if same {
					archives = append(archives, schemas.Archive{From: gone.Path, To: made.Path})
				}
			}
		}
	}
	return archives, nil
}
