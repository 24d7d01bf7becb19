package prose

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A shorter value must stand as whole words, or "Ann" would be found in "planning".
const distinctiveLength = 12

// Span is a range of bytes.
type Span struct{ Start, End int }

// Find lists where value occurs in text, whatever the case, accents, punctuation and wrapping.
// Where it is written in base64, the place is the whole of that base64.
func Find(text, value string) []Span { return Search(text).Find(value) }

// Text is a text that is ready to be searched for many values. It is not safe for concurrent use.
type Text struct {
	raw string
	// A backslash, a percent sign or a bracket may start an escape or markup, or may not.
	// So a text that holds one is read each way.
	readings []*reading
	// encoded holds what the text says in base64.
	encoded []encodedText
}

// encodedText is a run of base64, with a text that it holds.
type encodedText struct {
	Span
	decoded *Text
}

// Search prepares a text.
func Search(text string) *Text {
	readings := []*reading{newReading(text, utf8.DecodeRuneInString)}
	if strings.Contains(text, "%") {
		readings = append(readings, newReading(text, decodeURL))
	}
	if strings.Contains(text, `\`) {
		readings = append(readings, newReading(text, decodeJSON))
	}
	if strings.Contains(text, "<") || strings.Contains(text, "](") {
		readings = append(readings, newReading(text, decodeMarkup))
	}
	var encoded []encodedText
	for span, decoded := range base64In(text, shortestBase64) {
		encoded = append(encoded, encodedText{Span: span, decoded: Search(decoded)})
	}
	return &Text{raw: text, readings: readings, encoded: encoded}
}

// Find is like the function [Find].
func (t *Text) Find(value string) []Span {
	letters := strings.Map(significant, value)
	if letters == "" {
		return findExactly(t.raw, value)
	}
	wholeWords := utf8.RuneCountInString(letters) < distinctiveLength
	var spans []Span
	for _, r := range t.readings {
		spans = append(spans, r.find(letters, wholeWords)...)
	}
	for _, e := range t.encoded {
		if utf8.RuneCountInString(letters) >= shortestEncodedValue && e.decoded.Find(value) != nil {
			spans = append(spans, e.Span)
		}
	}
	return mergeOverlaps(spans)
}

func mergeOverlaps(spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return a.Start - b.Start })
	var merged []Span
	for _, span := range spans {
		last := len(merged) - 1
		if last >= 0 && span.Start < merged[last].End {
			merged[last].End = max(merged[last].End, span.End)
		} else {
			merged = append(merged, span)
		}
	}
	return merged
}

func findExactly(text, value string) []Span {
	if value == "" {
		return nil
	}
	var spans []Span
	from := 0
	for {
		i := strings.Index(text[from:], value)
		if i < 0 {
			return spans
		}
		span := Span{Start: from + i, End: from + i + len(value)}
		spans = append(spans, span)
		from = span.End
	}
}

// Redact replaces every occurrence of the values with "[private]".
func Redact(text string, values []string) string {
	if len(values) == 0 {
		return text
	}
	// Longest first, so that no part of a value that holds another is left behind.
	values = slices.Clone(values)
	slices.SortFunc(values, func(a, b string) int { return len(b) - len(a) })
	search := Search(text)
	for _, value := range values {
		spans := search.Find(value)
		if len(spans) > 0 {
			text = hide(text, spans)
			search = Search(text)
		}
	}
	return text
}

func hide(text string, spans []Span) string {
	var out strings.Builder
	from := 0
	for _, span := range spans {
		out.WriteString(text[from:span.Start])
		out.WriteString("[private]")
		from = span.End
	}
	out.WriteString(text[from:])
	return out.String()
}
