package shell

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/vaultgate/migrate/internal/vault/glob"
)

// inheritedMark comes before the name of a variable that the line did not set, to stand for its value.
const inheritedMark = unknown + "$"

// isInheritedVariable reports whether a word is the value of one such variable, and no more.
func isInheritedVariable(word string) bool {
	name, ok := strings.CutPrefix(word, inheritedMark)
	return ok && syntax.ValidName(name)
}

func stringVariable(value string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

func listVariable(values []string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.Indexed, List: values}
}

func (p *process) setVar(name, value string)            { p.vars[name] = stringVariable(value) }
func (p *process) setList(name string, values []string) { p.vars[name] = listVariable(values) }

// positional gives $1, $2 and so on.
func (p *process) positional() []string        { return p.vars["@"].List }
func (p *process) setPositional(args []string) { p.setList("@", args) }

// Each implements expand.Environ.
func (frame) Each(func(string, expand.Variable) bool) {}

// Get implements expand.Environ.
func (f frame) Get(name string) expand.Variable {
	if plain, modifiers, isModified := strings.Cut(name, modifierMark); isModified {
		return f.modified(f.Get(plain), modifiers)
	}
	v, isSet := f.vars[name]
	if !f.spend(1 + len(v.Str)/bytesPerUnit + len(v.List)/bytesPerUnit) {
		return expand.Variable{}
	}
	if isSet {
		return v
	}
	args := f.positional()
	position, _ := strconv.Atoi(name)
	switch {
	case name == "IFS" || position > len(args):
		return expand.Variable{}
	case name == "?":
		return stringVariable(f.statusOf(f.lastCommand))
	case name == "@" || name == "*":
		return listVariable(args)
	case position > 0:
		return stringVariable(args[position-1])
	}
	return stringVariable(f.inherited(name))
}

// inherited gives the value of a variable that the line did not set.
func (f frame) inherited(name string) string {
	switch {
	case f.env[name] != "":
		return f.env[name]
	case name == "PWD":
		return f.dir
	case name == "OLDPWD":
		return f.oldDir
	case name == "TMPDIR":
		return "/tmp"
	case name == "HOME":
		return homeAbove(f.root)
	case strings.HasPrefix(name, "HOME"): // ~user asks for "HOME user", and without a value expand would ask this machine
		return unknownPath
	}
	return inheritedMark + name
}

// homeAbove gives the home folder that a vault lies in, since ~ matters only if it leads back there.
func homeAbove(root string) string {
	if trial, isTrial := strings.CutSuffix(root, "/home/vault"); isTrial && trial != "" {
		return trial + "/home"
	}
	if home, err := os.UserHomeDir(); err == nil && len(home) > 1 && glob.Under(root, home) {
		return home
	}
	parts := strings.SplitN(root, "/", 4) // "", "home", the user, the rest
	if len(parts) > 2 && (parts[1] == "home" || parts[1] == "Users") {
		return strings.Join(parts[:3], "/")
	}
	return unknownPath
}

func (f frame) assign(assigns []*syntax.Assign) {
	for _, a := range assigns {
		if a.Name != nil && !a.Naked {
			f.assignOne(a.Name.Value, a)
		}
	}
}

func (f frame) assignOne(name string, a *syntax.Assign) {
	var old expand.Variable
	if a.Append || a.Index != nil {
		old = f.Get(name)
	}
	switch {
	case a.Array != nil:
		f.setList(name, slices.Concat(old.List, f.arrayFields(a.Array)))
	case a.Index != nil || old.Kind == expand.Indexed: // Single items are not followed.
		f.setVar(name, f.oneOf(slices.Concat(valuesOf(old), []string{f.literal(a.Value)})...))
	default:
		f.setVar(name, old.Str+f.literal(a.Value))
	}
}

func (f frame) arrayFields(array *syntax.ArrayExpr) []string {
	var words []*syntax.Word
	for _, element := range array.Elems {
		if element.Value != nil {
			words = append(words, element.Value)
		}
	}
	return f.fields(words)
}
