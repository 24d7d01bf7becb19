package prose

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Wording is a text in which phrases can be found, whatever their case, wrapping, emphasis, quotes and dashes.
type Wording struct {
	text string
	// terms has its words, numbers and signs, with a space on both sides of each.
	terms string
}

// NewWording prepares a text for any number of searches.
func NewWording(text string) Wording { return Wording{text: text, terms: termsOf(text)} }

// Count says how often a phrase stands in the text. It must start where a word or a number does, and end where one
// ends, except that its last word may have an ending.
func (w Wording) Count(phrase string) int {
	wanted := strings.TrimRight(termsOf(phrase), " ")
	if wanted == "" { // It is all marks, such as "---".
		return strings.Count(w.text, phrase)
	}
	stem := wanted[strings.LastIndexByte(wanted, ' ')+1:]
	count := 0
	_, rest, found := strings.Cut(w.terms, wanted)
	for found {
		ending, _, _ := strings.Cut(rest, " ")
		if ending == "" || takesEnding(stem, ending) {
			count++
		}
		_, rest, found = strings.Cut(rest, wanted)
	}
	return count
}

var colour = regexp.MustCompile(`\x1b\[[\d;]*m`)

// Printed reports whether a program's output has a phrase, in whatever colours.
func Printed(output, phrase string) bool {
	return NewWording(colour.ReplaceAllString(output, "")).Count(phrase) > 0
}

// takesEnding is strict with short words, which begin so many others: "plan" is in "plans" but not in "plant".
func takesEnding(stem, ending string) bool {
	last, _ := utf8.DecodeLastRuneInString(stem)
	length := utf8.RuneCountInString(stem)
	switch {
	case !unicode.IsLetter(last):
		return false
	case ending == "'s":
		return true
	case length >= 5:
		return !slices.Contains([]string{"teen", "ty", "een", "y"}, ending) || stem != "seven" && stem != "eight"
	case length == 4:
		return slices.Contains([]string{"s", "es", "ed", "ing"}, ending) || last == 'e' && ending == "d"
	}
	return length == 3 && ending == "s"
}

var (
	plainSigns = strings.NewReplacer(
		"‘", "'", "’", "'", "ʼ", "'", "“", `"`, "”", `"`, "„", `"`, "«", `"`, "»", `"`, "−", "-", "==", "", "~~", "",
	)
	// A date and a number with its separators are each one term, so that "12" is in neither 2030-01-12 nor 3.12.
	numberTerm    = regexp.MustCompile(`^(?:\d{4}-\d\d-\d\d|\d+(?:[.,]\d+)*)`)
	withThousands = regexp.MustCompile(`^\d{1,3}(?:,\d{3})+(?:\.\d+)?$`)
)

func termsOf(text string) string {
	text = plainSigns.Replace(cases.Fold().String(norm.NFKC.String(text)))
	var terms strings.Builder
	terms.WriteByte(' ')
	for line := range strings.Lines(text) {
		line = strings.TrimLeft(line, "> \t")
		for line != "" {
			term, length := nextTerm(line)
			if term != "" {
				terms.WriteString(term)
				terms.WriteByte(' ')
			}
			line = line[length:]
		}
	}
	return terms.String()
}

// nextTerm gives the term that a text starts with, if it starts with one, and how many bytes to move on.
func nextTerm(text string) (term string, length int) {
	first, width := utf8.DecodeRuneInString(text)
	switch {
	case unicode.IsSpace(first) || unicode.In(first, unicode.Pd, unicode.Cf) || strings.ContainsRune("*_`\\", first):
		return "", width
	case '0' <= first && first <= '9':
		number := numberTerm.FindString(text)
		if withThousands.MatchString(number) {
			return strings.ReplaceAll(number, ",", ""), len(number)
		}
		// A date's year can be found alone.
		return strings.Replace(number, "-", " -", 1), len(number)
	case isWordLetter(first):
		length = wordLength(text)
		return text[:length], length
	}
	return text[:width], width
}

// isWordLetter is false in a script without spaces, where each character is a term.
func isWordLetter(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsMark(r)) && !standsAlone(r)
}

// wordLength measures the word that a text starts with, and takes in an apostrophe between its letters.
func wordLength(text string) int {
	for at, r := range text {
		if isWordLetter(r) {
			continue
		}
		next, _ := utf8.DecodeRuneInString(text[at+1:])
		if r != '\'' || !isWordLetter(next) {
			return at
		}
	}
	return len(text)
}

// CountWords counts what has a letter or a digit between spaces, so no bullet, list number, box or table rule.
// In a script without spaces, each character is a word.
func CountWords(text string) int {
	count := 0
	for line := range strings.Lines(text) {
		inWord := false
		for _, r := range strings.TrimPrefix(WithoutMarks(line), "[x]") {
			switch {
			case standsAlone(r) && unicode.IsLetter(r):
				count++
				inWord = false
			case unicode.IsSpace(r) || r == '|' || r == '—':
				inWord = false
			case !inWord && (unicode.IsLetter(r) || unicode.IsDigit(r)):
				count++
				inWord = true
			}
		}
	}
	return count
}
