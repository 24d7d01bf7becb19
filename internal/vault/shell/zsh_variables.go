package shell

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// This file follows the variables of zsh, in the terms of the expand package, which knows only those of bash.

const (
	// modifierMark joins the modifiers of ${name:t:r} to the name, so that [frame.Get] can apply them.
	modifierMark   = ":"
	knownModifiers = "threul"
)

// splitsWords matches the options and modes under which zsh splits a variable's value.
var splitsWords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^(sh_?word_?split|k?sh)$`) })

// caseFlags gives the modifier that does the same as a flag, as in ${(U)name}.
var caseFlags = map[string]string{"U": "u", "L": "l"}

// adaptVariable puts the use of a variable as bash has it, and reports whether it can then be followed.
func adaptVariable(p *syntax.ParamExp) (canFollow bool) {
	if p.Param == nil {
		return false
	}
	for _, modifier := range p.Modifiers {
		p.Param.Value += modifierMark + modifier.Value
	}
	p.Modifiers = nil
	if p.Flags != nil {
		modifier, isKnown := caseFlags[p.Flags.Value]
		if !isKnown {
			return false
		}
		p.Param.Value += modifierMark + modifier
		p.Flags = nil
	}
	if p.Index != nil {
		countFromZero(p)
	}
	p.Short = p.Short && p.Index == nil && !p.Length // Bash needs braces for these.
	return true
}

// joinModifiers moves the ":t" of $name:t into the variable, as if it had braces.
func joinModifiers(parts []syntax.WordPart) {
	for i := 1; i < len(parts); i++ {
		variable, isVariable := parts[i-1].(*syntax.ParamExp)
		text, isText := parts[i].(*syntax.Lit)
		if !isVariable || !variable.Short || !isText {
			continue
		}
		for len(text.Value) > 1 && text.Value[0] == ':' && strings.Contains(knownModifiers, text.Value[1:2]) {
			variable.Modifiers = append(variable.Modifiers, &syntax.Lit{Value: text.Value[1:2]})
			text.Value = text.Value[2:]
		}
	}
}

// countFromZero shifts a subscript, since zsh counts from 1. One that is no plain number gives an unknown value.
func countFromZero(p *syntax.ParamExp) {
	subscript := ""
	if word, isWord := p.Index.(*syntax.Word); isWord {
		subscript = word.Lit()
	}
	number, _ := strconv.Atoi(subscript)
	switch {
	case subscript == "@" || subscript == "*":
	case number > 0:
		p.Index = literalWord(strconv.Itoa(number - 1))
	default:
		p.Index = nil
		p.Param.Value += modifierMark + unknown
	}
}

func literalWord(text string) *syntax.Word {
	return &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: text}}}
}

// modified applies modifiers such as "t:r" to a variable, or to each item of a list.
func modified(variable expand.Variable, modifiers string) expand.Variable {
	apply := func(value string) string {
		for modifier := range strings.SplitSeq(modifiers, modifierMark) {
			value = modify(value, modifier)
		}
		return value
	}
	if variable.Kind != expand.Indexed {
		return stringVariable(apply(variable.Str))
	}
	items := slices.Clone(variable.List)
	for i, item := range items {
		items[i] = apply(item)
	}
	return listVariable(items)
}

func modify(value, modifier string) string {
	if !known(value) {
		return unknown
	}
	switch modifier {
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
	return unknown
}

// unsplit quotes the bare variables of a word. Unless it is asked to, as by ${=name}, zsh neither splits a value
// at its spaces nor matches it against files, and a list gives all its items.
func (f frame) unsplit(word *syntax.Word) *syntax.Word {
	parts := slices.Clone(word.Parts)
	for i, part := range parts {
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
		} else if variable.Index == nil && f.isList(variable.Param.Value) {
			variable.Index = literalWord("@")
			variable.Short = false
		}
		parts[i] = &syntax.DblQuoted{Parts: []syntax.WordPart{&variable}}
	}
	return &syntax.Word{Parts: parts}
}

func (f frame) isList(name string) bool {
	name, _, _ = strings.Cut(name, modifierMark)
	return name != "@" && f.vars[name].Kind == expand.Indexed
}

// isBareVariable reports whether a word is one variable with no quotes, which gives no word if it is empty.
func isBareVariable(word *syntax.Word) bool {
	if len(word.Parts) != 1 {
		return false
	}
	_, isVariable := word.Parts[0].(*syntax.ParamExp)
	return isVariable
}
