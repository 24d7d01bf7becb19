package figures

import (
	"maps"
	"math"
	"slices"
	"strings"
)

// Among many figures some pair gives almost any result, so only the few nearest in the note count as its working.
const (
	mostOperands  = 4
	longestColumn = 30
	// nearby is about a paragraph, in bytes.
	nearby = 300
	// fewAmounts is as many of one measure as the sources may have, for a sum of any two to mean something.
	fewAmounts = 6
)

// asArithmetic is sound where the note shows its working: it states the figures from which this one follows.
// So it is where one sentence of a source does.
func (j *judge) asArithmetic(f Figure) Support {
	alike := j.nearest(f.unit.measure, f)
	near := func(figures []Figure) []Figure {
		isFar := func(other Figure) bool { return max(other.Start-f.End, f.Start-other.End) > nearby }
		return slices.DeleteFunc(slices.Clone(figures), isFar)
	}
	isBare := f.unit.measure == ""
	switch {
	case isSumOfTwo(f, amountsOf(near(alike))), !isBare && isSumOfTwo(f, amountsOf(alike)):
		return Sound
	case j.inSome(func(s *Sources) bool { return s.worksOut(f, j.text) }):
		return Sound
	case j.isTotal(f), isProduct(f, near(alike), near(j.nearest("", f))), j.isRatio(f, near):
		return Sound
	case isSumOfTwo(f, amountsOf(alike)), !isBare && isSumOfTwo(f, j.fewOf(f.unit.measure)):
		return Doubtful
	case !isBare && isRate(f, j.fewOf(f.unit.measure)):
		return Doubtful
	}
	return Unsourced
}

// nearest gives the stated figures of a measure that are closest to another figure, each value once.
func (j *judge) nearest(m measure, f Figure) (nearest []Figure) {
	stated := j.stated[m]
	at := placeAmong(stated, f)
	around := slices.Clone(stated[max(0, at-longestColumn):min(len(stated), at+longestColumn)])
	distance := func(other Figure) int { return max(other.Start-f.Start, f.Start-other.Start) }
	slices.SortStableFunc(around, func(a, b Figure) int { return distance(a) - distance(b) })
	for _, other := range around {
		if len(nearest) < mostOperands && !slices.ContainsFunc(nearest, other.equals) {
			nearest = append(nearest, other)
		}
	}
	return nearest
}

func placeAmong(figures []Figure, f Figure) int {
	at, _ := slices.BinarySearchFunc(figures, f, func(a, b Figure) int { return a.Start - b.Start })
	return at
}

// fewOf gives all the sources' amounts of a measure, unless they are many.
func (j *judge) fewOf(m measure) (amounts []float64) {
	for _, s := range j.sources {
		if len(amounts)+len(s.amounts[m]) > fewAmounts {
			return nil
		}
		amounts = slices.AppendSeq(amounts, maps.Keys(s.amounts[m]))
	}
	return amounts
}

func amountsOf(figures []Figure) (amounts []float64) {
	for _, f := range figures {
		amounts = append(amounts, f.amount())
	}
	return amounts
}

// anyPair tries each two amounts, both ways round.
func anyPair(amounts []float64, test func(a, b float64) bool) bool {
	return slices.ContainsFunc(amounts, func(a float64) bool {
		return slices.ContainsFunc(amounts, func(b float64) bool { return a != b && test(a, b) })
	})
}

// isSumOfTwo takes a difference too.
func isSumOfTwo(f Figure, amounts []float64) bool {
	return anyPair(amounts, func(a, b float64) bool { return tidy(a+b) == f.amount() || tidy(a-b) == f.amount() })
}

// isTotal reports whether a figure is the sum of three or more that come just before it, or just after.
func (j *judge) isTotal(f Figure) bool {
	stated := j.stated[f.unit.measure]
	at := placeAmong(stated, f)
	before := amountsOf(stated[max(0, at-longestColumn):at])
	slices.Reverse(before)
	for _, column := range [][]float64{before, amountsOf(stated[at:min(len(stated), at+longestColumn)])} {
		total := 0.0
		for i, amount := range column {
			total += amount
			if i >= 2 && tidy(total) == f.amount() {
				return true
			}
		}
	}
	return false
}

// isProduct reports whether a figure is an amount times a count, or shared among one.
func isProduct(f Figure, amounts, counts []Figure) bool {
	return slices.ContainsFunc(amountsOf(amounts), func(amount float64) bool {
		return slices.ContainsFunc(amountsOf(counts), func(count float64) bool {
			return count != amount && (tidy(amount*count) == f.amount() || tidy(amount/count) == f.amount())
		})
	})
}

// isRate reports whether a figure turns a yearly amount into a monthly or weekly one, or back.
func isRate(f Figure, amounts []float64) bool {
	return f.unit.measure == money && slices.ContainsFunc(amounts, func(amount float64) bool {
		return slices.ContainsFunc([]float64{12, 52, 1.0 / 12, 1.0 / 52}, func(times float64) bool {
			return f.isRoundingOf(amount * times)
		})
	})
}

// isRatio is for a percentage, a fraction, or "2.5 times".
func (j *judge) isRatio(f Figure, near func([]Figure) []Figure) bool {
	after := strings.Replace(ahead(j.text, f.End), "×", "x ", 1)
	isMultiple := slices.Contains([]string{"times", "x"}, firstWord(after))
	if f.unit.measure != share && f.form != asFraction && !isMultiple {
		return false
	}
	for m := range j.stated {
		fits := func(a, b float64) bool { return f.isRoundingOf(a/b) || f.isRoundingOf(math.Abs(a-b)/b) }
		if m != share && anyPair(amountsOf(near(j.nearest(m, f))), fits) {
			return true
		}
	}
	return false
}

// isRoundingOf allows half of the last digit that is written, so that 40% is not 36% rounded.
func (f Figure) isRoundingOf(amount float64) bool {
	return math.Abs(tidy(amount)-f.amount()) <= f.unit.inBase(min(1, f.step))/2
}
