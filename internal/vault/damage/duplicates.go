package damage

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/note"
)

const (
	// A passage with this much substance is not written twice by chance.
	distinctWeight = 4
	// shareOfRepeat is how much of a passage another note must have said already, for a merge to drop it.
	shareOfRepeat = 0.75
	// With more words than this to look for, it is quicker to take every note apart.
	mostClues = 64
)

// findRepeated looks for the missing passages in what the edited notes said already.
func findRepeated(pages []*page) {
	lost := lostIn(pages)
	if len(lost) == 0 {
		return
	}
	kept := newFinder(pages, func(p *placed) bool { return !p.differs })
	siblings := map[*page]tally{}
	for _, old := range lost {
		if totalWeight(old.terms) < distinctWeight {
			continue
		}
		if _, counted := siblings[old.page]; !counted {
			siblings[old.page] = newTally(old.page.earlier)
		}
		old.stands = slices.ContainsFunc(kept.likeliest(old), func(w *witness) bool {
			if siblings[old.page].has(w.placed) { // It stood beside the passage, so any difference was meant.
				return strings.Contains(spacedWords(w.text), spacedWords(old.text))
			}
			m := compare(old, []*witness{w})
			return m.missingFigures == 0 && m.share() >= shareOfRepeat && !m.isPassingMention()
		})
	}
}

func spacedWords(text string) string { return " " + strings.Join(prose.Tokens(text), " ") + " " }

// findInUntouched looks for the missing passages, word for word, in the rest of the vault.
func (v *vault) findInUntouched(pages []*page) error {
	wanted := map[key][]*placed{}
	clueSet := map[string]bool{}
	for _, old := range lostIn(pages) {
		wanted[old.key] = append(wanted[old.key], old)
		if old.blockKey != old.key {
			wanted[old.blockKey] = append(wanted[old.blockKey], old)
		}
		clueSet[longestWord(old.text)] = true
	}
	if len(wanted) == 0 {
		return nil
	}
	clues := slices.Collect(maps.Keys(clueSet))
	var lock sync.Mutex
	return v.after.Visit(v.untouched(), func(name string, data []byte) {
		text := prose.Normalise(asMarkdown(name, prose.Decode(data)))
		hasClue := func(clue string) bool { return strings.Contains(text, clue) }
		if len(clues) <= mostClues && !slices.ContainsFunc(clues, hasClue) {
			return
		}
		keys := map[key]bool{}
		for _, p := range passagesOf(note.Parse(text)) {
			keys[p.key], keys[p.blockKey] = true, true
		}
		lock.Lock()
		defer lock.Unlock()
		for k := range keys {
			for _, old := range wanted[k] {
				old.stands = old.stands || isCopiedIn(old, keys)
			}
		}
	})
}

// longestWord gives a piece of a text that any copy of it has too.
// It leaves out the first letter, whose case may differ.
func longestWord(text string) string {
	const mostLetters = 8 // Text without spaces may be wrapped anywhere.
	var longest []rune
	partsWords := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(text, partsWords) {
		if letters := []rune(word); len(letters) > len(longest) {
			longest = letters
		}
	}
	return string(longest[min(len(longest), 1):min(len(longest), mostLetters)])
}

// isCopiedIn reports whether a note that has a passage's words holds a copy of it. Many notes have a line such as
// "Milk" or a bare link, so one of those counts only together with what stood next to it.
func isCopiedIn(old *placed, keys map[key]bool) bool {
	all := old.page.earlier
	weight := 0.0
	for _, t := range old.terms {
		weight += min(t.weight, 1)
	}
	const telling = distinctWeight - 1
	hasNeighbour := false
	for _, i := range []int{old.index - 1, old.index + 1} {
		if i < 0 || i >= len(all) || all[i].form == label {
			continue
		}
		if keys[all[i].key] {
			return true
		}
		hasNeighbour = true
	}
	isWholeNote := !hasNeighbour && old.page.target == ""
	return weight >= telling || isWholeNote || (old.blockKey != old.key && keys[old.blockKey])
}
