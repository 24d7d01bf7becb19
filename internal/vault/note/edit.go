package note

import (
	"strings"

	"github.com/vaultgate/migrate/schemas"
)

// This file gives a note's text after the edits that Obsidian and tools for notes offer.

// Position is where new text goes, in a note or a section.
type Position int

// The positions.
const (
	AtEnd Position = iota
	AtStart
	Instead
)

// WithText puts lines into the note's body, which starts below its front matter.
func (n *Note) WithText(lines string, at Position) string {
	return joined(n.Front, placed(n.Body, lines, at))
}

// WithTextUnder puts lines into the first section with that heading, if there is one.
func (n *Note) WithTextUnder(heading, lines string, at Position) (text string, found bool) {
	sections := n.SectionsAt(schemas.Place{Heading: heading})
	if len(sections) == 0 {
		return "", false
	}
	start, end := sections[0].TextStart, sections[0].End
	return joined(n.Front, wholeLines(n.Body[:start])+placed(n.Body[start:end], lines, at)+n.Body[end:]), true
}

// WithProperty sets a property, where it stands or else last. The value is one line of YAML.
func (n *Note) WithProperty(name, value string) string {
	line := name + ": " + value + "\n"
	for _, property := range n.Properties {
		if property.isAt(schemas.Place{Property: name}) {
			return joined(n.Front[:property.start]+line+n.Front[property.start+len(property.Text):], n.Body)
		}
	}
	return joined(n.Front+line, n.Body)
}

func placed(old, lines string, at Position) string {
	switch at {
	case AtEnd:
		return wholeLines(old) + wholeLines(lines)
	case AtStart:
		return wholeLines(lines) + old
	}
	return wholeLines(lines)
}

func wholeLines(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

func joined(front, body string) string {
	if front == "" {
		return body
	}
	return "---\n" + front + "---\n" + body
}
