package noteview

import "slices"

// Versions are what a model's text is shown against.
type Versions struct {
	// Before is nil for a new file, and After for one that was removed.
	Before, After *Text
	// Other is the file as the other model left it. Where it is nil, nothing is marked as this model's alone.
	Other *Text
}

// A mark is the element that says how a word differs.
type mark string

const (
	unmarked    mark = ""
	addedMark   mark = "ins"
	removedMark mark = "del"
	// ownMark is for what the model wrote and the other did not.
	ownMark mark = "mark"
)

// A line is a block as it is shown.
type line struct {
	*block
	state state
	// marked has the words of a line that differs, with any that were removed from it.
	marked []markedWord
	// stored is the same block in the text that a fold would show.
	stored *block
}

type state int

const (
	unchanged state = iota
	differs
	// reshaped is a line that has the same words in another form, as when a heading changes its level.
	reshaped
	// laidOutApart is a line whose words the other model wrote too, but in another form.
	laidOutApart
	removed
)

type markedWord struct {
	*word
	mark mark
}

// foldsInto is the text that holds every line that may be folded away.
func (v Versions) foldsInto() *Text {
	if v.Before != nil {
		return v.Before
	}
	return v.After
}

func (v Versions) lines() []line {
	if v.Before == nil {
		return linesOfNew(v.After, v.Other)
	}
	after := v.After
	if after == nil {
		after = &Text{}
	}
	e := edit{sinceBefore: compare(v.Before, after)}
	if v.Other != nil {
		e.withOther = compare(v.Other, after)
	}
	e.placeRemovals(v.Before)
	var lines []line
	for _, b := range after.blocks {
		lines = append(lines, e.removedLines[b.index]...)
		lines = append(lines, e.lineOf(b))
	}
	return append(lines, e.removedLines[len(after.blocks)]...)
}

// linesOfNew marks nothing as added, since all of it is.
func linesOfNew(text, other *Text) []line {
	var withOther *comparison
	if other != nil {
		withOther = compare(other, text)
	}
	lines := make([]line, len(text.blocks))
	for i, b := range text.blocks {
		lines[i] = lineOfNew(b, withOther)
	}
	return lines
}

func lineOfNew(b *block, withOther *comparison) line {
	l := line{block: b, stored: b}
	if withOther == nil || withOther.twin[b] != nil {
		return l
	}
	for _, w := range b.words() {
		marked := markedWord{word: w}
		if !withOther.shares(w) {
			marked.mark = ownMark
		}
		l.marked = append(l.marked, marked)
	}
	l.state = differs
	if !l.has(ownMark) && withOther.laysOutApart(b) {
		l.state = laidOutApart
	}
	return l
}

func (l line) has(m mark) bool {
	return slices.ContainsFunc(l.marked, func(w markedWord) bool { return w.mark == m })
}

// An edit is a change to a text that was there before.
type edit struct {
	sinceBefore *comparison
	// withOther is nil if there is no other version.
	withOther *comparison
	// removedLines are listed by the index of the block that they come before.
	removedLines map[int][]line
	// Words that were removed from a block that still stands are listed by the word that they come before, or after.
	removedBefore, removedAfter map[*word][]markedWord
}

func (e *edit) placeRemovals(before *Text) {
	e.removedLines = map[int][]line{}
	e.removedBefore = map[*word][]markedWord{}
	e.removedAfter = map[*word][]markedWord{}
	next := 0
	for _, old := range before.blocks {
		now := e.sinceBefore.twin[old]
		if now == nil {
			now = e.placeRemovedWords(old)
		}
		if now == nil {
			e.removedLines[next] = append(e.removedLines[next], line{block: old, state: removed, stored: old})
		} else {
			next = now.index + 1
		}
	}
}

// placeRemovedWords gives the block in which the last word of an old one stands, or nil if none does.
func (e *edit) placeRemovedWords(old *block) *block {
	var gone []markedWord
	var last *word
	for _, w := range old.words() {
		partner := e.sinceBefore.partner[w]
		switch {
		case partner == nil:
			gone = append(gone, markedWord{word: w, mark: removedMark})
			continue
		case last == nil:
			e.removedBefore[e.startOfAddition(partner)] = gone
		default:
			e.removedAfter[last] = gone
		}
		gone = nil
		last = partner
	}
	if last == nil {
		return nil
	}
	e.removedAfter[last] = gone
	return last.in
}

// startOfAddition goes back over the words that were added just before one, so that old words are shown before new.
func (e *edit) startOfAddition(w *word) *word {
	var start *word
	for _, earlier := range w.in.words() {
		if start == nil {
			start = earlier
		}
		if earlier == w {
			break
		}
		if e.sinceBefore.shares(earlier) {
			start = nil
		}
	}
	return start
}

func (e *edit) lineOf(b *block) line {
	if twin := e.sinceBefore.twin[b]; twin != nil {
		return line{block: b, stored: twin}
	}
	l := line{block: b, state: differs}
	for _, w := range b.words() {
		l.marked = append(l.marked, e.removedBefore[w]...)
		l.marked = append(l.marked, markedWord{word: w, mark: e.markOf(w)})
		l.marked = append(l.marked, e.removedAfter[w]...)
	}
	hasSameWords := len(l.marked) > 0 && !l.has(addedMark) && !l.has(removedMark) && !l.has(ownMark)
	switch {
	case hasSameWords || e.sinceBefore.laysOutApart(b):
		l.state = reshaped
	case e.withOther != nil && !l.has(ownMark) && e.withOther.laysOutApart(b):
		l.state = laidOutApart
	}
	return l
}

func (e *edit) markOf(w *word) mark {
	switch {
	case e.sinceBefore.shares(w):
		return unmarked
	case e.withOther != nil && !e.withOther.shares(w):
		return ownMark
	default:
		return addedMark
	}
}
