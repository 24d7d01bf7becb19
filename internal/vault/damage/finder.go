package damage

import (
	"cmp"
	"slices"
)

// These bound the search for one passage, so that it takes the same time in a note of any length.
const (
	rarestTerms       = 8
	candidatesPerTerm = 12
	// reach is how many passages on either side of the likeliest may hold the rest of one that was split.
	reach = 12
)

// witness is a passage of the present text, in which an old one may stand.
type witness struct {
	*placed
	has, inContext map[string]bool
	// claimed holds the terms that an old passage has been found in already.
	claimed map[string]bool
}

// finder looks up the witnesses that are most like a passage.
type finder struct {
	witnesses map[*placed]*witness
	byTerm    map[string][]*witness
	byGap     map[gap][]*witness
}

// newFinder takes those of the present passages that meet a condition.
func newFinder(pages []*page, isWitness func(*placed) bool) *finder {
	f := &finder{witnesses: map[*placed]*witness{}, byTerm: map[string][]*witness{}, byGap: map[gap][]*witness{}}
	contexts := map[string]map[string]bool{}
	for _, p := range pages {
		for _, later := range p.later {
			if !isWitness(later) {
				continue
			}
			if later.terms == nil {
				later.terms = termsOf(later.passage)
			}
			if contexts[later.context] == nil {
				contexts[later.context] = termSet(wordTerms(later.context))
			}
			f.add(&witness{placed: later, has: termSet(later.terms), inContext: contexts[later.context]})
		}
	}
	return f
}

func (f *finder) add(w *witness) {
	f.witnesses[w.placed] = w
	for text := range w.has {
		f.byTerm[text] = append(f.byTerm[text], w)
	}
	if w.differs {
		f.byGap[w.gaps[0]] = append(f.byGap[w.gaps[0]], w)
	}
}

// termSet also holds the words that links show.
func termSet(terms []term) map[string]bool {
	set := make(map[string]bool, len(terms))
	for _, t := range terms {
		set[t.text] = true
		for _, word := range t.shown {
			set[word.text] = true
		}
	}
	return set
}

// candidates gives the witnesses that stand where a passage stood, and those that share its rarest terms.
func (f *finder) candidates(old *placed) []*witness {
	inGap := f.byGap[old.gaps[0]]
	const slack = 2
	found := slices.Clone(inGap[min(len(inGap), max(0, old.ordinal-slack)):min(len(inGap), old.ordinal+slack+1)])

	var lists [][]*witness
	for _, t := range old.terms {
		for _, word := range append([]term{t}, t.shown...) {
			if list := f.byTerm[word.text]; len(list) > 0 {
				lists = append(lists, list)
			}
		}
	}
	slices.SortStableFunc(lists, func(a, b []*witness) int { return cmp.Compare(len(a), len(b)) })
	for _, list := range lists[:min(len(lists), rarestTerms)] {
		for _, w := range list[:min(len(list), candidatesPerTerm)] {
			if !slices.Contains(found, w) {
				found = append(found, w)
			}
		}
	}
	return found
}

// window gives a witness with those of its neighbours that hold more of the passage, as when a sentence was split.
func (f *finder) window(old *placed, lead *witness) []*witness {
	window := []*witness{lead}
	missing := slices.DeleteFunc(slices.Clone(old.terms), lead.holds)
	for _, step := range []int{1, -1} {
		for distance := 1; distance <= reach && len(missing) > 0; distance++ {
			next := f.at(lead.page, lead.index+step*distance)
			if next == nil {
				break
			}
			if next.continues(old, missing) {
				window = append(window, next)
				missing = slices.DeleteFunc(missing, next.holds)
			}
		}
	}
	return window
}

func (f *finder) at(p *page, index int) *witness {
	if index < 0 || index >= len(p.later) {
		return nil
	}
	return f.witnesses[p.later[index]]
}

// holds reports whether the witness has a term. It has a link if it has the words that the link showed.
func (w *witness) holds(t term) bool {
	if w.has[t.text] || len(t.shown) == 0 {
		return w.has[t.text]
	}
	isThere := func(word term) bool { return w.has[word.text] }
	isMissed := func(word term) bool { return word.weight > fillerWeight && !isThere(word) }
	return slices.ContainsFunc(t.shown, isThere) && !slices.ContainsFunc(t.shown, isMissed)
}

// weightOf sums those of the terms that the witness holds.
func (w *witness) weightOf(terms []term) float64 {
	weight := 0.0
	for _, t := range terms {
		if w.holds(t) {
			weight += t.weight
		}
	}
	return weight
}

// continues reports whether a witness has more of what a passage is missing than chance would give it.
func (w *witness) continues(old *placed, missing []term) bool {
	unclaimed := 0.0
	for _, t := range missing {
		if w.holds(t) && !w.claimed[t.text] {
			unclaimed += t.weight
		}
	}
	return unclaimed >= 2 || (unclaimed > 0 && 3*w.weightOf(old.terms) >= totalWeight(w.terms))
}
