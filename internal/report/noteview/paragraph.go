package noteview

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// wrappedLine is the least length of a line that may have been wrapped to fit an editor.
const wrappedLine = 70

// addParagraph makes a block of each line that stands by itself, so that a log without blank lines can be folded.
func (s *splitter) addParagraph(lines []string) {
	f := paragraph
	start := 0
	for end := 1; end <= len(lines); end++ {
		if end < len(lines) && (isWrapped(lines[end-1], lines[end]) || leavesMarkOpen(lines[end-1])) {
			continue
		}
		s.addLine(f, strings.TrimSpace(strings.Join(lines[start:end], "")))
		f = nextLine
		start = end
	}
}

// entryStart finds the date, the time or the footnote's name that starts a line of its own.
var entryStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d+[-:/]\d|\[\^)`) })

// isWrapped reports whether a long line goes on in the next.
func isWrapped(line, next string) bool {
	line = strings.TrimSpace(line)
	next = strings.TrimSpace(next)
	if len(line) < wrappedLine || entryStart().MatchString(next) {
		return false
	}
	last, _ := utf8.DecodeLastRuneInString(line)
	first, _ := utf8.DecodeRuneInString(next)
	return unicode.IsLetter(last) || last == ',' || unicode.IsLetter(first)
}

// leavesMarkOpen reports whether emphasis, code or a link may go on past a line's end.
func leavesMarkOpen(line string) bool {
	hasOdd := func(mark string) bool { return strings.Count(line, mark)%2 == 1 }
	return hasOdd("*") || hasOdd("**") || hasOdd("`") || strings.Count(line, "[") > strings.Count(line, "]")
}

// unwrap joins the lines that were only wrapped. Any other line end is shown, as Obsidian shows it.
func unwrap(source string) string {
	lines := strings.Split(source, "\n")
	var joined strings.Builder
	for i, line := range lines {
		switch {
		case i == 0:
		case isWrapped(lines[i-1], line):
			joined.WriteString(" ")
		default:
			joined.WriteString("\n")
		}
		joined.WriteString(strings.TrimSpace(line))
	}
	return joined.String()
}
