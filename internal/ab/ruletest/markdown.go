package ruletest

import (
	"fmt"
	"slices"
	"strings"
)

const maxLines = 20_000

var (
	lineEnd     = lazy(`\r\n?|\n`)
	fenceMark   = lazy("^\\s*(```+|~~~+)([^`]*)$")
	quoteMark   = lazy(`^[ \xa0]{0,3}>[ \t\xa0]?`)
	quotedFence = lazy("^[ >]*(```|~~~)[^`]*$")
	frontMatter = lazy(`(?s)\A[\r\n]*---[ \t\xa0]*(?:\r\n?|\n)(.*?[\r\n])??---[ \t\xa0]*(?:\r\n?|\n|\z)`)
)

// parseMarkdown leaves out what a reader does not see, where authors keep notes: front matter and comments.
func parseMarkdown(path, text string) (lines, error) {
	if len(lineEnd().FindAllStringIndex(text, maxLines+1)) > maxLines {
		return nil, fmt.Errorf("%s: longer than the limit of %d lines", path, maxLines)
	}
	file, unclosedFence := splitLines(text)
	if unclosedFence != 0 {
		return nil, errorAt(path, unclosedFence, "this code fence is never closed")
	}
	front := frontMatter().FindString(text)
	if front != "" {
		file = slices.DeleteFunc(file, func(l line) bool { return l.end <= len(front) })
	}
	unclosedComment := stripComments(file)
	if unclosedComment != 0 {
		return nil, errorAt(path, unclosedComment, "this comment is never closed")
	}
	return file, nil
}

// splitLines gives every line as it is written, and the number of one that opens a fence and never closes it, or 0.
func splitLines(text string) (all lines, unclosedFence int) {
	start := 0
	add := func(textEnd, next int) {
		written := text[start:textEnd]
		all = append(all, line{text: written, plain: written, number: len(all) + 1, end: next})
		start = next
	}
	for _, span := range lineEnd().FindAllStringIndex(text, -1) {
		add(span[0], span[1])
	}
	add(len(text), len(text))
	return all, markFences(all)
}

// markFences sets the fence of each line of code.
func markFences(all lines) (unclosed int) {
	openedOn := 0
	openingMark := ""
	for i, l := range all {
		all[i].fence = openedOn
		match := fenceMark().FindStringSubmatch(l.text)
		if match == nil {
			continue
		}
		mark, language := match[1], strings.TrimSpace(match[2])
		if openedOn == 0 {
			openedOn = l.number
			openingMark = mark
			all[i].fence = openedOn
		} else if strings.HasPrefix(mark, openingMark) && language == "" {
			openedOn = 0
		}
	}
	return openedOn
}

// stripComments takes the HTML comments out of all but code. It gives the line of one that is never closed, or 0.
func stripComments(file lines) (unclosed int) {
	var comment openComment
	inQuotedCode := false
	for i, l := range file {
		if !l.matches(quoteMark) {
			inQuotedCode = false
		} else if l.matches(quotedFence) {
			inQuotedCode = !inQuotedCode
		}
		if (l.isCode() || inQuotedCode) && comment.openedOn == 0 {
			continue
		}
		visible := comment.strip(l)
		file[i].text = visible
		file[i].plain = plainSpaces(visible)
		file[i].fence = 0 // A fence inside a comment is none.
	}
	return comment.openedOn
}

// openComment follows a comment from line to line. Outside one, openedOn is 0.
type openComment struct{ openedOn int }

// strip gives the text of the line that is outside comments.
func (c *openComment) strip(l line) string {
	var visible strings.Builder
	rest := l.text
	backticks := 0
	for {
		if c.openedOn != 0 {
			_, after, closes := strings.Cut(rest, "-->")
			if !closes {
				return visible.String()
			}
			c.openedOn = 0
			rest = after
		}
		before, after, opens := strings.Cut(rest, "<!--")
		visible.WriteString(before)
		if !opens {
			return visible.String()
		}
		rest = after
		backticks += strings.Count(before, "`")
		inCodeSpan := backticks%2 == 1
		if inCodeSpan {
			visible.WriteString("<!--")
		} else {
			c.openedOn = l.number
		}
	}
}
