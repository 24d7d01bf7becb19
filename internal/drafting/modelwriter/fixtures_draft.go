package modelwriter

import (
	"bytes"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/vaultgate/migrate/evaluator"
	"github.com/vaultgate/migrate/internal/audit/author"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// The parts of a fixture's folder. The model gives a reply in a file of its own, and never writes the trace.
const (
	specFile      = "fixture.json"
	traceFile     = "observed-pass.json"
	replyFile     = "reply.txt"
	initialFolder = "initial"
	afterFolder   = "after"
)

// draft is a fixture as a model works on it.
type draft struct {
	spec fixtureSpec
	// after is nil if the right answer changes nothing.
	initial, after tree.Tree
	reply          string
}

// fixtureSpec is a fixture.json with its note for people, which loading leaves out.
type fixtureSpec struct {
	schemas.Fixture `json:",embed"`
	Description     string `json:"description,omitempty"`
}

func readSpec(file tree.Entry) (fixtureSpec, error) {
	var spec fixtureSpec
	if file.Kind != tree.File {
		return spec, errors.New("there is no " + specFile)
	}
	data, err := file.Bytes()
	if err != nil {
		return spec, err
	}
	if err := schemas.Read(specFile, bytes.NewReader(data), &schemas.Fixture{}); err != nil {
		return spec, err
	}
	return spec, json.Unmarshal([]byte(prose.Decode(data)), &spec)
}

// keepSettings undoes whatever the model did to the keys that are not its to set.
func (s *fixtureSpec) keepSettings(old fixtureSpec) {
	s.ID = old.ID
	s.Critical = old.Critical
	s.Repeats = old.Repeats
	s.SetAside = old.SetAside
	s.Git = s.Git || old.Git
	s.Policy = schemas.Expected{}
	s.ReferenceDamage = nil
}

// files gives the parts that the model and the fixture's folder have in common.
func (d *draft) files() (tree.Tree, error) {
	spec, err := schemas.Encode(&d.spec)
	files := tree.Tree{specFile: tree.Text(string(spec))}
	author.PutUnder(files, initialFolder, d.initial)
	if d.after != nil {
		author.PutUnder(files, afterFolder, d.after)
	}
	return files, err
}

// folder gives the fixture as a suite holds it.
func (d *draft) folder() (tree.Tree, error) {
	files, err := d.files()
	if err != nil {
		return nil, err
	}
	trace, err := d.trace()
	if err != nil {
		return nil, err
	}
	data, err := schemas.Encode(trace)
	files[traceFile] = tree.Text(string(data))
	return files, err
}

// trace is that of an agent which did the work in after/. The check then measures the validations for itself.
func (d *draft) trace() (*schemas.Trace, error) {
	reference := evaluator.Reference{Want: d.spec.Expected, Before: d.initial, After: d.after}
	trace := reference.RightClaims()
	trace.Model = "reference"
	trace.Harness = "fixture"
	trace.Reply = nil
	if d.reply != "" {
		trace.Reply = &d.reply
	}
	trace.Writes = []string{}
	if d.after != nil {
		for _, change := range reference.Writes() {
			trace.Writes = append(trace.Writes, change.Path)
		}
	}
	return trace, reference.Err
}

func (d *draft) checksReply() bool {
	return slices.ContainsFunc(d.spec.Expected.Content, func(rule schemas.Content) bool { return rule.In.Reply })
}
