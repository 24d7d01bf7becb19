package wikilink

import (
	"net/url"
	"strings"

	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/util"
)

// maxLabel is CommonMark's limit on the label of a reference link.
const maxLabel = 999

// scanner collects links from the prose blocks of a note, taken in order.
type scanner struct {
	src         string
	pos         int // a comment can leave this beyond the next block's start
	definitions parser.Context
	unclosed    map[string]bool // comment closers known not to occur again
	links       []Link
}

func (s *scanner) scan(start, end int) {
	lastTicks := lastBacktickRuns(s.src[start:end])
	var brackets []int
	for s.pos = max(s.pos, start); s.pos < end; {
		rest := s.src[s.pos:end]
		if l, ok := wikilinkAt(rest); ok {
			s.links = append(s.links, l)
			s.pos += len(l.Text)
			continue
		}
		switch {
		case rest[0] == '\\' && len(rest) > 1 && util.IsPunct(rest[1]):
			s.pos += 2
		case rest[0] == '`':
			n := backticks(rest)
			if start+lastTicks[n] > s.pos {
				n = codeSpanLength(rest, n)
			}
			s.pos += n
		case strings.HasPrefix(rest, "%%"):
			s.skipComment("%%", "%%", start)
		case strings.HasPrefix(rest, "<!--"):
			s.skipComment("<!", "-->", start)
		case rest[0] == '[':
			brackets = append(brackets, s.pos)
			s.pos++
		case rest[0] == ']' && len(brackets) > 0:
			s.closeBracket(brackets[len(brackets)-1], end)
			brackets = brackets[:len(brackets)-1]
		default:
			s.pos++
		}
	}
}

// skipComment moves past a comment. One that is never closed hides the rest of the note only if it starts a line.
func (s *scanner) skipComment(opener, closer string, blockStart int) {
	startsLine := s.pos == blockStart || s.src[s.pos-1] == '\n'
	s.pos += len(opener)
	if !s.unclosed[closer] {
		if i := strings.Index(s.src[s.pos:], closer); i >= 0 {
			s.pos += i + len(closer)
			return
		}
		s.unclosed[closer] = true
	}
	if startsLine {
		s.pos = len(s.src)
	}
}

// closeBracket moves past a ], and past the rest of the Markdown link if it ends a link's text.
func (s *scanner) closeBracket(open, end int) {
	label := s.src[open+1 : s.pos]
	s.pos++
	rest := s.src[s.pos:end]
	destination, length, ok := inlineDestination(rest)
	if !ok {
		destination, length, ok = s.definedDestination(label, rest)
	}
	if !ok {
		return
	}
	s.pos += length
	if open > 0 && s.src[open-1] == '!' {
		open--
	}
	destination = string(util.ResolveEntityNames(util.UnescapePunctuations([]byte(destination))))
	if destination == "" || isExternal(destination) {
		return
	}
	target, heading, _ := strings.Cut(destination, "#")
	s.links = append(s.links, Link{unescape(target), unescape(heading), s.src[open:s.pos]})
}

// definedDestination looks up [text][label], [label][] or [label]; rest follows the first ].
func (s *scanner) definedDestination(label, rest string) (destination string, length int, ok bool) {
	if second, found := strings.CutPrefix(rest, "["); found {
		if i := strings.IndexAny(second, "[]"); i >= 0 && second[i] == ']' {
			length = i + 2
			if i > 0 {
				label = second[:i]
			}
		}
	}
	if len(label) > maxLabel {
		return "", 0, false
	}
	definition, ok := s.definitions.Reference(util.ToLinkReference([]byte(label)))
	if !ok {
		return "", 0, false
	}
	return string(definition.Destination()), length, true
}

// wikilinkAt reads the wikilink or embed that s starts with.
func wikilinkAt(s string) (Link, bool) {
	inner, ok := strings.CutPrefix(strings.TrimPrefix(s, "!"), "[[")
	if !ok {
		return Link{}, false
	}
	for i := 0; i+1 < len(inner) && inner[i] != '\n' && inner[i:i+2] != "[["; i++ {
		if inner[i:i+2] != "]]" {
			continue
		}
		destination, _, _ := strings.Cut(inner[:i], "|")
		target, heading, _ := strings.Cut(strings.TrimSuffix(destination, `\`), "#") // a table escapes the bar
		l := Link{strings.TrimSpace(target), strings.TrimSpace(heading), s[:len(s)-len(inner)+i+2]}
		return l, l.Target+l.Heading != "" && inner[0] != '['
	}
	return Link{}, false
}

// inlineDestination reads the (destination "title") that s starts with.
func inlineDestination(s string) (destination string, length int, ok bool) {
	const space = " \t\r\n"
	rest, ok := strings.CutPrefix(s, "(")
	if !ok {
		return "", 0, false
	}
	rest = strings.TrimLeft(rest, space)
	if strings.HasPrefix(rest, "<") {
		i := 1 + strings.IndexAny(rest[1:], "<>\n")
		if rest[i] != '>' {
			return "", 0, false
		}
		destination, rest = rest[1:i], rest[i+1:]
	} else {
		i := bareDestinationLength(rest)
		destination, rest = rest[:i], rest[i:]
	}
	rest = strings.TrimLeft(rest, space)
	if strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "'") {
		_, rest, _ = strings.Cut(rest[1:], rest[:1])
	}
	rest, ok = strings.CutPrefix(strings.TrimLeft(rest, space), ")")
	return destination, len(s) - len(rest), ok
}

func bareDestinationLength(s string) int {
	depth := 0
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '(':
			depth++
		case ')':
			depth--
		}
		if i < len(s) && (s[i] <= ' ' || depth < 0 || depth > maxNesting) {
			return i
		}
	}
	return len(s)
}

func isExternal(destination string) bool {
	i := strings.IndexAny(destination, ":/# ")
	return i > 0 && destination[i] == ':' || strings.HasPrefix(destination, "//")
}

// unescape decodes %20 and its kind, and keeps a name such as "100%.md" as it is.
func unescape(s string) string {
	if decoded, err := url.PathUnescape(s); err == nil {
		return decoded
	}
	return s
}

func backticks(s string) int { return len(s) - len(strings.TrimLeft(s, "`")) }

// lastBacktickRuns maps each length of run to where the last one starts, so that an unclosed code span costs no search.
func lastBacktickRuns(s string) map[int]int {
	last := map[int]int{}
	for i := 0; i < len(s); i++ {
		if s[i] == '`' {
			n := backticks(s[i:])
			last[n] = i
			i += n
		}
	}
	return last
}

// codeSpanLength measures the span that s opens with n backticks.
func codeSpanLength(s string, n int) int {
	for i := n; i < len(s); i++ {
		run := backticks(s[i:])
		if run == n {
			return i + n
		}
		i += run
	}
	return n
}
