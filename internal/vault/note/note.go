// Package note finds the parts of a Markdown note: its properties and its sections.
// It reads no files, and leaves links to package wikilink.
package note

import (
	"bytes"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/schemas"
)

// Note is a note taken apart. Its line ends are plain, and its accents composed.
type Note struct {
	// Front is the front matter without its fences, and Body is all that follows.
	Front, Body string
	Properties  []Property
	Sections    []Section
}

// Parse never fails: any text is a note.
func Parse(text string) *Note {
	front, body := Split([]byte(prose.Normalise(text)))
	n := &Note{Front: string(front), Body: string(body)}
	n.Properties = findProperties(n.Front)
	n.Sections = findSections(body)
	return n
}

// IsNote reports whether a file is Markdown, by its name.
func IsNote(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, ".md") || strings.HasSuffix(name, ".markdown")
}

// Split returns a note's front matter, without its fences, and its body. A byte order mark is dropped.
func Split(note []byte) (front, body []byte) {
	note = bytes.TrimPrefix(note, []byte("\ufeff"))
	isFence := func(line []byte) bool { return string(bytes.TrimRight(line, " \t\r\n")) == "---" }
	first, rest, _ := bytes.Cut(note, []byte("\n"))
	if !isFence(first) {
		return nil, note
	}
	end := 0
	for line := range bytes.Lines(rest) {
		if isFence(line) {
			return rest[:end], rest[end+len(line):]
		}
		end += len(line)
	}
	return nil, note
}

// Part gives the text under a place's heading, or the value of its property, and whether the note has that part.
// A heading that stands twice gives the text of both. The place's pattern is not looked at.
func (n *Note) Part(place schemas.Place) (text string, found bool) {
	var texts []string
	for _, property := range n.Properties {
		if property.isAt(place) {
			texts = append(texts, strings.Join(property.Values(), "\n"))
		}
	}
	for _, section := range n.SectionsAt(place) {
		texts = append(texts, n.Body[section.TextStart:section.End])
	}
	return strings.Join(texts, "\n"), len(texts) > 0
}

// Without gives the note's text with those parts taken out.
func (n *Note) Without(places ...schemas.Place) string {
	front := n.Front
	for _, property := range slices.Backward(n.Properties) {
		if slices.ContainsFunc(places, property.isAt) {
			front = front[:property.start] + front[property.start+len(property.Text):]
		}
	}
	var text strings.Builder
	if strings.TrimSpace(front) != "" {
		text.WriteString("---\n" + front + "---\n")
	}
	kept := 0
	for _, section := range n.SectionsAt(places...) {
		text.WriteString(n.Body[kept:section.Start])
		kept = section.End
	}
	text.WriteString(n.Body[kept:])
	return text.String()
}

// IsTemplate reports whether a file is a note that others start from, by its name or its folder's.
func IsTemplate(name string) bool {
	return IsNote(name) && strings.Contains(strings.ToLower(name), "template")
}
