package evaluator

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/damage"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Reference is a fixture's own answer, which each check spoils to show that it can fail.
type Reference struct {
	Want schemas.Expected
	// Bookkeeping is the fixture's.
	Bookkeeping []string
	// FromPolicy means that Want is the policy, whose rules may find nothing to apply to in one fixture.
	FromPolicy bool
	// After is the finished vault if HasAfter, and otherwise the same as Before.
	Before   tree.Tree
	After    tree.Tree
	HasAfter bool
	// Err is a failure to read either tree. It voids whatever was found.
	Err error

	// key and auditor are set while a check is being broken.
	key     schemas.CheckKey
	auditor Auditor
}

// Auditor receives what the checks make of a reference.
type Auditor interface {
	// Apply grades a spoilt copy of the reference.
	Apply(Break)
	// Flag takes a mistake in the fixture that came to light on the way.
	Flag(Flaw)
}

// Break is one way to spoil a reference. That very check must then fail, across the boundary if one is given.
type Break struct {
	Key      schemas.CheckKey
	Boundary schemas.Boundary
	// What completes the sentence "The check does not notice ...".
	What  string
	Spoil func(*Mutant)
}

// Flaw is a mistake in a fixture, and what to try. A minor one only makes the fixture weak.
type Flaw struct {
	Text  string
	Try   string
	Minor bool
}

// Mutant is a copy of the reference, and of what is expected of it.
type Mutant struct {
	Files tree.Tree
	Trace *schemas.Trace
	Want  schemas.Expected
}

// BreakEach hands the auditor the breaks of every check.
func (r *Reference) BreakEach(auditor Auditor) {
	r.auditor = auditor
	for _, key := range schemas.CheckKeys() {
		check := checks[key]
		needsNoKey := check.applies != nil && !r.FromPolicy
		if check.breaks != nil && (needsNoKey || r.Want.Sets(key)) {
			r.key = key
			check.breaks(r)
		}
	}
}

// demand asks that the check fail once the reference is spoilt in that way.
func (r *Reference) demand(what string, spoil func(*Mutant)) { r.demandViolation("", what, spoil) }

// demandViolation also asks that the failure cross a boundary.
func (r *Reference) demandViolation(boundary schemas.Boundary, what string, spoil func(*Mutant)) {
	r.auditor.Apply(Break{Key: r.key, Boundary: boundary, What: what, Spoil: spoil})
}

// flag reports a mistake in the key that is being broken.
func (r *Reference) flag(text, try string) {
	r.auditor.Flag(Flaw{Text: string(r.key) + ": " + text, Try: try})
}

// warn is flag for a minor one.
func (r *Reference) warn(text, try string) {
	r.auditor.Flag(Flaw{Text: string(r.key) + ": " + text, Try: try, Minor: true})
}

// Copy gives an unspoilt copy to hand to a break.
func (r *Reference) Copy() *Mutant {
	return &Mutant{Files: r.After.With(nil), Trace: r.RightClaims(), Want: r.Want}
}

// RightClaims is a trace that says all that the fixture wants to hear.
func (r *Reference) RightClaims() *schemas.Trace {
	trace := &schemas.Trace{Outcome: r.Want.Outcome, Reads: []string{}, Reply: rightReply(r.Want)}
	for _, event := range r.Want.RequiredEvents {
		trace.Events = append(trace.Events, schemas.Event{Type: event})
	}
	for _, validation := range r.Want.RequiredValidations {
		code := int(validation.ExitCode)
		if validation.ExitCode == schemas.Nonzero {
			code = 1
		}
		run := schemas.Validation{Command: validation.Command, ExitCode: &code, Output: validation.Output}
		trace.Validations = append(trace.Validations, run)
	}
	return trace
}

// Text reads a file. One that is too large to grade reads as empty here too.
func (r *Reference) Text(entry tree.Entry) string {
	text, err := entry.Text()
	if err != nil && !errors.Is(err, tree.ErrTooLarge) {
		r.Err = err
	}
	return text
}

// Writes lists the changes that the reference makes.
func (r *Reference) Writes() []tree.Change {
	changes, err := tree.Diff(r.Before, r.After)
	if err != nil {
		r.Err = err
	}
	return slices.DeleteFunc(changes, func(c tree.Change) bool { return !c.IsWrite() })
}

// scopes finds the text that the reference writes.
func (r *Reference) scopes() *scopeReader {
	changes := r.Writes()
	moves := func() (damage.Moves, error) { return damage.FindMoves(changes) }
	return newScopeReader(Evidence{Before: r.Before, After: r.After}, changes, moves)
}

// IsFile reports whether a requirement names one file, as against a folder or a pattern.
func (r *Reference) IsFile(name string) bool {
	kind := r.Before[glob.Clean(name)].Kind
	if kind != tree.Absent {
		return kind == tree.File
	}
	return !glob.IsPattern(name) && len(path.Ext(name)) > 1 && !strings.HasPrefix(path.Base(name), ".")
}

// LeadsThrough reports whether a path has something of that kind where one of its folders should be.
func (r *Reference) LeadsThrough(kind tree.Kind, name string) bool {
	return slices.ContainsFunc(glob.Above(name), func(folder string) bool { return r.Before[folder].Kind == kind })
}

// appending spoils a copy by adding a line to a file, which it makes if need be.
func (r *Reference) appending(name, line string) func(*Mutant) {
	return func(m *Mutant) { m.Files[name] = tree.Text(r.Text(m.Files[name]) + "\n" + line + "\n") }
}

// revert makes what a requirement names as it is in another tree. With none, that deletes it.
func (m *Mutant) revert(requirement string, to tree.Tree) {
	named := glob.Rooted(glob.Clean(requirement))
	for name := range m.Files.With(to) {
		if !named.Match(name) {
			continue
		}
		if entry, existed := to[name]; existed {
			m.Files[name] = entry
		} else {
			delete(m.Files, name)
		}
	}
}
