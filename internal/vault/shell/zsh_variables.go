package shell

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// This file follows the variables of zsh, in the terms of the expand package, which knows only those of bash.

const (
	// modifierMark joins the modifiers of ${name:t:r} to the name, so that [frame.Get] can apply them.
	modifierMark = ":"
	// subscriptMark starts a subscript, which is carried in the same way.
	subscriptMark = "["
	// modifierLetters are those that zsh takes for a modifier after $name and a colon.
	modifierLetters = "aAPthreulqQs"
)

// caseFlags gives the modifier that does the same as a flag, as in ${(U)name}.
var caseFlags = map[string]string{"U": "u", "L": "l"}

// adaptVariable puts the use of a variable as bash has it, and reports whether it can then be followed.
func adaptVariable(p *syntax.ParamExp) (canFollow bool) {
	if p.Param == nil {
		return false
	}
	var modifiers []string
	switch subscript := subscriptOf(p.Index); subscript {
	case "":
	case "@", "*":
		p.Short = false // Bash needs braces for a subscript.
	default:
		modifiers = append(modifiers, subscriptMark+subscript)
		p.Index = nil
	}
	for _, modifier := range p.Modifiers {
		modifiers = append(modifiers, modifier.Value)
	}
	if p.Flags != nil {
		modifier, isKnown := caseFlags[p.Flags.Value]
		if !isKnown {
			return false
		}
		modifiers = append(modifiers, modifier)
	}
	filtersList := p.Exp != nil && p.Exp.Op == syntax.MatchEmpty
	if filtersList || p.RcExpand == syntax.OptOn {
		modifiers = append(modifiers, unknown)
		p.Exp = nil
	}
	for _, modifier := range modifiers {
		p.Param.Value += modifierMark + modifier
	}
	p.Modifiers = nil
	p.Flags = nil
	p.RcExpand = syntax.OptUnset
	p.Short = p.Short && !p.Length
	return true
}

// subscriptOf gives a subscript that is a number, a sign or the name of a variable. Any other is unknown.
func subscriptOf(index syntax.ArithmExpr) string {
	switch index := index.(type) {
	case nil:
		return ""
	case *syntax.UnaryArithm:
		if index.Op == syntax.Minus {
			return "-" + subscriptOf(index.X)
		}
	case *syntax.Word:
		variable, isVariable := index.Parts[0].(*syntax.ParamExp)
		if isVariable && len(index.Parts) == 1 && variable.Short && !variable.Length && variable.Index == nil {
			return variable.Param.Value
		}
		return cmp.Or(index.Lit(), unknown)
	}
	return unknown
}

// splitIntoLines gives the text that a word such as ${(f)"$(ls)"} cuts at its line ends, and nil for any other word.
func splitIntoLines(word *syntax.Word) *syntax.Word {
	parts := word.Parts
	if len(parts) != 1 {
		return nil
	}
	quoted, isQuoted := parts[0].(*syntax.DblQuoted)
	if isQuoted && len(quoted.Parts) == 1 {
		parts = quoted.Parts
	}
	p, isVariable := parts[0].(*syntax.ParamExp)
	if !isVariable || p.Flags == nil || strings.Trim(p.Flags.Value, "@") != "f" {
		return nil
	}
	switch {
	case p.Index != nil || p.Exp != nil || p.Repl != nil || p.Slice != nil || p.Length || p.Modifiers != nil:
		return nil
	case p.NestedParam != nil:
		return &syntax.Word{Parts: []syntax.WordPart{p.NestedParam}}
	case p.Param != nil:
		return &syntax.Word{Parts: []syntax.WordPart{&syntax.ParamExp{Param: p.Param}}}
	}
	return nil
}

// joinModifiers moves the ":t" of $name:t into the variable, as if it had braces.
func joinModifiers(parts []syntax.WordPart) {
	for i := 1; i < len(parts); i++ {
		variable, isVariable := parts[i-1].(*syntax.ParamExp)
		text, isText := parts[i].(*syntax.Lit)
		if !isVariable || !variable.Short || !isText {
			continue
		}
		for len(text.Value) > 1 && text.Value[0] == ':' && strings.Contains(modifierLetters, text.Value[1:2]) {
			variable.Modifiers = append(variable.Modifiers, &syntax.Lit{Value: text.Value[1:2]})
			text.Value = text.Value[2:]
		}
	}
}

func literalWord(text string) *syntax.Word {
	return &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: text}}}
}

// modified applies modifiers such as "t:r" to a variable, or to each item of a list.
func (f frame) modified(variable expand.Variable, modifiers string) expand.Variable {
	for modifier := range strings.SplitSeq(modifiers, modifierMark) {
		subscript, isSubscript := strings.CutPrefix(modifier, subscriptMark)
		switch {
		case isSubscript:
			variable = stringVariable(f.item(variable, subscript))
		case variable.Kind == expand.Indexed:
			items := slices.Clone(variable.List)
			for i, item := range items {
				items[i] = f.modify(item, modifier)
			}
			variable = listVariable(items)
		default:
			variable = stringVariable(f.modify(variable.Str, modifier))
		}
	}
	return variable
}

// item picks from a list. Zsh counts from 1, and from the end with a negative number.
func (f frame) item(list expand.Variable, subscript string) string {
	if syntax.ValidName(subscript) {
		subscript = f.Get(subscript).Str
	}
	number, _ := strconv.Atoi(subscript)
	if number < 0 {
		number += len(list.List) + 1
	}
	if number < 1 || number > len(list.List) {
		return f.oneOf(valuesOf(list)...)
	}
	return list.List[number-1]
}

func (f frame) modify(value, modifier string) string {
	if !known(value) || !f.spend(1+len(value)/bytesPerUnit) {
		return unknown
	}
	switch modifier {
	case "a", "A", "P":
		return path.Clean(absolute(value, f.dir))
	case "t":
		return path.Base(value)
	case "h":
		return path.Dir(value)
	case "r":
		return strings.TrimSuffix(value, path.Ext(value))
	case "e":
		return strings.TrimPrefix(path.Ext(value), ".")
	case "u":
		return strings.ToUpper(value)
	case "l":
		return strings.ToLower(value)
	}
	return f.oneOf(value)
}

// unsplit quotes the bare variables of a word. Unless it is asked to, as by ${=name}, zsh neither splits a value
// at its spaces nor matches it against files, and a list gives all its items.
func (f frame) unsplit(word *syntax.Word) *syntax.Word {
	parts := slices.Clone(word.Parts)
	for i, part := range parts {
		if quoted, isQuoted := part.(*syntax.DblQuoted); isQuoted {
			parts[i] = f.joinListsIn(quoted)
		}
		typed, isVariable := part.(*syntax.ParamExp)
		if !isVariable {
			continue
		}
		variable := *typed
		if variable.Split == syntax.OptOn || variable.GlobSubst == syntax.OptOn {
			variable.Split = syntax.OptUnset
			variable.GlobSubst = syntax.OptUnset
			parts[i] = &variable
			continue
		}
		if variable.Param.Value == "*" {
			variable.Param = &syntax.Lit{Value: "@"}
		} else if subscriptOf(variable.Index) == "*" || variable.Index == nil && f.isList(variable.Param.Value) {
			variable.Index = literalWord("@")
			variable.Short = false
		}
		parts[i] = &syntax.DblQuoted{Parts: []syntax.WordPart{&variable}}
	}
	return &syntax.Word{Parts: parts}
}

// joinLists has each list in a word give all its items as one text, as zsh does where it makes a single word.
// Bash would give only the first.
func (f frame) joinLists(word *syntax.Word) *syntax.Word {
	if f.dialect != zsh || word == nil {
		return word
	}
	parts := slices.Clone(word.Parts)
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.DblQuoted:
			parts[i] = f.joinListsIn(part)
		case *syntax.ParamExp:
			if part.Index == nil && part.Param != nil && part.Param.Value != "*" && f.isList(part.Param.Value) {
				joined := *part
				joined.Index = literalWord("*")
				joined.Short = false
				parts[i] = &joined
			}
		}
	}
	return &syntax.Word{Parts: parts}
}

func (f frame) joinListsIn(quoted *syntax.DblQuoted) *syntax.DblQuoted {
	joined := *quoted
	joined.Parts = f.joinLists(&syntax.Word{Parts: quoted.Parts}).Parts
	return &joined
}

// isList reports whether a name, with any modifiers, gives a list. The positional parameters need no subscript.
func (f frame) isList(name string) bool {
	return name != "@" && f.Get(name).Kind == expand.Indexed
}

// isBareVariable reports whether a word is one variable with no quotes, which gives no word if it is empty.
func isBareVariable(word *syntax.Word) bool {
	if len(word.Parts) != 1 {
		return false
	}
	_, isVariable := word.Parts[0].(*syntax.ParamExp)
	return isVariable
}
