package figures

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Sources holds the figures that some texts give.
type Sources struct {
	// amounts holds the values of each measure in its base unit. Bare numbers are under the empty measure.
	amounts map[measure]numberSet
	// numbers holds each number as it was written, whatever its unit.
	numbers numberSet
	units   map[unit]bool
	// unitsOf gives the units that each number had.
	unitsOf map[float64][]unit
	// dates holds each date, and also without its year and without its day.
	dates map[date]bool
	// counted holds the words that follow a bare number: the things of which the sources say how many there are.
	counted wordSet
	// worked holds what follows from the figures of one sentence, such as the 80 of "40 were watered and 40 were not".
	worked map[result]bool
	// signs holds those with which each amount is given, and minuses counts the negative amounts.
	signs   map[unsignedAmount][]signs
	minuses int
	// sorted is amounts in order, made when it is first needed.
	sorted map[measure][]float64
}

// numberSet ignores the error that comes of converting a unit.
type numberSet map[float64]bool

func (s numberSet) add(value float64)      { s[tidy(value)] = true }
func (s numberSet) has(value float64) bool { return s[tidy(value)] }

func tidy(value float64) float64 {
	if value == math.Trunc(value) {
		return value
	}
	return parse(strconv.FormatFloat(value, 'g', 12, 64))
}

// NewSources starts with some texts.
func NewSources(texts ...string) *Sources {
	s := &Sources{
		amounts: map[measure]numberSet{},
		numbers: numberSet{},
		units:   map[unit]bool{},
		unitsOf: map[float64][]unit{},
		dates:   map[date]bool{},
		counted: wordSet{},
		worked:  map[result]bool{},
		signs:   map[unsignedAmount][]signs{},
		sorted:  map[measure][]float64{},
	}
	for _, text := range texts {
		s.Add(text)
	}
	return s
}

// Add takes in one more text. The numbers of its lists and headings bear nothing out.
func (s *Sources) Add(text string) {
	clear(s.sorted)
	text = blankNumbering(text)
	figures := find(text)
	s.addWorked(text, figures)
	for _, figure := range figures {
		s.addSigns(figure, text)
		for _, d := range figure.dates {
			s.addDate(d)
		}
		for _, part := range figure.parts {
			s.addAmount(part, unit{})
		}
		for _, value := range figure.values {
			s.addAmount(value, figure.unit)
		}
		if figure.unit.measure == "" && figure.form <= inWords {
			for _, thing := range thingsCounted(text, figure) {
				s.counted[thing] = true
			}
		}
	}
}

// AddDay takes in the date of a moment, in every time zone.
func (s *Sources) AddDay(moment time.Time) {
	for _, hours := range []time.Duration{-12, 0, 14} {
		year, month, day := moment.UTC().Add(hours * time.Hour).Date()
		s.addDate(date{year, int(month), day})
	}
}

func (s *Sources) addDate(d date) {
	for _, part := range []date{d, {0, d.month, d.day}, {d.year, d.month, 0}, {d.year, 0, 0}, {0, 0, d.day}} {
		s.dates[part] = true
	}
	if d.year == 0 {
		s.dates[date{anyYear, d.month, d.day}] = true
	}
}

// anyYear marks a date that a source gave without its year, which a note may fill in.
const anyYear = -1

func (s *Sources) addAmount(value float64, u unit) {
	if s.amounts[u.measure] == nil {
		s.amounts[u.measure] = numberSet{}
	}
	s.amounts[u.measure].add(u.inBase(value))
	s.numbers.add(value)
	s.units[u] = true
	if u.measure != "" && !slices.Contains(s.unitsOf[value], u) {
		s.unitsOf[value] = append(s.unitsOf[value], u)
	}
}

// gives reports whether the sources have that very figure, in some spelling.
func (s *Sources) gives(f Figure, text string) bool {
	hasDate := func(d date) bool { return s.dates[d] || s.dates[date{anyYear, d.month, d.day}] }
	lacksPart := func(part float64) bool { return !s.numbers.has(part) }
	switch {
	case slices.ContainsFunc(f.dates, hasDate):
		return true
	case len(f.parts) > 0 && !slices.ContainsFunc(f.parts, lacksPart):
		return true
	case f.unit.measure != "":
		return slices.ContainsFunc(f.values, func(value float64) bool { return s.givesAmount(value, f.unit) })
	}
	return slices.ContainsFunc(f.values, func(value float64) bool {
		return s.givesNumber(value) || mayBeDay(f, text) && s.dates[date{day: int(value)}]
	})
}

// givesAmount also takes a bare number, since a table may have its unit in the heading.
func (s *Sources) givesAmount(value float64, u unit) bool {
	bare := s.amounts[""]
	return s.amounts[u.measure].has(u.inBase(value)) || bare.has(value) || bare.has(u.inBase(value))
}

// givesNumber lets a bare number be a year of some date, or an amount whose unit is written elsewhere.
func (s *Sources) givesNumber(value float64) bool {
	if s.numbers.has(value) || s.amounts[share].has(value) || isYear(value) && s.dates[date{year: int(value)}] {
		return true
	}
	return slices.ContainsFunc([]measure{power, energy, length, mass}, func(m measure) bool {
		return s.amounts[m].has(value) || s.amounts[m].has(value*1e3)
	})
}

// mayBeDay reports whether a bare number is an ordinal, or is close before a month, as in "3 to 9 March".
func mayBeDay(f Figure, text string) bool {
	after := ahead(text, f.End)
	if slices.Contains([]string{"st", "nd", "rd", "th"}, wordAt(after)) {
		return true
	}
	words := strings.FieldsFunc(after, func(r rune) bool { return !isLatin(r) })
	words = append(words[:min(2, len(words))], lastWord(strings.TrimRight(behind(text, f.Start), "0123456789-– ")))
	return slices.ContainsFunc(words, func(word string) bool { return monthOf(word) > 0 })
}

// between counts the amounts of a measure that lie in a range, with its ends.
func (s *Sources) between(m measure, low, high float64) int {
	if s.sorted[m] == nil {
		s.sorted[m] = slices.Sorted(maps.Keys(s.amounts[m]))
	}
	first, _ := slices.BinarySearch(s.sorted[m], tidy(low))
	last, isEnd := slices.BinarySearch(s.sorted[m], tidy(high))
	if isEnd {
		last++
	}
	return last - first
}
