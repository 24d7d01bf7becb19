package doc

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Safe spells out the characters that would steer a terminal or reorder text. Line ends and tabs stay.
func Safe(text string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	var safe strings.Builder
	copied := 0
	for i, r := range text {
		if isUnsafe(r) {
			safe.WriteString(text[copied:i])
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
			copied = i + utf8.RuneLen(r)
		}
	}
	return safe.String() + text[copied:]
}

func isUnsafe(r rune) bool {
	switch {
	case r >= ' ' && r <= '~': // Nearly all of a page, which has megabytes.
		return false
	case r == '\n' || r == '\t':
		return false
	case r == 0xFFFE || r == 0xFFFF: // XML does not allow these.
		return true
	default:
		return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	}
}

// SafeLine is [Safe] for text that must stay on one line.
func SafeLine(text string) string {
	text = Safe(text)
	text = strings.ReplaceAll(text, "\n", `\n`)
	return strings.ReplaceAll(text, "\t", `\t`)
}
