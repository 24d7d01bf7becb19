package doc

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

const (
	restOfWord = `[\w.+/:@#-]*`
	// liveWord is what GitHub or Obsidian would turn into a mention, tag, link or emoji, even after a backslash.
	liveWord = restOfWord + `(?:@|#|://|(?i:www)\.|:[a-z_]+:)` + restOfWord

	inlineMarkup = `[\\*_\[\]<>|~&$` + "`" + `]`
	// obsidianMarkup is a block's ID, a comment, a highlight or an inline field.
	obsidianMarkup = `\B\^|%%+|==+|::+`
	// startOfBlock would begin a list, or underline a heading.
	startOfBlock = `^[-+=]|^\d+[.)](?: |$)`
)

// markup has one group, which is a live word.
var markup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(` + liveWord + `)|` + inlineMarkup + `|` + obsidianMarkup + `|` + startOfBlock)
})

// Escape makes one line of Markdown that shows the text and does nothing else, in a paragraph, list, heading or table.
func Escape(text string) string {
	text = strings.TrimSpace(SafeLine(text))
	var out strings.Builder
	copied := 0
	for _, match := range markup().FindAllStringSubmatchIndex(text, -1) {
		start, end := match[0], match[1]
		isLiveWord := match[2] >= 0
		out.WriteString(text[copied:start])
		if isLiveWord {
			out.WriteString(Code(text[start:end]))
		} else {
			out.WriteString(backslashed(text[start:end]))
		}
		copied = end
	}
	return out.String() + text[copied:]
}

// backslashed escapes the punctuation in a piece of markup, such as the full stop in "1. ".
func backslashed(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r != ' ' && !unicode.IsDigit(r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// Code sets text in a Markdown code span, where no markup, link or tag is live.
func Code(text string) string {
	text = SafeLine(text)
	fence := fenceFor(text, "`")
	if len(fence) > 1 || text == "" { // The spaces keep a backtick at either end from joining the fence.
		text = " " + text + " "
	}
	return fence + text + fence
}

// fenceFor lengthens a fence until the text cannot close it.
func fenceFor(text, fence string) string {
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence
}
