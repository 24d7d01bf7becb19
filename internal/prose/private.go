package prose

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A shorter value must stand as whole words, or "Ann" would be found in "planning".
const distinctiveLength = 12

// Span is a range of bytes.
type Span struct{ Start, End int }

// Find lists where value occurs in text, whatever the case, accents, punctuation and wrapping.
func Find(text, value string) []Span {
	want := []rune(strings.Map(significant, value))
	if len(want) == 0 {
		return findExactly(text, value)
	}
	spans := search(text, want, false)
	if strings.ContainsAny(text, `%\`) {
		spans = append(spans, search(text, want, true)...)
		slices.SortStableFunc(spans, func(a, b Span) int { return a.Start - b.Start })
	}
	var apart []Span
	for _, span := range spans {
		if last := len(apart) - 1; last >= 0 && span.Start < apart[last].End {
			apart[last].End = max(apart[last].End, span.End)
		} else {
			apart = append(apart, span)
		}
	}
	return apart
}

// search is Knuth, Morris and Pratt's, over the significant characters alone, so its time is linear in the text.
func search(text string, want []rune, unescape bool) (spans []Span) {
	// fallBack[n] is how much of want is still matched when a match of n characters breaks off.
	fallBack := make([]int, len(want)+1)
	advance := func(matched int, r rune) int {
		for matched > 0 && want[matched] != r {
			matched = fallBack[matched]
		}
		if want[matched] == r {
			matched++
		}
		return matched
	}
	for n := 1; n < len(want); n++ {
		fallBack[n+1] = advance(fallBack[n], want[n])
	}
	starts := make([]int, len(want)) // Where the latest characters began, as a ring.
	for at, matched, oldest := 0, 0, 0; at < len(text); {
		r, width := utf8.DecodeRuneInString(text[at:])
		if unescape && (r == '%' || r == '\\') {
			r, width = unescaped(text[at:])
		}
		if r, at = significant(r), at+width; r < 0 {
			continue
		}
		if starts[oldest], oldest = at-width, oldest+1; oldest == len(want) {
			oldest = 0
		}
		if matched = advance(matched, r); matched < len(want) {
			continue
		}
		if matched = fallBack[matched]; len(want) >= distinctiveLength || isEdge(text, starts[oldest]) && isEdge(text, at) {
			spans, matched = append(spans, Span{starts[oldest], at}), 0
		}
	}
	return spans
}

// significant gives a letter or digit in plain form, and -1 for anything else.
func significant(r rune) rune {
	if r = plain(r); unicode.IsLetter(r) || unicode.IsDigit(r) {
		return r
	}
	return -1
}

// unescaped reads the first character as a link spells it (%20, %C3%AB) or as JSON does (\n, \u00eb).
func unescaped(text string) (r rune, width int) {
	for width = 3; text[0] == '%' && width <= min(len(text), 3*utf8.UTFMax); width += 3 {
		char, _ := url.PathUnescape(text[:width])
		if r, _ = utf8.DecodeRuneInString(char); utf8.FullRuneInString(char) && r != utf8.RuneError {
			return r, width
		}
	}
	if r, _, rest, err := strconv.UnquoteChar(text, '"'); err == nil {
		return r, len(text) - len(rest)
	}
	return rune(text[0]), 1
}

// isEdge reports whether a word starts or ends at that offset.
func isEdge(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	return significant(before) < 0 || significant(after) < 0 || standsAlone(before) || standsAlone(after) ||
		unicode.IsLetter(before) != unicode.IsLetter(after) || unicode.IsLower(before) && unicode.IsUpper(after)
}

func findExactly(text, value string) []Span {
	var spans []Span
	for at := 0; value != ""; {
		i := strings.Index(text[at:], value)
		if i < 0 {
			break
		}
		spans = append(spans, Span{at + i, at + i + len(value)})
		at += i + len(value)
	}
	return spans
}

// Redact replaces every occurrence of the values with "[private]".
func Redact(text string, values []string) string {
	// Longest first, so that no part of a value that holds another is left behind.
	for _, value := range slices.SortedFunc(slices.Values(values), func(a, b string) int { return len(b) - len(a) }) {
		var redacted strings.Builder
		at := 0
		for _, span := range Find(text, value) {
			redacted.WriteString(text[at:span.Start] + "[private]")
			at = span.End
		}
		text = redacted.String() + text[at:]
	}
	return text
}
