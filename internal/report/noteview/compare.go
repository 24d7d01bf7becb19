package noteview

import (
	"slices"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// Comparing two lists takes time in proportion to the product of their lengths.
const (
	// Beyond mostComparisons, what lies between the first and the last difference counts as different.
	mostComparisons = 25_000_000
	// Beyond wordComparisons, a stretch of blocks is compared in halves.
	wordComparisons = 1_000_000
)

// A shorter run of words that two texts share in the middle of a block is taken for chance.
const shortestMatch = 3

// A comparison says what a text has in common with an earlier or another one.
type comparison struct {
	// twin pairs the blocks that are equal, and partner the equal words of the other blocks. Both go both ways.
	twin    map[*block]*block
	partner map[*word]*word
}

func compare(a, b *Text) *comparison {
	c := &comparison{twin: map[*block]*block{}, partner: map[*word]*word{}}
	var passed match
	for _, m := range matches(keysOf(a.blocks), keysOf(b.blocks)) {
		c.pairWords(a.blocks[passed.endA():m.a], b.blocks[passed.endB():m.b])
		for i := range m.length {
			c.twin[a.blocks[m.a+i]] = b.blocks[m.b+i]
			c.twin[b.blocks[m.b+i]] = a.blocks[m.a+i]
		}
		passed = m
	}
	c.pairWords(a.blocks[passed.endA():], b.blocks[passed.endB():])
	return c
}

// shares reports whether both texts have a word in that place.
func (c *comparison) shares(w *word) bool { return c.twin[w.in] != nil || c.partner[w] != nil }

// laysOutApart reports whether the other text has a block's words in another form, or lacks it if it is a rule.
func (c *comparison) laysOutApart(b *block) bool {
	if b.form == rule {
		return c.twin[b] == nil
	}
	for _, w := range b.words() {
		if partner := c.partner[w]; partner != nil {
			return partner.in.layout() != b.layout()
		}
	}
	return false
}

// pairWords looks across the blocks' ends, so that a paragraph that was split or joined keeps its words.
func (c *comparison) pairWords(a, b []*block) {
	if len(a) == 0 || len(b) == 0 {
		return
	}
	wordsA := wordsOf(a)
	wordsB := wordsOf(b)
	if len(wordsA)*len(wordsB) > wordComparisons && len(a) > 1 && len(b) > 1 {
		c.pairWords(a[:len(a)/2], b[:len(b)/2])
		c.pairWords(a[len(a)/2:], b[len(b)/2:])
		return
	}
	for _, m := range matches(spellingsOf(wordsA), spellingsOf(wordsB)) {
		runA := wordsA[m.a:m.endA()]
		runB := wordsB[m.b:m.endB()]
		if c.isChance(runA, runB) {
			continue
		}
		for i := range m.length {
			c.partner[runA[i]] = runB[i]
			c.partner[runB[i]] = runA[i]
		}
	}
}

func (c *comparison) isChance(a, b []*word) bool {
	last := len(a) - 1
	bothStart := a[0].startsBlock() && b[0].startsBlock()
	bothEnd := a[last].endsBlock() && b[last].endsBlock()
	if len(a) == 1 && a[0].isStop() { // Nearly any two sentences end alike.
		return !c.joins(a[0].in, b[0].in)
	}
	fillsHalf := 2*len(a) >= min(len(a[0].in.words()), len(b[0].in.words()))
	return len(a) < shortestMatch && !bothStart && !bothEnd && !fillsHalf
}

// joins reports whether two blocks have a word in common so far.
func (c *comparison) joins(a, b *block) bool {
	return slices.ContainsFunc(a.words(), func(w *word) bool { return c.partner[w] != nil && c.partner[w].in == b })
}

func (w *word) startsBlock() bool { return w == w.in.parsed[0] }
func (w *word) endsBlock() bool   { return w == w.in.parsed[len(w.in.parsed)-1] }

func wordsOf(blocks []*block) []*word {
	var words []*word
	for _, b := range blocks {
		words = append(words, b.words()...)
	}
	return words
}

// A spelling is equal for two words that look the same.
type spelling struct {
	text  string
	style style
}

func spellingsOf(words []*word) []spelling {
	spellings := make([]spelling, len(words))
	for i, w := range words {
		spellings[i] = spelling{text: w.text, style: w.style}
	}
	return spellings
}

// A match is a run of items that starts at a in one list, and at b in the other.
type match struct{ a, b, length int }

func (m match) endA() int { return m.a + m.length }
func (m match) endB() int { return m.b + m.length }

// matches lists in order the runs that two lists have in common.
func matches[T comparable](a, b []T) []match {
	runesA, runesB := asRunes(a, b)
	start, end := commonEnds(runesA, runesB)
	if (len(a)-start-end)*(len(b)-start-end) > mostComparisons {
		ends := []match{{length: start}, {a: len(a) - end, b: len(b) - end, length: end}}
		return slices.DeleteFunc(ends, func(m match) bool { return m.length == 0 })
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // A time limit would make the page depend on the load.
	var found []match
	var atA, atB int
	for _, diff := range differ.DiffMainRunes(runesA, runesB, false) {
		length := utf8.RuneCountInString(diff.Text)
		if diff.Type == diffmatchpatch.DiffEqual && length > 0 {
			found = append(found, match{a: atA, b: atB, length: length})
		}
		if diff.Type != diffmatchpatch.DiffInsert {
			atA += length
		}
		if diff.Type != diffmatchpatch.DiffDelete {
			atB += length
		}
	}
	return found
}

// asRunes gives each distinct item a character, since the library compares only those.
func asRunes[T comparable](a, b []T) (runesA, runesB []rune) {
	const first = 0xE000 // A million valid characters follow it without a gap.
	runeOf := map[T]rune{}
	var runes []rune
	for _, item := range slices.Concat(a, b) {
		if runeOf[item] == 0 {
			runeOf[item] = first + rune(len(runeOf))
		}
		runes = append(runes, runeOf[item])
	}
	return slices.Clip(runes[:len(a)]), runes[len(a):]
}

// commonEnds counts the items that two lists start with, and those that they end with after that.
func commonEnds(a, b []rune) (start, end int) {
	shorter := min(len(a), len(b))
	for start < shorter && a[start] == b[start] {
		start++
	}
	for start+end < shorter && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start, end
}
