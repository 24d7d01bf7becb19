package damage

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// How much of a passage must be found again for it to have been reworded, and not lost.
const (
	// shareElsewhere is for text in another place, which may be on the same subject by chance.
	shareElsewhere = 0.6
	shareInPlace   = 0.5
	// shareIfSwapped is for a passage that is in its place, and has as many new words as it lacks.
	shareIfSwapped = 0.4
	// To drop a figure loses more than to drop a word.
	droppedFigureWeight = 3
	// So many words in a row are a clause, which cannot go with nothing in its place.
	clauseWeight = 5
	// A passage with less substance than this can be part of any sentence.
	shortWeight = 2
)

// match is how the terms of an old passage fare in a window of the present text. Its amounts are weights.
type match struct {
	old     *placed
	lead    *witness
	inPlace bool
	// found leaves out what proves nothing: terms that another passage has claimed, or that a heading has.
	found, missing float64
	// missingFigures is not part of missing. LongestRun is the most that is missing in a row.
	missingFigures, longestRun float64
	// novel is what the window has and the passage had not.
	novel        float64
	hasNewFigure bool
	// isLookAlike means that the passage is an entry much like its neighbours.
	isLookAlike bool
}

func compare(old *placed, window []*witness) match {
	m := match{old: old, lead: window[0], inPlace: window[0].replaces(old)}
	common := sharedWithLookAlikes(old)
	m.isLookAlike = len(common) > 0
	hasSubstance := totalWeight(old.terms) >= distinctWeight
	run := 0.0
	for _, t := range old.terms {
		weight := t.weight
		if common[t.text] {
			weight *= m.worthOfCommonTerms()
		}
		isHeld := slices.ContainsFunc(window, func(w *witness) bool { return w.holds(t) })
		switch {
		case slices.ContainsFunc(window, func(w *witness) bool { return w.holds(t) && !w.claimed[t.text] }):
			m.found += weight
		case isHeld || m.lead.inContext[t.text]:
		case t.weight <= fillerWeight && hasSubstance:
		case t.isFigure:
			m.missingFigures += t.weight
			run += t.weight
		default:
			m.missing += weight
			run += t.weight
		}
		m.longestRun = max(m.longestRun, run)
		if isHeld && t.weight > fillerWeight {
			run = 0
		}
	}
	m.weighNovelTerms(window)
	return m
}

// worthOfCommonTerms is low, since the words that a list's entries share would fit a new entry just as well.
func (m match) worthOfCommonTerms() float64 {
	if m.inPlace {
		return 0.5
	}
	return 0.01
}

func (m *match) weighNovelTerms(window []*witness) {
	had := termSet(m.old.terms)
	for _, w := range window {
		for _, t := range w.terms {
			if !had[t.text] && !w.claimed[t.text] {
				m.novel += t.weight
				m.hasNewFigure = m.hasNewFigure || t.isFigure
			}
		}
	}
}

// share is how much of the passage is found. A figure may be corrected where it stood, but not dropped.
func (m match) share() float64 {
	figures := m.missingFigures
	switch {
	case !m.hasNewFigure:
		figures *= droppedFigureWeight
	case m.inPlace && m.found > 0:
		figures = min(figures, m.missing) // With other words changed too, it looks more like another entry.
	}
	if m.missing+figures == 0 {
		return 1
	}
	return m.found / (m.found + m.missing + figures)
}

func (m match) isRewording() bool {
	switch {
	case m.lostAClause() || m.lostACell() || m.lostALine() || m.lostADescription() || m.isNextRecord():
		return false
	case !m.inPlace:
		return m.share() >= shareElsewhere && !m.isPassingMention()
	case m.isNewValue():
		return true
	}
	isSwapped := m.novel >= m.missing && m.found >= shortWeight && (m.missingFigures == 0 || m.hasNewFigure)
	return m.share() >= shareInPlace || (isSwapped && m.share() >= shareIfSwapped)
}

// isNewValue reports whether a field such as "Status: open" was given another short value.
func (m match) isNewValue() bool {
	name, _, isField := strings.Cut(m.old.text, ":")
	isShort := m.missing <= shortWeight && m.missingFigures == 0
	return isField && isShort && m.novel >= 1 && m.lead.claimed == nil && strings.HasPrefix(m.lead.text, name+":")
}

func (m match) lostAClause() bool { return m.longestRun >= clauseWeight && m.novel < m.longestRun/3 }

// lostALine reports whether one line of a wrapped sentence was cut out, and the others were left word for word.
func (m match) lostALine() bool {
	const mostLines = 20
	lines := strings.Split(m.old.text, "\n")
	if len(lines) == 1 || len(lines) > mostLines || m.missing+m.missingFigures < shortWeight {
		return false
	}
	present := spacedWords(m.lead.text)
	for i := range lines {
		if present == spacedWords(strings.Join(slices.Concat(lines[:i], lines[i+1:]), " ")) {
			return true
		}
	}
	return false
}

// lostADescription reports whether an entry is down to the link that it starts with.
func (m match) lostADescription() bool {
	return m.old.terms[0].weight == subjectWeight && m.found <= subjectWeight && m.missing > shortWeight && m.novel < 1
}

// isNextRecord reports whether an entry of a dated log has given way to one with another date and another amount.
// A correction changes one of the two. An appointment that is moved changes only dates and times.
func (m match) isNextRecord() bool {
	if !startsWithDate(m.old) || !startsWithDate(m.lead.placed) || m.lead.holds(m.old.terms[0]) {
		return false
	}
	isLostAmount := func(t term) bool { return t.isFigure && !strings.ContainsAny(t.text, "-:") && !m.lead.holds(t) }
	all, at := m.old.page.earlier, m.old.index
	isInLog := at > 0 && startsWithDate(all[at-1]) || at+1 < len(all) && startsWithDate(all[at+1])
	return isInLog && slices.ContainsFunc(m.old.terms, isLostAmount)
}

var leadingDate = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[|*_ ]*\d{4}-\d\d-\d\d`) })

func startsWithDate(p *placed) bool { return p.form == entry && leadingDate().MatchString(p.text) }

func (m match) lostACell() bool {
	return m.lead.cells > 0 && m.lead.cells < m.old.cells && m.missing+m.missingFigures > m.novel
}

// isPassingMention reports whether another note only happens to have a short passage's words, or an entry's link.
func (m match) isPassingMention() bool {
	if m.lead.page == m.old.page {
		return false
	}
	if subject := m.old.terms[0]; subject.weight == subjectWeight && totalWeight(m.old.terms[1:]) < shortWeight {
		return m.lead.terms[0].text != subject.text
	}
	weight := totalWeight(m.old.terms)
	return weight < shortWeight && totalWeight(m.lead.terms) > 4*weight
}

// sharedWithLookAlikes gives the terms that an entry has in common with nearby ones that are at least half the same.
func sharedWithLookAlikes(old *placed) map[string]bool {
	shared := map[string]bool{}
	for _, other := range neighboursOf(old) {
		has := termSet(other.terms)
		common := slices.DeleteFunc(slices.Clone(old.terms), func(t term) bool { return !has[t.text] })
		if 2*totalWeight(common) < totalWeight(old.terms) {
			continue
		}
		for _, t := range common {
			shared[t.text] = true
		}
	}
	return shared
}

// neighboursOf lists the other entries that stood near an entry, and works out their terms.
func neighboursOf(old *placed) []*placed {
	const nearby = 2
	if old.form != entry {
		return nil
	}
	var neighbours []*placed
	all := old.page.earlier
	for _, other := range all[max(0, old.index-nearby):min(len(all), old.index+nearby+1)] {
		if other.form != entry || other.key == old.key {
			continue
		}
		if other.terms == nil {
			other.terms = termsOf(other.passage)
		}
		neighbours = append(neighbours, other)
	}
	return neighbours
}
