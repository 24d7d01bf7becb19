package figures

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// date has 0 for a part that is not given.
type date struct{ year, month, day int }

func isYear(value float64) bool { return 1000 <= value && value < 2200 && value == float64(int(value)) }

func validDates(readings ...date) []date {
	return slices.DeleteFunc(readings, func(d date) bool {
		return d.month < 1 || d.month > 12 || d.day > 31 || d.year != 0 && !isYear(float64(d.year))
	})
}

var months = monthsByName()

func monthsByName() map[string]int {
	byName := map[string]int{"sept": int(time.September)}
	for month := time.January; month <= time.December; month++ {
		name := strings.ToLower(month.String())
		byName[name] = int(month)
		byName[name[:3]] = int(month)
	}
	return byName
}

func monthOf(word string) int { return months[strings.ToLower(word)] }

const (
	dayPattern  = `(?P<day>\d\d?)(?:st|nd|rd|th)?`
	yearPattern = `(?P<year>[12]\d{3})`
	// A month has its capital, since "may" and "march" are verbs too.
	monthPattern = `(?P<month>[A-Z][A-Za-z]{2,8})`
)

var (
	spellings = []*regexp.Regexp{
		regexp.MustCompile(`^` + yearPattern + `[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)(?:日|T[\d:.+Z-]+|\b)`),
		regexp.MustCompile(`^` + dayPattern + `(?:\sof)?[\s-]` + monthPattern + `(?:\.?,?[\s-]` + yearPattern + `)?\b`),
		regexp.MustCompile(`^` + monthPattern + `\.?\s(?:the )?` + dayPattern + `(?:,?\s` + yearPattern + `)?\b`),
		regexp.MustCompile(`^` + monthPattern + `\.?,?\s(?:of )?` + yearPattern + `\b`),
		regexp.MustCompile(`^` + yearPattern + `-(?P<month>0[1-9]|1[0-2])\b`),
	}
	// In eitherWayRound the day may come first, or the month.
	eitherWayRound = regexp.MustCompile(`^(\d\d?)[-/.](\d\d?)[-/.]([12]\d{3})\b|^(\d\d?)/(\d\d?)/(\d\d)\b`)
	timeOfDay      = regexp.MustCompile(`(?i)^(\d\d?)(?:[:.]([0-5]\d))? ?([ap])\.?m\b|^(\d\d?):([0-5]\d)(?::\d\d)?\b`)
)

func readDate(text string) (figure Figure, found bool) {
	figure.form = asDate
	for _, spelling := range spellings {
		match := spelling.FindStringSubmatch(text)
		if match == nil {
			continue
		}
		part := func(name string) int {
			i := spelling.SubexpIndex(name)
			if i < 0 {
				return 0
			}
			return monthOf(match[i]) + int(parse(match[i]))
		}
		figure.End = len(match[0])
		figure.dates = validDates(date{year: part("year"), month: part("month"), day: part("day")})
		if len(figure.dates) > 0 {
			return figure, true
		}
	}
	written := eitherWayRound.FindString(text)
	if written == "" {
		return Figure{}, false
	}
	parts := numbersIn(written)
	first, second, year := int(parts[0]), int(parts[1]), int(parts[2])
	if year < 100 {
		year += 2000
	}
	figure.End = len(written)
	figure.dates = validDates(date{year, second, first}, date{year, first, second})
	return figure, len(figure.dates) > 0
}

// readTime gives a time of day in minutes. A source may have it as bare numbers, as in "at ten" or a score.
func readTime(text string) (figure Figure, found bool) {
	match := timeOfDay.FindStringSubmatch(text)
	if match == nil {
		return Figure{}, false
	}
	hour := int(parse(match[1] + match[4]))
	minute := parse(match[2] + match[5])
	switch strings.ToLower(match[3]) {
	case "a":
		hour %= 12
	case "p":
		hour = hour%12 + 12
	}
	figure.End = len(match[0])
	figure.unit = clockTime
	figure.values = []float64{float64(hour)*60 + minute}
	figure.parts = []float64{float64((hour+11)%12 + 1)}
	if minute != 0 {
		figure.parts = append(figure.parts, minute)
	}
	return figure, true
}
