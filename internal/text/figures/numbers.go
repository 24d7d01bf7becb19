package figures

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

var (
	spacedDigits = regexp.MustCompile(`^\d{1,3}(?:[ '’\x{a0}\x{2009}\x{202f}]\d{3})+(?:[.,]\d+)?\b`)
	digits       = regexp.MustCompile(`^\d+(?:[.,]\d+)*`)
	wideDigits   = regexp.MustCompile(`^[０-９]+`)
	notDigits    = regexp.MustCompile(`\D+`)
	// The English and Indian way to group digits, and the continental one.
	withPoint = regexp.MustCompile(`^(?:\d+|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d+)?$`)
	withComma = regexp.MustCompile(`^(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?$`)

	withoutSpaces = strings.NewReplacer(" ", "", "'", "", "’", "")
	commaToPoint  = strings.NewReplacer(".", "", ",", ".")
)

func readDigits(text string) (figure Figure, found bool) {
	written := spacedDigits.FindString(text)
	isSpaced := written != ""
	if !isSpaced {
		written = digits.FindString(text) + wideDigits.FindString(text)
	}
	if written == "" {
		return Figure{}, false
	}
	figure.End = len(written)
	written = norm.NFKC.String(written)
	number := withoutSpaces.Replace(written)
	isEnglish := withPoint.MatchString(number)
	if isEnglish {
		figure.addValue(strings.ReplaceAll(number, ",", ""))
	}
	// "11.400" may be either, but "11,400" is not taken for 11.4.
	if withComma.MatchString(number) && (!isEnglish || strings.Contains(number, ".")) {
		figure.addValue(commaToPoint.Replace(number))
	}
	if isSpaced || !isEnglish {
		figure.parts = numbersIn(written)
	}
	if len(figure.values) == 0 && !strings.Contains(number, ",") { // a version, such as 1.2.3
		figure.form = inPassing
	}
	return figure, true
}

func (f *Figure) addValue(number string) {
	whole, decimals, _ := strings.Cut(number, ".")
	if len(f.values) == 0 {
		zeros := len(whole) - len(strings.TrimRight(whole, "0"))
		f.step = math.Pow10(zeros)
		if decimals != "" {
			f.step = math.Pow10(-len(decimals))
		}
	}
	f.values = append(f.values, parse(number))
}

// parse is for digits that a pattern has matched.
func parse(number string) float64 {
	value, _ := strconv.ParseFloat(number, 64)
	return value
}

func numbersIn(text string) (numbers []float64) {
	for _, number := range notDigits.Split(text, -1) {
		numbers = append(numbers, parse(number))
	}
	return numbers
}

var (
	slashed      = regexp.MustCompile(`^(?:(\d{1,3}) )?(\d{1,4})/(\d{1,4})\b`)
	vulgar       = regexp.MustCompile(`^(\d*) ?([¼½¾⅓⅔⅕⅛])`)
	wordFraction = regexp.MustCompile(
		`^(?:(a|one|two|three|four|nine)[\s-])?(half|third|quarter|fifth|tenth)s?\b`)
	denominators = map[string]float64{"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
)

func readFraction(text string) (figure Figure, found bool) {
	if match := slashed.FindStringSubmatch(text); match != nil && parse(match[3]) > 0 {
		top, bottom := parse(match[2]), parse(match[3])
		figure.End = len(match[0])
		figure.values = []float64{parse(match[1]) + top/bottom}
		figure.parts = numbersIn(match[0])
		figure.dates = validDates(date{month: int(top), day: int(bottom)}, date{month: int(bottom), day: int(top)},
			date{year: int(bottom), month: int(top)})
		if isYear(top) && bottom < 100 { // as in 2026/27
			figure.parts = []float64{top}
		}
		if slices.Contains([]string{"24/7", "50/50"}, match[0]) {
			figure.form = inPassing
		}
		return figure, true
	}
	if match := vulgar.FindStringSubmatch(text); match != nil {
		parts := numbersIn(norm.NFKC.String(match[2]))
		figure.End = len(match[0])
		figure.values = []float64{parse(match[1]) + parts[0]/parts[1]}
		return figure, true
	}
	return Figure{}, false
}

func readWordFraction(text string) (figure Figure, found bool) {
	match := wordFraction.FindStringSubmatch(strings.ToLower(text))
	if match == nil || match[1] == "" && match[2] != "half" {
		return Figure{}, false
	}
	figure.End = len(match[0])
	figure.form = asFraction
	figure.values = []float64{max(1, cardinals[match[1]]) / denominators[match[2]]}
	if next := firstWord(text[figure.End:]); next == "a" || next == "an" {
		figure.End += len(" " + next) // as in "half an hour"
		figure.form = inWords
	}
	return figure, true
}
