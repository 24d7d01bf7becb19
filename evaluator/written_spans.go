package evaluator

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/schemas"
)

// This file finds and cuts out the parts of a text.

// sectionSpans finds what stands under a place's heading, wherever a note has it.
func sectionSpans(text string, place schemas.Place) []prose.Span {
	body := bodyStart(text)
	var spans []prose.Span
	for _, section := range note.Parse(text).SectionsAt(place) {
		spans = append(spans, prose.Span{Start: body + section.TextStart, End: body + section.End})
	}
	return spans
}

// isInSpans reports whether an offset lies in one of some spans, which are in order.
func isInSpans(spans []prose.Span, offset int) bool {
	_, found := spanAt(spans, offset)
	return found
}

func spanAt(spans []prose.Span, offset int) (span prose.Span, found bool) {
	i, _ := slices.BinarySearchFunc(spans, offset, func(s prose.Span, offset int) int { return s.End - 1 - offset })
	if i == len(spans) || spans[i].Start > offset {
		return prose.Span{}, false
	}
	return spans[i], true
}

// excerpt gives those parts of a text. A blank line stands where something is left out.
func excerpt(text string, spans []prose.Span) string {
	var parts strings.Builder
	end := 0
	for _, span := range spans {
		gap := text[end:span.Start]
		if strings.TrimSpace(gap) != "" {
			gap = "\n\n"
		}
		parts.WriteString(gap + text[span.Start:span.End])
		end = span.End
	}
	return strings.TrimSpace(parts.String())
}

// sentencesOf takes each line of a note's front matter for a sentence.
func sentencesOf(text string) []prose.Span {
	var sentences []prose.Span
	offset := 0
	for line := range strings.Lines(text[:bodyStart(text)]) {
		sentences = append(sentences, prose.Span{Start: offset, End: offset + len(line)})
		offset += len(line)
	}
	for _, sentence := range prose.Sentences(text[offset:]) {
		sentences = append(sentences, prose.Span{Start: offset + sentence.Start, End: offset + sentence.End})
	}
	return sentences
}

// bodyStart is the offset at which a note's front matter has ended.
func bodyStart(text string) int {
	_, body := note.Split([]byte(text))
	return len(text) - len(body)
}
