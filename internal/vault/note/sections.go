package note

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/schemas"
)

// Section is a heading and all under it, down to the next heading of the same or a higher level.
type Section struct {
	Heading string
	Level   int
	// Start, TextStart and End are offsets in the body: of the heading's line, of what follows it, and of the end.
	Start, TextStart, End int
}

func (s Section) isAt(place schemas.Place) bool {
	return place.Heading != "" && FoldHeading(s.Heading) == FoldHeading(place.Heading)
}

// SectionsAt lists the sections that have the heading of any of the places. One inside another is left out.
func (n *Note) SectionsAt(places ...schemas.Place) []Section {
	var found []Section
	end := 0
	for _, section := range n.Sections {
		if section.Start >= end && slices.ContainsFunc(places, section.isAt) {
			found = append(found, section)
			end = section.End
		}
	}
	return found
}

// FoldHeading gives the form in which two spellings of a heading are equal. Case, spacing and emphasis do not count.
func FoldHeading(heading string) string {
	words := strings.Fields(strings.ToLower(prose.Normalise(heading)))
	if len(words) > 1 && strings.Trim(words[0], "#") == "" { // A place may give it as "## Journal".
		words = words[1:]
	}
	return strings.Trim(strings.Join(words, " "), "*_")
}

// findSections passes over a heading in a quote or a list, which ends no section.
func findSections(body []byte) []Section {
	var sections []Section
	var open []int
	root := BlockParser().Parse(text.NewReader(body))
	for block := root.FirstChild(); block != nil; block = block.NextSibling() {
		heading, isHeading := block.(*ast.Heading)
		if !isHeading || heading.Lines().Len() == 0 {
			continue
		}
		section := newSection(body, heading)
		for len(open) > 0 && sections[open[len(open)-1]].Level >= section.Level {
			sections[open[len(open)-1]].End = section.Start
			open = open[:len(open)-1]
		}
		open = append(open, len(sections))
		sections = append(sections, section)
	}
	return sections
}

func newSection(body []byte, heading *ast.Heading) Section {
	lines := heading.Lines()
	first := lines.At(0)
	last := lines.At(lines.Len() - 1)
	section := Section{
		Heading:   strings.TrimSpace(string(body[first.Start:last.Stop])),
		Level:     heading.Level,
		Start:     bytes.LastIndexByte(body[:first.Start], '\n') + 1,
		TextStart: nextLine(body, last.Start),
		End:       len(body),
	}
	isUnderlined := !bytes.Contains(body[section.Start:first.Start], []byte("#"))
	if isUnderlined {
		section.TextStart = nextLine(body, section.TextStart)
	}
	return section
}

// nextLine gives the offset of the line after the one that holds an offset.
func nextLine(body []byte, offset int) int {
	length := bytes.IndexByte(body[offset:], '\n')
	if length < 0 {
		return len(body)
	}
	return offset + length + 1
}
