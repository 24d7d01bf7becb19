package damage

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/schemas"
)

// findAlteredPassages looks for the passages that still stand in much the same words, but may no longer say the same.
// It passes over a note that has lost a passage, which is the graver finding.
func (v *vault) findAlteredPassages() error {
	for _, p := range v.compared {
		if slices.ContainsFunc(p.earlier, (*placed).isLost) {
			continue
		}
		changes := append(p.alteredPassages(), displacedHeadings(p.edit)...)
		if len(changes) > 0 {
			v.add(schemas.PossiblyAltered, p.edit, "", strings.Join(changes, "\n"))
		}
	}
	return nil
}

// alteredPassages lists them as a diff.
func (p *page) alteredPassages() []string {
	var changes []string
	for _, old := range p.earlier {
		m := old.rewording
		if m != nil && (m.isReversal() || m.isAnotherRecord()) {
			changes = append(changes, "-"+oneLine(old.text), "+"+oneLine(m.lead.text))
		}
	}
	return changes
}

// isReversal reports whether a "not" was put in or taken out of a passage that is otherwise much the same.
func (m match) isReversal() bool {
	otherChanges := m.missing + m.novel - negationWeight
	return otherChanges <= m.found && statementOf(m.old.text).contradicts(statementOf(m.lead.text))
}

// isAnotherRecord reports whether one of a series of like entries has a new first figure, as when "Week 12: 30 km"
// gives way to "Week 13: 30 km". That figure says which record it is. A change to any later one is a correction.
func (m match) isAnotherRecord() bool {
	was, hadFigure := firstFigure(m.old)
	now, hasFigure := firstFigure(m.lead.placed)
	if !hadFigure || !hasFigure || was == now || m.missingFigures == 0 {
		return false
	}
	// If its neighbours changed too, the whole series was renumbered or put in another form.
	return slices.ContainsFunc(neighboursOf(m.old), func(other *placed) bool {
		figure, isRecord := firstFigure(other)
		return !other.differs && isRecord && figure != was && slices.Equal(wordsOf(other), wordsOf(m.old))
	})
}

func firstFigure(p *placed) (figure string, found bool) {
	i := slices.IndexFunc(p.terms, func(t term) bool { return t.isFigure })
	if i < 0 {
		return "", false
	}
	return p.terms[i].text, true
}

// wordsOf leaves out a passage's figures.
func wordsOf(p *placed) []string {
	var words []string
	for _, t := range p.terms {
		if !t.isFigure {
			words = append(words, t.text)
		}
	}
	return words
}
