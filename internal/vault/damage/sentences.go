package damage

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vaultgate/migrate/internal/text/prose"
)

const (
	// No one wraps a line at less than shortLine, and few at less than wrappedLine.
	shortLine   = 25
	wrappedLine = 60
	// An abbreviation such as "Dr." or "e.g." has at most this many letters before its last dot.
	longestAbbreviation = 2
)

// cutParagraph gives a paragraph's sentences, and those of its lines that stand by themselves.
func cutParagraph(paragraph string) []string {
	masked := withLinksMasked(paragraph)
	var cuts []int
	for _, span := range prose.Sentences(masked) {
		if !isAbbreviated(masked[span.Start:span.End]) {
			cuts = append(cuts, span.End)
		}
	}
	offset := 0
	for line := range strings.Lines(masked) {
		offset += len(line)
		if offset == len(masked) || breaksLine(line, masked[offset:]) {
			cuts = append(cuts, offset)
		}
	}
	slices.Sort(cuts)

	var pieces []string
	start := 0
	for _, cut := range cuts {
		pieces = append(pieces, strings.TrimSpace(paragraph[start:cut]))
		start = cut
	}
	return pieces
}

func endsSentence(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text, `"')]*_”’`))
	return strings.ContainsRune(".!?。！？", last)
}

func isAbbreviated(text string) bool {
	rest, endsInDot := strings.CutSuffix(text, ".")
	word := rest[len(strings.TrimRightFunc(rest, unicode.IsLetter)):]
	isCommonWord := len(word) == longestAbbreviation && word == strings.ToLower(word)
	return endsInDot && word != "" && len(word) <= longestAbbreviation && !isCommonWord
}

// breaksLine reports whether a line end was meant, as in an address or a list of fields, and is not only wrapping.
func breaksLine(line, rest string) bool {
	nextLine, _, _ := strings.Cut(rest, "\n")
	first, _ := utf8.DecodeRuneInString(nextLine)
	firstWord, _, _ := strings.Cut(nextLine, " ")
	isField := strings.HasSuffix(strings.TrimRight(firstWord, "*"), ":")
	return isField || len(line) < shortLine || (len(line) < wrappedLine && !unicode.IsLower(first))
}
