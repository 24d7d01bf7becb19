package wikilink

import (
	"strings"

	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/util"
)

// scanner collects links from the prose blocks of a note, taken in order.
type scanner struct {
	src         string
	pos         int // a comment can leave this beyond the next block's start
	definitions parser.Context
	unclosed    map[string]bool // comment closers known not to occur again
	links       []Link
}

// scan collects the links in one block.
func (s *scanner) scan(start, end int) {
	lastTicks := lastBacktickRuns(s.src[start:end])
	var brackets []int // where each [ that is still open stands
	s.pos = max(s.pos, start)
	for s.pos < end {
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
			closedLater := start+lastTicks[n] > s.pos
			if closedLater {
				n = codeSpanLength(rest, n)
			}
			s.pos += n
		case rest[0] == '$':
			s.pos += s.mathsLength(start, end)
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

// wikilinkAt reads the wikilink or embed that s starts with.
func wikilinkAt(s string) (Link, bool) {
	rest, ok := strings.CutPrefix(strings.TrimPrefix(s, "!"), "[[")
	if !ok || strings.HasPrefix(rest, "[") {
		return Link{}, false
	}
	end := closingBrackets(rest)
	if end < 0 {
		return Link{}, false
	}
	destination, _, _ := strings.Cut(rest[:end], "|")
	destination = strings.TrimSuffix(destination, `\`) // A table escapes the bar.
	target, heading, _ := strings.Cut(destination, "#")
	after := rest[end+len("]]"):]
	link := Link{
		Target:  strings.TrimSpace(target),
		Heading: strings.TrimSpace(heading),
		Text:    s[:len(s)-len(after)],
	}
	return link, (link.Target != "" || link.Heading != "") && !isMatrix(link.Target)
}

// closingBrackets finds the first ]]. It gives -1 if the line ends or another wikilink opens before that.
func closingBrackets(s string) int {
	for i := range len(s) {
		switch {
		case s[i] == '\n', strings.HasPrefix(s[i:], "[["):
			return -1
		case strings.HasPrefix(s[i:], "]]"):
			return i
		}
	}
	return -1
}
