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
func Find(text, value string) []Span { return Search(text).Find(value) }

// Text is a text that is ready to be searched for many values. It is not safe for concurrent use.
type Text struct {
	raw string
	// A backslash, a percent sign or a bracket may start an escape or markup, or may not, so such a text is read each way.
	readings []*reading
}

// reading is a text's significant characters alone.
type reading struct {
	letters string
	charAt  func(string) (rune, int)
	// offsets gives the place in the text of each byte of letters. It is made when something is first found.
	offsets []int32
}

// Search prepares a text.
func Search(text string) *Text {
	t := &Text{text, []*reading{{charAt: utf8.DecodeRuneInString}}}
	if strings.Contains(text, "%") {
		t.readings = append(t.readings, &reading{charAt: inLink})
	}
	if strings.Contains(text, `\`) {
		t.readings = append(t.readings, &reading{charAt: inJSON})
	}
	if strings.Contains(text, "<") || strings.Contains(text, "](") {
		t.readings = append(t.readings, &reading{charAt: asShown})
	}
	for _, r := range t.readings {
		var letters strings.Builder
		r.each(text, func(_ int, letter rune) { letters.WriteRune(letter) })
		r.letters = letters.String()
	}
	return t
}

func (r *reading) each(text string, visit func(at int, letter rune)) {
	for at := 0; at < len(text); {
		char, width := r.charAt(text[at:])
		if char = significant(char); char >= 0 {
			visit(at, char)
		}
		at += width
	}
}

// span gives the place in the text of a range of letters.
func (r *reading) span(text string, start, end int) Span {
	if r.offsets == nil {
		r.each(text, func(at int, letter rune) {
			for range utf8.RuneLen(letter) {
				r.offsets = append(r.offsets, int32(at))
			}
		})
	}
	last := int(r.offsets[end-1])
	_, width := r.charAt(text[last:])
	return Span{int(r.offsets[start]), last + width}
}

// Find is like the function [Find].
func (t *Text) Find(value string) []Span {
	want := strings.Map(significant, value)
	if want == "" {
		return findExactly(t.raw, value)
	}
	distinctive := utf8.RuneCountInString(want) >= distinctiveLength
	var spans []Span
	for _, r := range t.readings {
		for at := 0; ; {
			i := strings.Index(r.letters[at:], want)
			if i < 0 {
				break
			}
			span := r.span(t.raw, at+i, at+i+len(want))
			if at += i + 1; distinctive || isEdge(t.raw, span.Start) && isEdge(t.raw, span.End) {
				spans, at = append(spans, span), at-1+len(want)
			}
		}
	}
	slices.SortFunc(spans, func(a, b Span) int { return a.Start - b.Start })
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

// significant gives a letter or digit in plain form, and -1 for anything else.
func significant(r rune) rune {
	if r = plain(r); unicode.IsLetter(r) || unicode.IsDigit(r) {
		return r
	}
	return -1
}

// inLink reads the first character as a link spells it: %20, %C3%AB.
func inLink(text string) (r rune, width int) {
	for width = 3; text[0] == '%' && width <= min(len(text), 3*utf8.UTFMax); width += 3 {
		char, _ := url.PathUnescape(text[:width])
		if r, _ = utf8.DecodeRuneInString(char); r != utf8.RuneError {
			return r, width
		}
	}
	return utf8.DecodeRuneInString(text)
}

// inJSON also reads \n and \u00eb, however many times their backslash was doubled.
func inJSON(text string) (r rune, width int) {
	if len(text) > 1 && text[0] == '\\' && strings.IndexByte("nrtu", text[1]) >= 0 {
		if r, _, rest, err := strconv.UnquoteChar(text, 0); err == nil {
			return r, len(text) - len(rest)
		}
	}
	return inLink(text)
}

// asShown also passes over a tag or a link's address, which a reader does not see.
func asShown(text string) (r rune, width int) {
	const longest = 500
	near := text[:min(len(text), longest)]
	if text[0] == '<' {
		width = strings.IndexByte(near, '>') + 1
	} else if strings.HasPrefix(text, "](") {
		width = strings.IndexByte(near, ')') + 1
	}
	if width == 0 {
		return inJSON(text)
	}
	return ' ', width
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
	if len(values) == 0 {
		return text
	}
	search := Search(text)
	// Longest first, so that no part of a value that holds another is left behind.
	for _, value := range slices.SortedFunc(slices.Values(values), func(a, b string) int { return len(b) - len(a) }) {
		var redacted strings.Builder
		at := 0
		for _, span := range search.Find(value) {
			redacted.WriteString(text[at:span.Start] + "[private]")
			at = span.End
		}
		if at > 0 {
			text = redacted.String() + text[at:]
			search = Search(text)
		}
	}
	return text
}
