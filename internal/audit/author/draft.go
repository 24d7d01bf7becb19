package author

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/vaultgate/migrate/adapter/harnesses"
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
	context, err := fixtures.LoadContext(d.Context, harnesses.Files())
	if err != nil {
		return nil, err
	}
	files, err := d.files(context)
	if err != nil {
		return nil, err
	}
	for _, name := range d.Before.With(d.Result).Paths() {
		if fixtures.IsSecret(name) {
			left = append(left, name)
		}
	}
	return left, create(filepath.Join(suite, d.ID), files, d.From, d.After, d.Context)
}

// files gives all that goes into the fixture's folder.
func (d Draft) files(context tree.Tree) (tree.Tree, error) {
	initial, err := ownFiles(d.From, d.Before, context)
	if err != nil {
		return nil, err
	}
	files := tree.Tree{}
	PutUnder(files, "initial", initial)
	fixture := &schemas.Fixture{
		ID:       d.ID,
		Title:    cmp.Or(d.Title, audit.Unwritten+" say what this proves"),
		Prompt:   cmp.Or(d.Prompt, audit.UnwrittenPrompt),
		Expected: schemas.Expected{Outcome: "completed"},
	}
	if d.After != "" {
		after, err := ownFiles(d.After, d.Result, context)
		if err != nil {
			return nil, err
		}
		PutUnder(files, "after", after)
		writes, err := expectChanges(&fixture.Expected, context.With(initial), context.With(after))
		if err != nil {
			return nil, err
		}
		trace := &schemas.Trace{
			Model: "reference", Harness: "fixture", Outcome: "completed", Reads: []string{}, Writes: writes,
		}
		if err := putDocument(files, "observed-pass.json", trace); err != nil {
			return nil, err
		}
	}
	return files, putDocument(files, "fixture.json", fixture)
}

// putDocument adds a document to a tree, having checked that it would load.
func putDocument(files tree.Tree, name string, document schemas.Document) error {
	data, err := schemas.Encode(document)
	if err != nil {
		return err
	}
	if err := schemas.Read(name, bytes.NewReader(data), document); err != nil {
		return err
	}
	files[name] = tree.Text(string(data))
	return nil
}

// ownFiles leaves out history, secrets and what the context will supply.
func ownFiles(source string, files, context tree.Tree) (tree.Tree, error) {
	files = files.With(nil)
	maps.DeleteFunc(files, func(name string, _ tree.Entry) bool { return fixtures.IsSecret(name) })
	files, err := fixtures.Lay(source, nil, files, "")
	if err != nil {
		return nil, err
	}
	aliases := harnesses.Files().ContractAliases
	for _, name := range files.Paths() {
		supplied := context[name]
		if supplied.Kind == tree.Absent && slices.Contains(aliases, name) {
			supplied = context[fixtures.Contract]
		}
		same, err := tree.Same(supplied, files[name])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		}
		if same {
			delete(files, name)
		}
	}
	return files, nil
}
