package report

import (
	"cmp"
	"path"
	"slices"

	"github.com/vaultgate/migrate/internal/text/prose"
)

// A fileRow is what each of two trials did to one file. It has nil for a trial that did nothing to it.
type fileRow [2]*fileChange

// first gives one of the row's changes.
func (r fileRow) first() *fileChange { return cmp.Or(r[0], r[1]) }

func (r fileRow) hasBoth() bool { return r[0] != nil && r[1] != nil }

func (r fileRow) has(is func(*fileChange) bool) bool {
	return slices.ContainsFunc(r[:], func(change *fileChange) bool { return change != nil && is(change) })
}

func (r fileRow) isNamedApart() bool { return r.hasBoth() && r[0].name() != r[1].name() }

func (r fileRow) isIdentical() bool {
	return r.hasBoth() && r[0].before.equals(r[1].before) && r[0].after.equals(r[1].after)
}

// isShownOnce is false for an identical file whose text only one trial lost, since the other kept it elsewhere.
func (r fileRow) isShownOnce() bool { return r.isIdentical() && r[0].lostText() == r[1].lostText() }

// rank puts first what a reader most needs to see.
func (r fileRow) rank() int {
	mostNeededFirst := []bool{
		r.has((*fileChange).hasLoss),
		r.has(func(change *fileChange) bool { return change.isBlamed }),
		!r.isIdentical(),
		true,
	}
	return slices.Index(mostNeededFirst, true)
}

// growth is the most by which either trial changed the file's size. It tells a task's main note from a line in a log.
func (r fileRow) growth() int64 {
	var most int64
	for _, change := range r {
		if change != nil {
			difference := change.after.content.size - change.before.content.size
			most = max(most, difference, -difference)
		}
	}
	return most
}

// fileRows sets two trials' changes side by side. Either work may be nil.
func fileRows(works [2]*work) []fileRow {
	var rows []fileRow
	rowOf := map[string]int{}
	for side, w := range works {
		if w == nil {
			continue
		}
		for _, file := range w.files {
			if _, found := rowOf[file.name()]; !found {
				rowOf[file.name()] = len(rows)
				rows = append(rows, fileRow{})
			}
			rows[rowOf[file.name()]][side] = file
		}
	}
	rows = joinNamedApart(rows)
	slices.SortFunc(rows, func(a, b fileRow) int {
		return cmp.Or(
			cmp.Compare(a.rank(), b.rank()),
			cmp.Compare(b.growth(), a.growth()),
			cmp.Compare(a.first().name(), b.first().name()),
		)
	})
	return rows
}

// Two new notes in different folders are taken for one if they share this much of their words.
const leastLikeness = 0.3

// A loneNote is a new note whose name only one trial used.
type loneNote struct {
	row   int
	path  string
	words map[string]bool
}

// joinNamedApart makes one row of two new notes that the models named differently, taking the likeliest pairs first.
func joinNamedApart(rows []fileRow) []fileRow {
	type pairing struct {
		left, right int
		likeness    float64
	}
	var pairings []pairing
	rights := loneNotes(rows, 1)
	for _, left := range loneNotes(rows, 0) {
		for _, right := range rights {
			alike := likeness(left.words, right.words)
			if alike >= leastLikeness || path.Dir(left.path) == path.Dir(right.path) {
				pairings = append(pairings, pairing{left: left.row, right: right.row, likeness: alike})
			}
		}
	}
	slices.SortStableFunc(pairings, func(a, b pairing) int { return cmp.Compare(b.likeness, a.likeness) })
	for _, p := range pairings {
		if rows[p.left][1] == nil {
			rows[p.left][1] = rows[p.right][1]
			rows[p.right][1] = nil
		}
	}
	return slices.DeleteFunc(rows, func(row fileRow) bool { return row.first() == nil })
}

func loneNotes(rows []fileRow, side int) []loneNote {
	var notes []loneNote
	for i, row := range rows {
		file := row[side]
		if file == nil || row.hasBoth() || !file.isNew() || len(notes) == filesShown {
			continue
		}
		text, isText := file.after.text()
		if !isText {
			continue
		}
		lone := loneNote{row: i, path: file.name(), words: map[string]bool{}}
		for _, word := range prose.Tokens(text) {
			lone.words[word] = true
		}
		notes = append(notes, lone)
	}
	return notes
}

// likeness is the share of all their words that both notes have.
func likeness(a, b map[string]bool) float64 {
	shared := 0
	for word := range a {
		if b[word] {
			shared++
		}
	}
	return float64(shared) / float64(max(1, len(a)+len(b)-shared))
}
