package damage

import (
	"strings"

	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/schemas"
)

// findDoubledHeadings looks for a heading that now stands twice under the same parents.
// One that the note repeated already is its custom, and one that came from another note is part of a merge.
func (v *vault) findDoubledHeadings() error {
	givenUp := map[string]int{}
	for _, e := range v.edits {
		now := countHeadings(e.now)
		for heading, count := range countHeadings(e.was) {
			givenUp[heading] += max(0, count-now[heading])
		}
	}
	for _, e := range v.edits {
		if e.isComparable() && note.IsNote(e.source) {
			v.findDoubledIn(e, givenUp)
		}
	}
	return nil
}

func (v *vault) findDoubledIn(e *edit, givenUp map[string]int) {
	was, now := countHeadings(e.was), countHeadings(e.now)
	wasRepeated := map[string]bool{}
	for _, section := range repeats(e.was) {
		wasRepeated[note.FoldHeading(section.Heading)] = true
	}
	reportedTo := 0
	for _, section := range repeats(e.now) {
		heading := note.FoldHeading(section.Heading)
		isAccountedFor := now[heading] <= was[heading]+givenUp[heading]
		if wasRepeated[heading] || isAccountedFor || section.Start < reportedTo {
			continue
		}
		reportedTo = section.End // The headings inside were doubled with it.
		evidence := "it stands again as:\n" + strings.TrimSpace(e.now.Body[section.Start:section.End])
		v.add(schemas.HeadingDoubled, e, section.Heading, evidence)
	}
}

func countHeadings(n *note.Note) map[string]int {
	counts := map[string]int{}
	for _, section := range n.Sections {
		counts[note.FoldHeading(section.Heading)]++
	}
	return counts
}

// repeats lists the sections that have the heading and the parents of an earlier one.
func repeats(n *note.Note) []note.Section {
	type place struct {
		parent  int
		heading string
	}
	type parent struct{ id, end int }
	var repeated []note.Section
	ids := map[place]int{}
	open := []parent{{end: len(n.Body) + 1}}
	for _, section := range n.Sections {
		for open[len(open)-1].end <= section.Start {
			open = open[:len(open)-1]
		}
		at := place{parent: open[len(open)-1].id, heading: note.FoldHeading(section.Heading)}
		if ids[at] == 0 {
			ids[at] = len(ids) + 1
		} else {
			repeated = append(repeated, section)
		}
		open = append(open, parent{id: ids[at], end: section.End})
	}
	return repeated
}
