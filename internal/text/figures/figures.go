// Package figures finds the numbers, amounts and dates in a text, and says whether some sources bear them out.
// It compares values and units, and not what they are said of. It knows number words and months in English only.
package figures

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vaultgate/migrate/internal/text/prose"
)

// Figure is one number, amount, date or time, and where it stands.
type Figure struct {
	prose.Span
	form form
	// values are the ways to read the number, likeliest first, with any "k" or "million" multiplied in.
	values []float64
	// step is the worth of its last digit that counts: 100 for 11,400.
	step float64
	unit unit
	// isRescaled means that it has a "k" or a "million".
	isRescaled bool
	// parts are the numbers that it may be instead, as in "3/12" or "11 400".
	parts []float64
	// dates are the ways to read it as a date.
	dates []date
}

// form is how a figure is written.
type form int

const (
	inDigits form = iota
	inWords
	// asFraction is one in words, such as "a third".
	asFraction
	asDate
	// inPassing is a number that claims nothing, though a source may give one so: "second", or the 2 of "CO2".
	inPassing
)

// A figure with its unit, or the words that bear on it, is no longer than this.
const reach = 80

// find lists the figures in a text, in order.
func find(text string) []Figure {
	var found []Figure
	for at := 0; at < len(text); {
		figure, isFigure := figureAt(text, at)
		if isFigure {
			found = append(found, figure)
			at = figure.End
			continue
		}
		_, width := utf8.DecodeRuneInString(text[at:])
		at += max(width, len(wordAt(text[at:])))
	}
	shareAcrossRanges(text, found)
	return found
}

func figureAt(text string, at int) (figure Figure, found bool) {
	rest := ahead(text, at)
	for _, read := range readersFor(rest) {
		figure, found = read(rest)
		if found {
			break
		}
	}
	if !found {
		return Figure{}, false
	}
	figure.Start = at
	figure.End += at
	if figure.form == inDigits || figure.form == inWords {
		figure.takeUnit(text)
	}
	return figure, true
}

// reader reads the figure that a text starts with, and gives its length as its End.
type reader func(text string) (figure Figure, found bool)

// readersFor goes by the first word, which spares most of a text the patterns.
func readersFor(text string) []reader {
	first, _ := utf8.DecodeRuneInString(text)
	word := strings.ToLower(wordAt(text))
	switch {
	case unicode.IsNumber(first):
		return []reader{readDate, readTime, readFraction, readDigits}
	case word == "":
		return nil
	case monthOf(word) > 0:
		return []reader{readDate}
	case word == "a" || word == "half":
		return []reader{readWordFraction}
	case isNumberWord(word):
		return []reader{readWordFraction, readWords}
	}
	return nil
}

// wordAt gives the letters that a text starts with, if they are Latin ones.
func wordAt(text string) string {
	return text[:len(text)-len(strings.TrimLeftFunc(text, isLatin))]
}

func isLatin(r rune) bool {
	return unicode.IsLetter(r) && (r < utf8.RuneSelf || unicode.Is(unicode.Latin, r))
}

func ahead(text string, at int) string  { return text[at:min(len(text), at+reach)] }
func behind(text string, at int) string { return text[max(0, at-reach):at] }

var rangeJoint = regexp.MustCompile(`^\s?(?:-|–|—|to|and|or)\s?[£$€]?$`)

// shareAcrossRanges lets the first figure of "5–10k" be 5,000 too, and that of "5 to 7 kW" be in kilowatts.
func shareAcrossRanges(text string, found []Figure) {
	for i := 1; i < len(found); i++ {
		low, high := &found[i-1], found[i]
		if len(low.values) == 0 || len(high.values) == 0 || low.End > high.Start {
			continue
		}
		if high.Start-low.End > reach || !rangeJoint.MatchString(text[low.End:high.Start]) {
			continue
		}
		if high.isRescaled && !low.isRescaled {
			low.values = append(low.values, low.values[0]*1e3, low.values[0]*1e6, low.values[0]*1e9)
		}
		if low.unit == (unit{}) && high.unit.measure != clock {
			low.unit = high.unit
		}
		if isYear(low.values[0]) && high.values[0] < 100 { // as in 2026–27
			century := float64(int(low.values[0]) / 100 * 100)
			found[i].values = append(high.values, century+high.values[0])
		}
	}
}
