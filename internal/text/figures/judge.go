package figures

import (
	"math"
	"regexp"
	"slices"

	"github.com/vaultgate/migrate/internal/text/prose"
)

// Support is how well the sources bear a figure out.
type Support int

// The degrees of support, weakest first.
const (
	Unsourced Support = iota
	// Doubtful means that it may follow from the sources, or may fit them by chance.
	Doubtful
	Sound
)

// Note is a text whose figures are to be judged.
type Note struct {
	Text string
	// BodyStart is where its front matter ends.
	BodyStart int
	// IsNew reports whether the text at an offset is to be judged. The rest only shows a sum's working.
	IsNew func(offset int) bool
}

// Query is a figure that is less than sound.
type Query struct {
	prose.Span
	Support Support
}

// Judge lists the new figures of a note that none of the sources bears out. It calls sources only if it must.
func Judge(note Note, sources func() []*Sources) []Query {
	text := blankAllButClaims(note.Text)
	all := find(text)
	isClaim := func(f Figure) bool { return note.IsNew(f.Start) && !claimsNothing(f, text) }
	if !slices.ContainsFunc(all, isClaim) {
		return nil
	}
	j := &judge{text: text, bodyStart: note.BodyStart, sources: sources(), stated: map[measure][]Figure{}}
	var open []Figure
	for _, f := range all {
		isGiven := j.inSome(func(s *Sources) bool { return s.gives(f, text) }) && !j.hasOtherSign(f)
		switch {
		case isGiven && len(f.values) > 0 && f.form != inPassing:
			j.noteStated(f)
		case !isGiven && isClaim(f):
			open = append(open, f)
		}
	}
	var queries []Query
	for _, f := range open {
		if support := j.support(f); support != Sound {
			queries = append(queries, Query{Span: f.Span, Support: support})
		}
	}
	return queries
}

// judge weighs the figures of one note that no source gives outright.
type judge struct {
	text      string
	bodyStart int
	sources   []*Sources
	// stated holds, in order, the note's figures that a source does give.
	stated map[measure][]Figure
	// today is the first date that stood as a stamp, and workedOut the sound results so far.
	today     date
	workedOut []Figure
}

// noteStated also takes a bare number in each unit that a source gives it, as in "12 weeks against 30".
func (j *judge) noteStated(f Figure) {
	j.stated[f.unit.measure] = append(j.stated[f.unit.measure], f)
	if f.unit.measure != "" {
		return
	}
	for _, s := range j.sources {
		for _, u := range s.unitsOf[f.values[0]] {
			f.unit = u
			j.stated[u.measure] = append(j.stated[u.measure], f)
		}
	}
}

func (j *judge) inSome(test func(*Sources) bool) bool { return slices.ContainsFunc(j.sources, test) }

func (j *judge) support(f Figure) Support {
	switch {
	case f.form == asDate || f.unit == clockTime:
		return j.asStamp(f)
	case len(f.values) == 0:
		return Unsourced
	case j.hasOtherSign(f):
		return Doubtful
	}
	support := max(j.asRounding(f), j.asArithmetic(f), j.asCount(f), j.asYear(f))
	if support == Sound && !slices.ContainsFunc(j.workedOut, f.equals) && len(j.workedOut) < longestColumn {
		j.workedOut = append(j.workedOut, f)
	}
	hasOtherUnit := func(s *Sources) bool { return s.numbers.has(f.values[0]) }
	switch {
	case slices.ContainsFunc(j.workedOut, f.equals):
		return Sound
	case j.inSome(hasOtherUnit):
		return max(support, Doubtful)
	}
	return support
}

func (f Figure) equals(other Figure) bool {
	return f.unit.measure == other.unit.measure && f.amount() == other.amount()
}

// amount is a figure's likeliest value, in its base unit.
func (f Figure) amount() float64 { return tidy(f.unit.inBase(f.values[0])) }

// asStamp allows a note one date of its own, which is taken for today's.
func (j *judge) asStamp(f Figure) Support {
	isStamped := f.Start < j.bodyStart || isStamp(f, j.text)
	switch {
	case slices.Contains(f.dates, j.today) || isStamped && f.unit == clockTime:
		return Sound
	case !isStamped:
		return Unsourced
	case j.today != date{}:
		return Doubtful
	}
	j.today = f.dates[0]
	return Sound
}

// asYear is for a year next to a source's, which "last autumn" or "next spring" may have meant.
func (j *judge) asYear(f Figure) Support {
	year := int(f.values[0])
	isNext := func(s *Sources) bool { return s.dates[date{year: year - 1}] || s.dates[date{year: year + 1}] }
	if f.unit.measure == "" && isYear(f.values[0]) && j.inSome(isNext) {
		return Doubtful
	}
	return Unsourced
}

// asCount is for a small number in words, which the writer may have got by counting. That is unlikely where a
// source says how many of those things there are.
func (j *judge) asCount(f Figure) Support {
	if f.form == asFraction {
		return Doubtful
	}
	if f.form != inWords || f.unit.measure != "" || f.values[0] > 10 {
		return Unsourced
	}
	isCounted := func(thing string) bool { return j.inSome(func(s *Sources) bool { return s.counted[thing] }) }
	switch {
	case slices.ContainsFunc(thingsCounted(j.text, f), isCounted):
		return Unsourced
	case f.values[0] <= 3 || pointers[lastWord(behind(j.text, f.Start))]:
		return Sound
	}
	return Doubtful
}

var (
	// pointers go before a count of things that the reader can see.
	pointers    = setOf(`the these those all other first last following`)
	hedgesNear  = setOf(`about around roughly approximately approx circa c some`)
	hedgesAbove = setOf(`nearly almost under below less fewer`)
	hedgesBelow = setOf(`over above more least`)
	hedgeSign   = regexp.MustCompile(`[~≈] ?$`)
	than        = regexp.MustCompile(`\sthan\s$`)
)

const (
	// furthestRounding is how far a rounded figure may be from its source, as a share of itself.
	furthestRounding = 0.1
	// With more than this many amounts of a like size, almost any round figure is near one.
	crowd = 6
)

// asRounding is sound where the note says that it rounds, or changes the unit.
func (j *judge) asRounding(f Figure) Support {
	amount := f.amount()
	step := math.Abs(f.unit.inBase(f.step) - f.unit.inBase(0))
	below, above := step/2, step/2
	hedge := hedgeBefore(j.text, f)
	switch {
	case hedgesAbove[hedge]:
		below, above = step, 0
	case hedgesBelow[hedge]:
		below, above = 0, step
	}
	count := func(low, high float64) (n int) {
		for _, s := range j.sources {
			n += s.between(f.unit.measure, low, high)
		}
		return n
	}
	isHedged := hedgesNear[hedge] || hedgesAbove[hedge] || hedgesBelow[hedge]
	isConverted := f.isRescaled || f.unit.measure != "" && !j.statesIn(f.unit)
	furthest := math.Abs(amount) * furthestRounding
	fits := count(amount-min(below, furthest), amount+min(above, furthest)) > 0
	switch {
	case fits && (isHedged || isConverted) && count(amount/2, amount*2) <= crowd:
		return Sound
	case fits && (isHedged || f.unit.measure != ""), isHedged && count(amount-furthest/2, amount+furthest/2) > 0:
		return Doubtful
	}
	return Unsourced
}

// statesIn reports whether some source uses a unit.
func (j *judge) statesIn(u unit) bool { return j.inSome(func(s *Sources) bool { return s.units[u] }) }

func hedgeBefore(text string, f Figure) string {
	before := behind(text, f.Start)
	if hedgeSign.MatchString(before) {
		return "about"
	}
	return lastWord(than.ReplaceAllString(before, ""))
}
