package ruletest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vaultgate/migrate/internal/text/textfile"
)

const maxFileMiB, maxLines = 4, 20_000

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func readText(path string) (string, error) {
	data, err := textfile.Bytes(path, maxFileMiB)
	if err != nil {
		return "", err
	}
	return textfile.Decode(path, data)
}

func readMarkdown(path string) (lines, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	return parseMarkdown(path, text)
}

func errorAt(path string, line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", path, line, fmt.Errorf(format, args...))
}

// Files are read by line, not as a tree: prompts must keep their bytes, and a tree drops a table's surplus cells.
type line struct {
	// text is what may be sent. Marks are looked for in plain, which has ordinary spaces for those that only look so.
	text, plain string
	number      int
	end         int // The offset after the line's end.
	// fence is the number of the line that opened the code fence, on it and on every line up to the closing one.
	fence int
}

type lines []line

var (
	lineEnd     = lazy(`\r\n?|\n`)
	fenceMark   = lazy("^\\s*(```+|~~~+)([^`]*)$")
	quotedFence = lazy("^[ >]*(```|~~~)[^`]*$")
	headingMark = lazy(`^ {0,3}(#{1,6})[ \t]+(.*?)(?:[ \t]+#+)?\s*$`)
	frontMatter = lazy(`(?s)\A[\r\n]*---[ \t\xa0]*(?:\r\n?|\n)(.*?[\r\n])??---[ \t\xa0]*(?:\r\n?|\n|\z)`)
)

func plain(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\u00a0", " "), "\u202f", " ")
}

// split also gives the line of a fence that is never closed, or 0.
func split(text string) (all lines, open int) {
	start, mark := 0, ""
	for i, end := range append(lineEnd().FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		l := line{text[start:end[0]], text[start:end[0]], i + 1, end[1], open}
		switch m := fenceMark().FindStringSubmatch(l.text); {
		case m == nil:
		case open == 0:
			mark, open, l.fence = m[1], l.number, l.number
		case strings.HasPrefix(m[1], mark) && strings.TrimSpace(m[2]) == "":
			open = 0
		}
		all, start = append(all, l), end[1]
	}
	return all, open
}

// parseMarkdown leaves out what a reader does not see, where authors keep notes: front matter and comments.
func parseMarkdown(path, text string) (lines, error) {
	if len(lineEnd().FindAllStringIndex(text, maxLines+1)) > maxLines {
		return nil, fmt.Errorf("%s: longer than the limit of %d lines", path, maxLines)
	}
	all, open := split(text)
	if open != 0 {
		return nil, errorAt(path, open, "this code fence is never closed")
	}
	front := len(frontMatter().FindString(text))
	all = slices.DeleteFunc(all, func(l line) bool { return front > 0 && l.end <= front })
	comment, inQuotedCode := 0, false
	for i, l := range all {
		inQuotedCode = l.matches(quoteMark) && inQuotedCode != l.matches(quotedFence)
		if (l.fence != 0 || inQuotedCode) && comment == 0 {
			continue
		}
		var kept strings.Builder
		for rest, found, ticks := l.text, true, 0; found; {
			if comment != 0 {
				if _, rest, found = strings.Cut(rest, "-->"); found {
					comment = 0
				}
				continue
			}
			var before string
			before, rest, found = strings.Cut(rest, "<!--")
			kept.WriteString(before)
			if ticks += strings.Count(before, "`"); found && ticks%2 == 1 {
				kept.WriteString("<!--")
			} else if found {
				comment = l.number
			}
		}
		all[i].text, all[i].plain, all[i].fence = kept.String(), plain(kept.String()), 0
	}
	if comment != 0 {
		return nil, errorAt(path, comment, "this comment is never closed")
	}
	return all, nil
}

func (l line) blank() bool { return strings.TrimSpace(l.text) == "" }

func (l line) matches(pattern func() *regexp.Regexp) bool {
	return l.fence == 0 && pattern().MatchString(l.plain)
}

// heading gives level 0 for any other line.
func (l line) heading() (level int, title string) {
	if m := headingMark().FindStringSubmatch(l.plain); m != nil && l.fence == 0 {
		return len(m[1]), m[2]
	}
	return 0, ""
}

// sections gives each heading of a level with the lines under it.
func (ls lines) sections(level int) (found []lines) {
	inside := false
	for _, l := range ls {
		if n, _ := l.heading(); n == level {
			found, inside = append(found, nil), true
		} else if n > 0 && n < level {
			inside = false
		}
		if inside {
			found[len(found)-1] = append(found[len(found)-1], l)
		}
	}
	return found
}

// section finds the first H2 with one of these lower-case titles, which a colon or a parenthesis may follow.
func (ls lines) section(titles ...string) lines {
	for _, s := range ls.sections(2) {
		_, title := s[0].heading()
		title, _, _ = strings.Cut(strings.ToLower(title), "(")
		if slices.Contains(titles, strings.Join(strings.Fields(strings.Trim(title, "*: ")), " ")) {
			return s
		}
	}
	return nil
}

// before gives the lines up to the first that matches.
func (ls lines) before(pattern func() *regexp.Regexp) lines {
	if i := slices.IndexFunc(ls, func(l line) bool { return l.matches(pattern) }); i >= 0 {
		return ls[:i]
	}
	return ls
}

func (ls lines) trim() lines {
	for len(ls) > 0 && ls[0].blank() {
		ls = ls[1:]
	}
	for len(ls) > 0 && ls[len(ls)-1].blank() {
		ls = ls[:len(ls)-1]
	}
	return ls
}

func (ls lines) String() string {
	var texts []string
	for _, l := range ls.trim() {
		texts = append(texts, l.text)
	}
	return strings.Join(texts, "\n")
}

type row struct {
	number, columns int
	cells           []string
}

var (
	tableRule = lazy(`^[\s|:-]*(-[\s:]*\||\|[\s:]*-)[\s|:-]*$`)
	tableCell = lazy(`((?:\\\||[^|])*)\|`)
)

// rows gives the body of every table. A row that a blank line has cut off from its table still counts.
func (ls lines) rows() (rows []row) {
	columns, adjacent := 0, false
	for i, l := range ls {
		text := strings.TrimSpace(l.text)
		switch {
		case l.fence != 0 || !strings.Contains(text, "|") || !adjacent && text[0] != '|' && !l.matches(tableRule):
			adjacent = false
		case l.matches(tableRule):
			columns, adjacent = len(cells(text)), true
		case columns > 0 && (i+1 == len(ls) || !ls[i+1].matches(tableRule)):
			rows = append(rows, row{l.number, columns, cells(text)})
		}
	}
	return rows
}

func cells(text string) (found []string) {
	if text = strings.TrimPrefix(text, "|"); !strings.HasSuffix(text, "|") || strings.HasSuffix(text, `\|`) {
		text += " |"
	}
	for _, m := range tableCell().FindAllStringSubmatch(text, -1) {
		found = append(found, strings.TrimSpace(strings.ReplaceAll(m[1], `\|`, "|")))
	}
	return found
}
