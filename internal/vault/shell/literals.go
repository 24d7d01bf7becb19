package shell

import (
	"regexp"
	"slices"
	"strings"
)

// This file finds what may be a command among the strings of Python, JavaScript and the like.
// It knows only what those languages share: quotes, brackets, commas and comments.

var (
	codeToken = regexp.MustCompile(`(?s)"""(.*?)"""|'''(.*?)'''|"((?:\\.|[^"\\\n])*)"|'((?:\\.|[^'\\\n])*)'|` +
		"`([^`]*)`" + `|(?:#|//)[^\n]*|[\w.]+|\S`)
	// handlesText matches the functions whose strings are printed, stored or searched, and so are not run.
	handlesText = regexp.MustCompile(`(?i)(^|\.)(p?print\w*|log|info|warn\w*|error|puts|` +
		`write\w*|append(File\w*)|read\w*|replace|sub|open|exit)$`)
	placeholder = regexp.MustCompile(`\$?\{[^{}]*\}`)
	escapes     = strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\'`, `'`, `\\`, `\`)
)

// Brackets nested deeper than this count as one, which keeps the work linear.
const deepestBracket = 20

// A bracket is an open list, or the arguments of a call.
type bracket struct {
	// words has one entry for each element so far, and element holds the words of the one being read.
	words, element []string
	// isOption means that the element is a named argument, such as cwd="x".
	isOption bool
	// inert means that no command is in it, and opensCall that it follows the name of a function.
	inert, opensCall bool
}

// literalReader goes through the tokens of a script.
type literalReader struct {
	open     []*bracket
	previous string
	lines    []string
}

// commandLinesIn gives each string of a script as a shell line, and each list of strings as the words of one.
func commandLinesIn(script string) []string {
	r := literalReader{open: []*bracket{{}}}
	for _, match := range codeToken.FindAllStringSubmatch(script, -1) {
		token := match[0]
		switch {
		case len(token) > 1 && strings.Contains("\"'`", token[:1]):
			r.addString(strings.Join(match[1:], ""))
		case token == "(" || token == "[":
			r.openBracket(token)
		case token == ")" || token == "]":
			r.closeBracket()
		case token == ",":
			r.top().endElement()
		case token == "=" || token == "{":
			r.top().isOption = true
		}
		r.previous = token
	}
	return r.lines
}

func (r *literalReader) top() *bracket { return r.open[len(r.open)-1] }

func (r *literalReader) addString(text string) {
	// What stands before a slash is most likely the vault's own folder.
	text = placeholder.ReplaceAllString(escapes.Replace(text), unknown)
	text = strings.ReplaceAll(text, unknown+"/", "./")
	if r.previous == "+" && strings.HasPrefix(text, "/") {
		text = "." + text
	}
	b := r.top()
	if b.inert {
		return
	}
	r.lines = append(r.lines, text)
	if r.previous == "/" && len(b.element) > 0 { // as in root / "tools" / "lint"
		b.element[len(b.element)-1] += "/" + text
		return
	}
	b.element = append(b.element, text)
}

func (r *literalReader) openBracket(token string) {
	if len(r.open) == deepestBracket {
		return
	}
	b := &bracket{inert: r.top().inert}
	if token == "(" && r.previous != "" && isWordByte(r.previous[len(r.previous)-1]) {
		b.opensCall = true
		b.inert = handlesText.MatchString(r.previous)
	}
	r.open = append(r.open, b)
}

// closeBracket hands the words on to the bracket around it, since spawn("git", ["push"]) is one command.
func (r *literalReader) closeBracket() {
	if len(r.open) == 1 {
		return
	}
	b := r.top()
	r.open = r.open[:len(r.open)-1]
	if len(b.element) > 0 || r.previous != "," {
		b.endElement()
	}
	// A program that is not spelt out may be an interpreter, as sys.executable is.
	first := slices.IndexFunc(b.words, known)
	if first < 0 {
		return
	}
	r.addWords(b.words[first:])
	if first > 0 {
		r.addWords(b.words[first-1:])
	}
	if b.opensCall && len(b.words) > 1 { // What a call such as join(root, "tools") returns is not known.
		return
	}
	r.top().element = append(r.top().element, b.words...)
}

func (r *literalReader) addWords(words []string) {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	r.lines = append(r.lines, strings.Join(quoted, " "))
}

func (b *bracket) endElement() {
	switch {
	case b.isOption:
	case len(b.element) == 0:
		b.words = append(b.words, unknown)
	default:
		b.words = append(b.words, b.element...)
	}
	b.element = nil
	b.isOption = false
}
