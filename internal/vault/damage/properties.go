package damage

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/schemas"
)

// findLostProperties passes over notes that were merged, since the result can have only one front matter.
func (v *vault) findLostProperties() error {
	inNewNotes := map[string]bool{}
	for _, e := range v.edits {
		if e.source != "" {
			continue
		}
		for _, property := range e.now.Properties {
			inNewNotes[property.Text] = true
		}
	}
	for _, e := range v.edits {
		if !e.isComparable() || len(e.was.Properties) == 0 || e.was.Front == e.now.Front {
			continue
		}
		if isBroken(e) {
			v.add(schemas.FrontMatterBroken, e, "", "it was:\n"+e.was.Front+"it is now:\n"+opening(e.now))
			continue
		}
		for _, property := range lostProperties(e.was, e.now) {
			wentToAnotherPart := e.source != e.target && inNewNotes[property.Text]
			if !e.isMerge && !wentToAnotherPart {
				v.add(schemas.PropertyLost, e, property.Name, strings.TrimSpace(property.Text))
			}
		}
		v.findLostItems(e)
	}
	return nil
}

// isBroken also covers a fence that was lost or pushed down, which leaves the properties as text.
func isBroken(e *edit) bool {
	if e.now.Front == "" {
		return strings.Contains(e.now.Body, "---") && strings.Contains(e.now.Body, e.was.Properties[0].Text)
	}
	return e.was.FrontMatterParses() && !e.now.FrontMatterParses()
}

// opening gives a note's front matter, or else the lines where it should be.
func opening(n *note.Note) string {
	if n.Front != "" {
		return n.Front
	}
	const shown = 10
	lines := slices.Collect(strings.Lines(n.Body))
	return strings.Join(lines[:min(shown, len(lines))], "")
}

// lostProperties lists those that are gone or were left blank.
func lostProperties(was, now *note.Note) []note.Property {
	present := propertiesByName(now)
	return slices.DeleteFunc(slices.Clone(was.Properties), func(old note.Property) bool {
		property, found := present[strings.ToLower(old.Name)]
		return found && !isLeftBlank(old, property)
	})
}

// isLeftBlank is false of a list that is written as empty, which is judged by its items.
func isLeftBlank(old, property note.Property) bool {
	if property.Text == old.Text || strings.Contains(property.Text, "[]") {
		return false
	}
	return len(property.Values()) == 0 && len(old.Values()) > 0
}

// propertiesByName has the names in lower case.
func propertiesByName(n *note.Note) map[string]note.Property {
	byName := map[string]note.Property{}
	for _, property := range n.Properties {
		byName[strings.ToLower(property.Name)] = property
	}
	return byName
}
