package doc

import (
	"strings"

	"github.com/rivo/uniseg"
)

// wrap breaks text between words, and within one only if it is wider than a line. It gives at least one line.
func wrap(text string, width int) []string {
	var lines []string
	line := ""
	for word := range strings.FieldsSeq(text) {
		if line != "" && uniseg.StringWidth(line+" "+word) <= width {
			line += " " + word
			continue
		}
		if line != "" {
			lines = append(lines, line)
		}
		full, rest := breakWord(word, width)
		lines = append(lines, full...)
		line = rest
	}
	return append(lines, line)
}

// breakWord gives the lines that a word fills, and what is left of it. It never splits a character.
func breakWord(word string, width int) (full []string, rest string) {
	used := 0
	characters := uniseg.NewGraphemes(word)
	for characters.Next() {
		if used > 0 && used+characters.Width() > width {
			full = append(full, rest)
			rest = ""
			used = 0
		}
		rest += characters.Str()
		used += characters.Width()
	}
	return full, rest
}
