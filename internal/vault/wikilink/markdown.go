package wikilink

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/yuin/goldmark/util"
)

// maxLabel is CommonMark's limit on the label of a reference link.
const maxLabel = 999

// maxParentheses bounds their nesting in a destination, each level of which costs another pass over the line.
const maxParentheses = 32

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
	if link, inVault := linkTo(destination); inVault {
		link.Text = s.src[open:s.pos]
		s.links = append(s.links, link)
	}
}

// linkTo decodes a Markdown link's destination.
func linkTo(destination string) (link Link, inVault bool) {
	destination = string(util.ResolveEntityNames(util.UnescapePunctuations([]byte(destination))))
	if destination == "" || isExternal(destination) {
		return Link{}, false
	}
	target, heading, _ := strings.Cut(destination, "#")
	return Link{Target: unescape(target), Heading: unescape(heading)}, true
}

// definedDestination looks up [text][label], [label][] or [label]; rest follows the first ].
func (s *scanner) definedDestination(label, rest string) (destination string, length int, ok bool) {
	if second, found := bracketedAt(rest); found {
		length = len(second) + len("[]")
		label = cmp.Or(second, label)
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

// bracketedAt reads the [label] that s starts with.
func bracketedAt(s string) (label string, ok bool) {
	rest, ok := strings.CutPrefix(s, "[")
	if !ok {
		return "", false
	}
	end := strings.IndexAny(rest, "[]")
	if end < 0 || rest[end] != ']' {
		return "", false
	}
	return rest[:end], true
}

// inlineDestination reads the (destination "title") that s starts with.
func inlineDestination(s string) (destination string, length int, ok bool) {
	const space = " \t\r\n"
	rest, ok := strings.CutPrefix(s, "(")
	if !ok {
		return "", 0, false
	}
	destination, rest, ok = cutDestination(strings.TrimLeft(rest, space))
	if !ok {
		return "", 0, false
	}
	rest = strings.TrimLeft(rest, space)
	if strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "'") {
		quote := rest[:1]
		_, rest, _ = strings.Cut(rest[1:], quote) // The title is of no use.
	}
	rest, ok = strings.CutPrefix(strings.TrimLeft(rest, space), ")")
	return destination, len(s) - len(rest), ok
}

// cutDestination parts the destination that s starts with, bare or in angle brackets, from what follows.
func cutDestination(s string) (destination, rest string, ok bool) {
	inner, angled := strings.CutPrefix(s, "<")
	if !angled {
		end := bareDestinationLength(s)
		return s[:end], s[end:], true
	}
	end := strings.IndexAny(inner, "<>\n")
	if end < 0 || inner[end] != '>' {
		return "", "", false
	}
	return inner[:end], inner[end+1:], true
}

// bareDestinationLength measures up to a space, or to the ) that closes the link.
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
		if i < len(s) && (s[i] <= ' ' || depth < 0 || depth > maxParentheses) {
			return i
		}
	}
	return len(s)
}

func isExternal(destination string) bool {
	i := strings.IndexAny(destination, ":/# ")
	hasScheme := i > 0 && destination[i] == ':'
	return hasScheme || strings.HasPrefix(destination, "//")
}

// unescape decodes %20 and its kind, and keeps a name such as "100%.md" as it is.
func unescape(s string) string {
	if decoded, err := url.PathUnescape(s); err == nil {
		return decoded
	}
	return s
}
