package figures

import (
	"math"
	"slices"

	"github.com/vaultgate/migrate/internal/text/prose"
)

// result is a sum or a difference that anyone who reads a source's sentence would make.
type result struct {
	amount  float64
	measure measure
	// thing is what a bare number counts. Without it, a few sources would give almost any small number.
	thing string
}

// addWorked takes in what follows from each two figures of a measure that stand side by side in a sentence.
func (s *Sources) addWorked(text string, figures []Figure) {
	figures = slices.DeleteFunc(slices.Clone(figures), func(f Figure) bool { return len(f.values) == 0 })
	for _, sentence := range prose.Sentences(text) {
		previous := map[measure]Figure{}
		for len(figures) > 0 && figures[0].Start < sentence.End {
			figure := figures[0]
			figures = figures[1:]
			if earlier, found := previous[figure.unit.measure]; found {
				s.addPair(text, earlier, figure)
			}
			previous[figure.unit.measure] = figure
		}
	}
}

func (s *Sources) addPair(text string, a, b Figure) {
	for _, amount := range []float64{a.amount() + b.amount(), math.Abs(a.amount() - b.amount())} {
		for _, thing := range slices.Concat(subjectsOf(a, text), subjectsOf(b, text)) {
			s.worked[result{amount: tidy(amount), measure: a.unit.measure, thing: thing}] = true
		}
	}
}

// worksOut reports whether a figure of a note is such a result.
func (s *Sources) worksOut(f Figure, text string) bool {
	return slices.ContainsFunc(subjectsOf(f, text), func(thing string) bool {
		return s.worked[result{amount: f.amount(), measure: f.unit.measure, thing: thing}]
	})
}

// subjectsOf gives the things that a bare number counts. An amount has its measure to go by, and needs none.
func subjectsOf(f Figure, text string) []string {
	if f.unit.measure != "" {
		return []string{""}
	}
	return thingsCounted(text, f)
}
