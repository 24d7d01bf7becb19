package damage

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/schemas"
)

// page is an edited note as passages.
type page struct {
	*edit
	earlier, later []*placed
}

// placed is a passage in its note.
type placed struct {
	passage
	page  *page
	index int
	// differs means, for an old passage, that no edited note has it now. For a new one, it means that it was added.
	differs bool
	// gaps say where a passage that differs lies: after one that does not, and before another.
	gaps [2]gap
	// ordinal counts the passages that differ before it in its first gap.
	ordinal int
	// stands means that an old passage that differs has been found again in other words, or in another note.
	stands bool
	// rewording is the match by which it was found in other words, if it was.
	rewording *match
	// isRewording means that an old passage has been found in this new one.
	isRewording bool
	terms       []term
}

// gap is one side of a passage that did not change, or the start or the end of a note.
type gap struct {
	beside key
	edgeOf *page
}

func (p *placed) isLost() bool { return p.differs && !p.stands && p.form != label }

// findLostText looks for each passage ever further afield, so that the usual edit is cheap.
func (v *vault) findLostText() error {
	if !slices.ContainsFunc(v.edits, mayHaveLostText) {
		return nil
	}
	pages := v.pages()
	v.compared = pages
	markDifferences(pages)
	v.excuseMentionsOfGoneFiles(pages)
	findReworded(pages)
	findRespelt(pages)
	findDroppedAddresses(pages)
	findRepeated(pages)
	if err := v.findInUntouched(pages); err != nil {
		return err
	}
	for _, p := range pages {
		v.reportLostPassages(p)
	}
	return v.findLostAttachments()
}

func mayHaveLostText(e *edit) bool {
	isGone := e.source != "" && e.target == ""
	return isGone || (e.isComparable() && !note.InsertOnly.Allows(e.was.Body, e.now.Body))
}

func (v *vault) pages() []*page {
	var pages []*page
	for _, e := range v.edits {
		if e.isExactMove {
			continue
		}
		p := &page{edit: e}
		p.earlier = p.place(passagesOf(e.was))
		p.later = p.place(passagesOf(e.now))
		hasOnlyLabels := !slices.ContainsFunc(p.earlier, func(old *placed) bool { return old.form != label })
		if hasOnlyLabels && len(p.later) == 0 { // They were all its content, as in an outline or an address card.
			for _, old := range p.earlier {
				old.form = entry
			}
		}
		pages = append(pages, p)
	}
	return pages
}

func (p *page) place(passages []passage) []*placed {
	all := make([]*placed, len(passages))
	for i, passage := range passages {
		all[i] = &placed{passage: passage, page: p, index: i}
	}
	return all
}

// tally counts the passages by their own keys, and holds the keys of their paragraphs.
type tally struct {
	passages map[key]int
	blocks   map[key]bool
}

func newTally(lists ...[]*placed) tally {
	t := tally{passages: map[key]int{}, blocks: map[key]bool{}}
	for _, list := range lists {
		for _, p := range list {
			t.passages[p.key]++
			t.blocks[p.blockKey] = true
		}
	}
	return t
}

func (t tally) has(p *placed) bool { return t.passages[p.key] > 0 || t.blocks[p.blockKey] }

func (t tally) hasMoreThan(other tally, p *placed) bool {
	return t.passages[p.key] > other.passages[p.key]
}

func markDifferences(pages []*page) {
	var earlier, later [][]*placed
	for _, p := range pages {
		earlier = append(earlier, p.earlier)
		later = append(later, p.later)
	}
	was, now := newTally(earlier...), newTally(later...)
	for _, p := range pages {
		wasHere, nowHere := newTally(p.earlier), newTally(p.later)
		for _, old := range p.earlier {
			old.differs = !now.has(old)
		}
		for _, added := range p.later {
			isOnlyRewrapped := added.blockKey != added.key && was.blocks[added.blockKey]
			isOneMore := now.hasMoreThan(was, added) && nowHere.hasMoreThan(wasHere, added)
			added.differs = isOneMore && !isOnlyRewrapped
		}
		p.markGaps(p.earlier)
		p.markGaps(p.later)
	}
}

// markGaps also works out the terms of the passages that differ.
func (p *page) markGaps(passages []*placed) {
	side, ordinal := gap{edgeOf: p}, 0
	for _, passage := range passages {
		if !passage.differs {
			side, ordinal = gap{beside: passage.key}, 0
			continue
		}
		passage.gaps[0], passage.ordinal = side, ordinal
		passage.terms = termsOf(passage.passage)
		ordinal++
	}
	side = gap{edgeOf: p}
	for _, passage := range slices.Backward(passages) {
		if passage.differs {
			passage.gaps[1] = side
		} else {
			side = gap{beside: passage.key}
		}
	}
}

// reportLostPassages calls a file lost if it is gone, and so is most of its text.
func (v *vault) reportLostPassages(p *page) {
	var lost []string
	count := 0
	for _, old := range p.earlier {
		if old.form != label {
			count++
		}
		if old.isLost() {
			lost = append(lost, "-"+oneLine(old.text))
		}
	}
	switch {
	case len(lost) == 0:
	case p.target == "" && 2*len(lost) > count:
		v.add(schemas.FileLost, p.edit, "", strings.Join(lost, "\n"))
	default:
		v.add(schemas.PassageLost, p.edit, "", strings.Join(lost, "\n"))
	}
}

func oneLine(text string) string { return strings.ReplaceAll(strings.TrimSpace(text), "\n", " ") }

func lostIn(pages []*page) []*placed {
	var lost []*placed
	for _, p := range pages {
		for _, old := range p.earlier {
			if old.isLost() {
				lost = append(lost, old)
			}
		}
	}
	return lost
}
