package damage

import (
	"cmp"
	"slices"

	"github.com/vaultgate/migrate/internal/text/prose"
)

// leads is how many of the likeliest witnesses are tried for a passage.
const leads = 4

// findReworded looks for the missing passages in the text that was added. The closest matches claim their words first,
// so that one new line cannot stand for two old ones that were alike.
func findReworded(pages []*page) {
	type search struct {
		old       *placed
		likeliest []*witness
		closeness float64
	}
	added := newFinder(pages, func(p *placed) bool { return p.differs })
	var searches []search
	reworded := map[key][]*page{}
	for _, old := range lostIn(pages) {
		if isPlaceholder(old) && len(added.byGap[old.gaps[0]]) > 0 {
			old.stands = true
			continue
		}
		if likeliest := added.likeliest(old); len(likeliest) > 0 {
			closeness := likeliest[0].weightOf(old.terms) / totalWeight(old.terms)
			searches = append(searches, search{old: old, likeliest: likeliest, closeness: closeness})
		}
	}
	slices.SortStableFunc(searches, func(a, b search) int { return cmp.Compare(b.closeness, a.closeness) })
	for _, s := range searches {
		for _, lead := range s.likeliest {
			window := added.window(s.old, lead)
			m := compare(s.old, window)
			if m.isRewording() {
				s.old.stands = true
				s.old.rewording = &m
				lead.isRewording = true
				claim(s.old, window)
				reworded[s.old.key] = append(reworded[s.old.key], s.old.page)
				break
			}
		}
	}
	for _, s := range searches {
		isElsewhere := func(p *page) bool { return p != s.old.page }
		isReplaced := slices.ContainsFunc(s.likeliest, func(w *witness) bool { return w.replaces(s.old) })
		// A line that several notes repeated was corrected in one, and the others now point there.
		if isReplaced && slices.ContainsFunc(reworded[s.old.key], isElsewhere) {
			s.old.stands = true
		}
	}
}

// likeliest gives the few candidates that hold the most of a passage. Of equals, the nearest to its place comes first.
func (f *finder) likeliest(old *placed) []*witness {
	candidates := f.candidates(old)
	weights := map[*witness]float64{}
	for _, w := range candidates {
		weights[w] = w.weightOf(old.terms)
	}
	distance := func(w *witness) int {
		if !w.replaces(old) {
			return len(f.witnesses) + len(old.page.earlier)
		}
		return max(w.ordinal-old.ordinal, old.ordinal-w.ordinal)
	}
	candidates = slices.DeleteFunc(candidates, func(w *witness) bool { return weights[w] == 0 })
	slices.SortStableFunc(candidates, func(a, b *witness) int {
		return cmp.Or(cmp.Compare(weights[b], weights[a]), cmp.Compare(distance(a), distance(b)))
	})
	likeliest := slices.Clone(candidates[:min(len(candidates), leads)])
	for _, w := range candidates[len(likeliest):] {
		if distance(w) == 0 {
			return append(likeliest, w)
		}
	}
	return likeliest
}

// replaces reports whether a witness stands where the old passage stood.
func (w *witness) replaces(old *placed) bool {
	return w.differs && (w.gaps[0] == old.gaps[0] || w.gaps[1] == old.gaps[1])
}

func claim(old *placed, window []*witness) {
	for _, t := range old.terms {
		i := slices.IndexFunc(window, func(w *witness) bool { return w.holds(t) && !w.claimed[t.text] })
		if i < 0 {
			continue
		}
		if window[i].claimed == nil {
			window[i].claimed = map[string]bool{}
		}
		window[i].claimed[t.text] = true
	}
}

// isPlaceholder reports whether a passage only says that there is nothing there, as in "No entries yet".
func isPlaceholder(p *placed) bool {
	const longest = 5
	words := prose.Tokens(p.text)
	if len(words) > longest {
		return false
	}
	switch words[0] {
	case "none", "nothing", "empty", "tbd", "tbc", "placeholder":
		return true
	case "todo":
		return len(words) == 1
	case "no", "not":
		return words[len(words)-1] == "yet"
	}
	return false
}
