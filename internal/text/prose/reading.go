package prose

import (
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"
)

// decoder gives the first character of a text, and how many bytes spell it.
type decoder func(text string) (r rune, width int)

// reading is a text's letters and digits, as one decoder sees them.
type reading struct {
	text    string
	decode  decoder
	letters string
	// offsets gives the place in the text of each byte of letters. It is made when something is first found.
	offsets []int32
}

func newReading(text string, decode decoder) *reading {
	r := &reading{text: text, decode: decode}
	var letters strings.Builder
	r.eachLetter(func(_ int, letter rune) { letters.WriteRune(letter) })
	r.letters = letters.String()
	return r
}

func (r *reading) eachLetter(visit func(at int, letter rune)) {
	for at := 0; at < len(r.text); {
		char, width := r.decode(r.text[at:])
		letter := significant(char)
		if letter >= 0 {
			visit(at, letter)
		}
		at += width
	}
}

// find lists the places in the text that read as those letters.
func (r *reading) find(letters string, wholeWords bool) []Span {
	var spans []Span
	from := 0
	for {
		i := strings.Index(r.letters[from:], letters)
		if i < 0 {
			return spans
		}
		start := from + i
		end := start + len(letters)
		span := r.span(start, end)
		if wholeWords && (!r.isWordEdge(start) || !r.isWordEdge(end)) {
			from = start + 1
			continue
		}
		spans = append(spans, span)
		from = end
	}
}

// span gives the place in the text of a range of letters.
func (r *reading) span(start, end int) Span {
	if r.offsets == nil {
		r.eachLetter(func(at int, letter rune) {
			for range utf8.RuneLen(letter) {
				r.offsets = append(r.offsets, int32(at))
			}
		})
	}
	last := int(r.offsets[end-1])
	_, width := r.decode(r.text[last:])
	return Span{Start: int(r.offsets[start]), End: last + width}
}

// isWordEdge reports whether a word starts or ends at an offset of the letters. It needs the offsets.
func (r *reading) isWordEdge(at int) bool {
	if at == 0 || at == len(r.letters) {
		return true
	}
	previous, next := int(r.offsets[at-1]), int(r.offsets[at])
	before, width := r.decode(r.text[previous:])
	after, _ := r.decode(r.text[next:])
	return previous+width < next || partsWords(before, after)
}

// decodeURL reads a character as a link spells it: %20, %C3%AB.
func decodeURL(text string) (r rune, width int) {
	if text[0] != '%' {
		return utf8.DecodeRuneInString(text)
	}
	const perByte = len("%20")
	longest := min(len(text), perByte*utf8.UTFMax)
	for width = perByte; width <= longest; width += perByte {
		char, _ := url.PathUnescape(text[:width]) // A bad escape gives "", which is no character.
		r, _ = utf8.DecodeRuneInString(char)
		if r != utf8.RuneError {
			return r, width
		}
	}
	return utf8.DecodeRuneInString(text)
}

// decodeJSON is decodeURL that also reads \n and \u00eb, however many times their backslash was doubled.
func decodeJSON(text string) (r rune, width int) {
	if len(text) > 1 && text[0] == '\\' && strings.IndexByte("nrtu", text[1]) >= 0 {
		if r, _, rest, err := strconv.UnquoteChar(text, 0); err == nil {
			return r, len(text) - len(rest)
		}
	}
	return decodeURL(text)
}

// decodeMarkup is decodeJSON that also takes a tag or a link's address for a space, since a reader does not see it.
func decodeMarkup(text string) (r rune, width int) {
	const longest = 500
	near := text[:min(len(text), longest)]
	end := -1
	if text[0] == '<' {
		end = strings.IndexByte(near, '>')
	} else if strings.HasPrefix(text, "](") {
		end = strings.IndexByte(near, ')')
	}
	if end < 0 {
		return decodeJSON(text)
	}
	return ' ', end + 1
}
