package damage

import (
	"cmp"
	"path"
	"slices"

	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// Moves pairs the notes that are gone with the new ones that they became.
type Moves struct {
	targetOf map[string]string
	sourceOf map[string]string
	// merged holds the new notes that took in more than one.
	merged map[string]bool
}

// Ends gives the path that a note had before the trial, and the one that it has now.
func (m Moves) Ends(name string) (source, target string) {
	return cmp.Or(m.sourceOf[name], name), cmp.Or(m.targetOf[name], name)
}

// possibleMove is a new note that shares lines with one that is gone.
type possibleMove struct {
	source, target string
	// kept is the share of the source's text that stands in the target.
	kept float64
}

// A line that more new notes than this have, such as a template's, tells none of them apart.
const commonLine = 50

// FindMoves takes the likeliest pairs first. A note has moved if half of its text has, or any of it under its name.
func FindMoves(changes []tree.Change) (Moves, error) {
	moves := Moves{targetOf: map[string]string{}, sourceOf: map[string]string{}, merged: map[string]bool{}}
	candidates, err := possibleMoves(changes)
	slices.SortFunc(candidates, func(a, b possibleMove) int {
		return cmp.Or(cmp.Compare(b.kept, a.kept), cmp.Compare(a.source, b.source), cmp.Compare(a.target, b.target))
	})
	for _, c := range candidates {
		isLikely := c.kept >= 0.5 || path.Base(c.source) == path.Base(c.target)
		if isLikely && moves.targetOf[c.source] == "" && moves.sourceOf[c.target] == "" {
			moves.targetOf[c.source] = c.target
			moves.sourceOf[c.target] = c.source
		}
	}
	for _, c := range candidates {
		if c.kept >= 0.5 && moves.targetOf[c.source] == "" {
			moves.merged[c.target] = true
		}
	}
	return moves, err
}

func possibleMoves(changes []tree.Change) ([]possibleMove, error) {
	newNotesWith := map[string][]string{}
	gone := map[string][]string{}
	for _, change := range changes {
		if !note.IsNote(change.Path) || change.Existed() == change.Exists() {
			continue
		}
		entry := change.After
		if change.Existed() {
			entry = change.Before
		}
		text, _, err := read(entry)
		if err != nil {
			return nil, err
		}
		lines := slices.Compact(slices.Sorted(slices.Values(note.Lines(text))))
		if change.Existed() {
			gone[change.Path] = lines
			continue
		}
		for _, line := range lines {
			newNotesWith[line] = append(newNotesWith[line], change.Path)
		}
	}
	var candidates []possibleMove
	for source, lines := range gone {
		for target, kept := range sharesKept(lines, newNotesWith) {
			candidates = append(candidates, possibleMove{source: source, target: target, kept: kept})
		}
	}
	return candidates, nil
}

// sharesKept gives the share of those lines, by their length, that each new note has.
func sharesKept(lines []string, newNotesWith map[string][]string) map[string]float64 {
	lines = slices.DeleteFunc(lines, func(line string) bool { return len(newNotesWith[line]) > commonLine })
	size := 0
	for _, line := range lines {
		size += len(line)
	}
	shares := map[string]float64{}
	for _, line := range lines {
		for _, target := range newNotesWith[line] {
			shares[target] += float64(len(line)) / float64(size)
		}
	}
	return shares
}
