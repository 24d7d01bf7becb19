package shell

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// This file follows what zsh, the shell of a Mac, writes otherwise than bash.

var (
	// globQualifiers matches what may follow a glob, as in *(.N) or *(om[1,5]). It leaves out those that run code.
	globQualifiers = regexp.MustCompile(`^\((#q)?(` +
		`[-./@=p*%^,FrwxAIERWXsStUGMTNDn]|[oO][nLlamcdN]|[amc][Mwhmsd]?[-+]?\d+|L[kKmMgGpP]?[-+]?\d+|[lY][-+]?\d+|` +
		`\[-?\d+(,-?\d+)?\]|:[aAehrtqQlu]` +
		`)+\)$`)
	// exactQualifiers matches those whose result can be worked out from the files' names and kinds.
	exactQualifiers = regexp.MustCompile(`^\(([./NDn]|[oO][nLlamcdN]|:[aAehrtlu])+\)$`)
	alternatives    = regexp.MustCompile("^\\([^()$`'\"/]*\\|[^()$`'\"/]*\\)$")
	numberRange     = regexp.MustCompile(`<\d*-\d*>`)
)

var errUnknownZsh = errors.New("it holds a form of zsh that cannot be followed")

// A parsedScript is shell code, as bash or else zsh reads it.
type parsedScript struct {
	*syntax.File
	// isZsh means that it was read as zsh.
	isZsh bool
	// matchesTooMuch means that a glob stands for all the files among which zsh would pick.
	matchesTooMuch bool
}

// parseScript prefers the reading of the shell that ran the text, or else bash's. It gives bash's error.
func parseScript(text string, shell dialect) (parsedScript, error) {
	asBash, err := parseAs(syntax.LangBash, text)
	suitsBash := err == nil && !looksLikeZsh(asBash, text)
	if suitsBash && shell != zsh {
		return parsedScript{File: asBash}, nil
	}
	asZsh, zshErr := parseAs(syntax.LangZsh, text)
	script := parsedScript{File: asZsh, isZsh: true}
	switch {
	case zshErr == nil && script.adapt(asZsh):
		return script, nil
	case suitsBash: // The parser knows less of zsh than of bash.
		return parsedScript{File: asBash}, nil
	}
	return parsedScript{}, cmp.Or(err, errUnknownZsh)
}

// looksLikeZsh finds what bash parses and nobody means: >! as a file named "!", and *(N) as a row of Ns.
func looksLikeZsh(file *syntax.File, text string) (found bool) {
	if !strings.ContainsAny(text, "!(<") {
		return false
	}
	syntax.Walk(file, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Redirect:
			first, isLiteral := n.Word.Parts[0].(*syntax.Lit)
			found = found || isLiteral && (strings.HasPrefix(first.Value, "!") || isRange(n))
		case *syntax.ExtGlob:
			found = found || isQualified(n)
		}
		return !found
	})
	return found
}

// isQualified reports whether bash took a glob's qualifiers for a pattern. Qualifiers offer no choice with a bar.
func isQualified(glob *syntax.ExtGlob) bool {
	if glob.Op != syntax.GlobZeroOrMore && glob.Op != syntax.GlobZeroOrOne {
		return false
	}
	inside := glob.Pattern.Value
	startsWithWord := inside != "" && isWordByte(inside[0])
	return startsWithWord && !strings.Contains(inside, "|") || globQualifiers.MatchString("("+inside+")")
}

// isRange reports whether bash took the <1-9> of a glob for the reading of a file named "1-9".
func isRange(r *syntax.Redirect) bool {
	return r.Op == syntax.RdrIn && numberRange.MatchString("<"+r.Word.Lit()+">")
}

// adapt puts zsh's forms as bash has them, and reports whether all of the code can then be followed.
func (s *parsedScript) adapt(code syntax.Node) (canFollow bool) {
	canFollow = true
	syntax.Walk(code, func(n syntax.Node) bool {
		word, isWord := n.(*syntax.Word)
		if isWord && splitIntoLines(word) != nil {
			canFollow = canFollow && s.adapt(splitIntoLines(word))
			return false
		}
		canFollow = canFollow && s.adaptNode(n)
		return canFollow
	})
	return canFollow
}

func (s *parsedScript) adaptNode(n syntax.Node) (canFollow bool) {
	switch n := n.(type) {
	case *syntax.RepeatClause, *syntax.TryClause:
		return false
	case *syntax.FuncDecl:
		return n.Name != nil // One with no name runs at once.
	case *syntax.ParamExp:
		return adaptVariable(n)
	case *syntax.Word:
		joinModifiers(n.Parts)
	case *syntax.DblQuoted:
		joinModifiers(n.Parts)
	case *syntax.WordIter:
		if !n.InPos.IsValid() {
			n.InPos = n.Lparen // for name (words)
		}
		return n.Name != nil && s.adaptWords(n.Items...)
	case *syntax.CallExpr:
		return s.adaptWords(n.Args...)
	case *syntax.ArrayElem:
		return n.Value == nil || s.adaptWords(n.Value)
	case *syntax.Redirect:
		switch n.Op {
		case syntax.AppClob:
			n.Op = syntax.AppOut
		case syntax.AppAllClob:
			n.Op = syntax.AppAll
		case syntax.RdrAllClob:
			n.Op = syntax.RdrAll
		}
		return s.adaptWords(n.Word)
	}
	return true
}

// adaptWords leaves qualifiers as the last part of their word, for [frame.qualifiedFields].
func (s *parsedScript) adaptWords(words ...*syntax.Word) (canFollow bool) {
	for _, word := range words {
		for i, part := range word.Parts {
			literal, isLiteral := part.(*syntax.Lit)
			switch {
			case !isLiteral:
			case alternatives.MatchString(literal.Value):
				literal.Value = strings.NewReplacer("(", "{", "|", ",", ")", "}").Replace(literal.Value)
			case i > 0 && i == len(word.Parts)-1 && globQualifiers.MatchString(literal.Value):
				s.matchesTooMuch = s.matchesTooMuch || !exactQualifiers.MatchString(literal.Value)
			case strings.HasPrefix(literal.Value, "("):
				return false
			case numberRange.MatchString(literal.Value):
				literal.Value = numberRange.ReplaceAllString(literal.Value, "[0-9]*")
				s.matchesTooMuch = true
			}
		}
	}
	return true
}

// cutQualifiers takes a word such as *.md(.N) apart. Bash's parser never starts a part with a parenthesis.
func cutQualifiers(word *syntax.Word) (glob *syntax.Word, qualifiers string) {
	last := len(word.Parts) - 1
	if last < 1 {
		return word, ""
	}
	literal, isLiteral := word.Parts[last].(*syntax.Lit)
	if !isLiteral || !strings.HasPrefix(literal.Value, "(") {
		return word, ""
	}
	return &syntax.Word{Parts: word.Parts[:last]}, literal.Value
}

// qualifiedFields expands a glob with qualifiers. Those that pick by age, size or rank leave every file in.
func (f frame) qualifiedFields(glob *syntax.Word, qualifiers string) []string {
	qualifiers, modifiers, isModified := strings.Cut(strings.Trim(qualifiers, "()"), modifierMark)
	config := f.expandConfig()
	config.NullGlob = config.NullGlob || strings.Contains(qualifiers, "N")
	config.DotGlob = config.DotGlob || strings.Contains(qualifiers, "D")
	fields := f.expandWord(config, glob)
	if !strings.ContainsAny(qualifiers, "^,") { // These turn a test round, or offer another.
		fields = f.ofKind(fields, qualifiers)
	}
	if isModified {
		return valuesOf(f.modified(listVariable(fields), modifiers))
	}
	return fields
}

// ofKind keeps the files or the folders, if the qualifiers ask for one of the two.
func (f frame) ofKind(fields []string, qualifiers string) []string {
	onlyFiles, onlyFolders := strings.Contains(qualifiers, "."), strings.Contains(qualifiers, "/")
	return slices.DeleteFunc(fields, func(field string) bool {
		_, n := f.locateWord(field, followLink)
		return onlyFiles && n.isFolder() || onlyFolders && n.isFile()
	})
}

// callFields expands the words of a command, which after noglob match no files.
func (f frame) callFields(words []*syntax.Word) []string {
	if len(words) == 0 || words[0].Lit() != "noglob" {
		return f.fields(words)
	}
	config := f.expandConfig()
	config.ReadDir2 = nil
	var fields []string
	for _, word := range words {
		fields = append(fields, f.expandWord(config, word)...)
	}
	return fields
}

// zshPrint follows print, which is zsh's echo.
func (f frame) zshPrint(args []string) {
	a := optionRules{takesValue: []string{"-f", "-u", "-C", "-v"}, endAtOperand: true}.parse(args)
	if !a.hasOnly("-l", "-r", "-n", "-N") {
		f.printUnknown()
		return
	}
	separator, ending := " ", "\n"
	if a.has("-l", "-N") {
		separator = "\n"
	}
	if a.has("-n") {
		ending = ""
	}
	text := strings.Join(a.operands, separator)
	if !a.has("-r") {
		text = echoEscapes.Replace(text)
	}
	f.say(text + ending)
}
