package ruletest

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// pattern is compiled on first use, so that other commands do not pay for it at start-up.
type pattern func() *regexp.Regexp

func lazy(expression string) pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var headingMark = lazy(`^ {0,3}(#{1,6})[ \t]+(.*?)(?:[ \t]+#+)?\s*$`)

// line is one line of Markdown. Files are read by line, not as a tree,
// since prompts must keep their bytes and a tree drops a table's surplus cells.
type line struct {
	// text is what may be sent.
	text string
	// plain is what marks are looked for in. It has ordinary spaces in place of no-break ones.
	plain  string
	number int
	// end is the offset in the file at which the next line starts.
	end int
	// fence is the number of the line that opened the code fence, on it and on every line up to the closing one.
	fence int
}

func plainSpaces(text string) string {
	text = strings.ReplaceAll(text, "\u00a0", " ")
	return strings.ReplaceAll(text, "\u202f", " ")
}

func (l line) isBlank() bool { return strings.TrimSpace(l.text) == "" }

func (l line) isCode() bool { return l.fence != 0 }

func (l line) isIndented() bool {
	return strings.HasPrefix(l.plain, " ") || strings.HasPrefix(l.plain, "\t")
}

// matches is false for code, where no mark counts.
func (l line) matches(p pattern) bool { return !l.isCode() && p().MatchString(l.plain) }

// heading gives level 0 for any other line.
func (l line) heading() (level int, title string) {
	match := headingMark().FindStringSubmatch(l.plain)
	if match == nil || l.isCode() {
		return 0, ""
	}
	return len(match[1]), match[2]
}

// lines is a file, or a part of one.
type lines []line

// String joins the lines, without blank ones at either end.
func (ls lines) String() string {
	var texts []string
	for _, l := range ls.trim() {
		texts = append(texts, l.text)
	}
	return strings.Join(texts, "\n")
}

func (ls lines) trim() lines {
	for len(ls) > 0 && ls[0].isBlank() {
		ls = ls[1:]
	}
	for len(ls) > 0 && ls[len(ls)-1].isBlank() {
		ls = ls[:len(ls)-1]
	}
	return ls
}

func (ls lines) last() line { return ls[len(ls)-1] }

// cut parts the lines at the first that matches, which starts the rest. If none matches, the rest is empty.
func (ls lines) cut(p pattern) (before, rest lines) {
	i := slices.IndexFunc(ls, func(l line) bool { return l.matches(p) })
	if i < 0 {
		return ls, nil
	}
	return ls[:i], ls[i:]
}

func (ls lines) before(p pattern) lines {
	before, _ := ls.cut(p)
	return before
}

func (ls lines) from(p pattern) lines {
	_, rest := ls.cut(p)
	return rest
}

func (ls lines) has(p pattern) bool { return len(ls.from(p)) > 0 }

func (ls lines) startsWith(p pattern) bool { return len(ls) > 0 && ls[0].matches(p) }

// sections gives each heading of a level, followed by the lines under it.
func (ls lines) sections(level int) []lines {
	var found []lines
	inside := false
	for _, l := range ls {
		headingLevel, _ := l.heading()
		if headingLevel == level {
			found = append(found, nil)
			inside = true
		} else if headingLevel > 0 && headingLevel < level {
			inside = false
		}
		if inside {
			found[len(found)-1] = append(found[len(found)-1], l)
		}
	}
	return found
}

// section finds the first ## section with one of these lower-case titles, which a colon or a parenthesis may follow.
// It is nil if there is none.
func (ls lines) section(titles ...string) lines {
	for _, section := range ls.sections(2) {
		_, title := section[0].heading()
		title, _, _ = strings.Cut(strings.ToLower(title), "(")
		words := strings.Fields(strings.Trim(title, "*: "))
		if slices.Contains(titles, strings.Join(words, " ")) {
			return section
		}
	}
	return nil
}

// firstCodeBlock gives the lines between the marks of the first code fence.
func (ls lines) firstCodeBlock() lines {
	opening := slices.IndexFunc(ls, line.isCode)
	if opening < 0 {
		return nil
	}
	var code lines
	for _, l := range ls[opening+1:] {
		if l.fence == ls[opening].fence {
			code = append(code, l)
		}
	}
	if len(code) == 0 {
		return nil
	}
	return code[:len(code)-1] // The last is the closing mark.
}
