package prose

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	// lineMarks are what Markdown puts before a line's own words: quote marks, then a bullet, a number or hashes.
	lineMarks = regexp.MustCompile(`^[ \t>]*((?:[-*+]|\d{1,9}[.)]|#{1,6})(?:[ \t]+|$))?`)
	// sentenceEnd takes in the quotes, brackets and emphasis marks that close with a sentence.
	sentenceEnd = regexp.MustCompile(`[.!?]+["'”’)*_]*(?:\s|$)|[。！？]+`)
)

// Sentences cuts Markdown into sentences, however it is wrapped. A heading, a list item and a table's row each
// start a new one. Only white space lies between them.
func Sentences(text string) []Span {
	var sentences []Span
	add := func(start, end int) {
		end = start + len(strings.TrimRightFunc(text[start:end], unicode.IsSpace))
		start = end - len(strings.TrimLeftFunc(text[start:end], unicode.IsSpace))
		if start < end {
			sentences = append(sentences, Span{Start: start, End: end})
		}
	}
	start, offset := 0, 0
	for line := range strings.Lines(text) {
		marks, opener := marksOf(line)
		alone := isWholeLine(opener, line[marks:])
		if alone || opener != "" {
			add(start, offset)
			start = offset
		}
		for _, stop := range sentenceEnd.FindAllStringIndex(line[marks:], -1) {
			add(start, offset+marks+stop[1])
			start = offset + marks + stop[1]
		}
		offset += len(line)
		if alone {
			add(start, offset)
			start = offset
		}
	}
	add(start, offset)
	return sentences
}

// marksOf gives the length of the marks at the start of a line, and the bullet, number or hashes among them.
func marksOf(line string) (length int, opener string) {
	first, _ := utf8.DecodeRuneInString(line)
	if unicode.IsLetter(first) {
		return 0, ""
	}
	match := lineMarks.FindStringSubmatch(line)
	return len(match[0]), match[1]
}

// isWholeLine reports whether a line is of a kind that is never wrapped.
func isWholeLine(opener, rest string) bool {
	isRule := strings.Trim(rest, "-=*_ \t\r\n") == ""
	isFence := strings.HasPrefix(rest, "```") || strings.HasPrefix(rest, "~~~")
	return isRule || isFence || strings.HasPrefix(opener, "#") || strings.HasPrefix(rest, "|")
}

// WithoutMarks gives a line without the quote marks, bullet, number or hashes at its start.
func WithoutMarks(line string) string {
	marks, _ := marksOf(line)
	return line[marks:]
}

// Unwrapped gives the form in which a sentence stays the same when it is rewrapped, indented or renumbered.
func Unwrapped(sentence string) string {
	var unwrapped strings.Builder
	for line := range strings.Lines(sentence) {
		for word := range strings.FieldsSeq(WithoutMarks(line)) {
			unwrapped.WriteString(word)
		}
	}
	return unwrapped.String()
}
