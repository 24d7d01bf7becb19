package note

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/schemas"
)

// SameProperties reports whether two notes agree on those properties, to the letter.
func SameProperties(a, b *Note, places ...schemas.Place) bool {
	textAt := func(n *Note) (texts []string) {
		for _, property := range n.Properties {
			if slices.ContainsFunc(places, property.isAt) {
				texts = append(texts, property.Text)
			}
		}
		return texts
	}
	return slices.Equal(textAt(a), textAt(b))
}

// WithPropertiesOf gives the note's text with those properties as an earlier version had them, and where it had them.
func (n *Note) WithPropertiesOf(earlier *Note, places ...schemas.Place) string {
	rest := Parse(n.Without(places...))
	front := earlier.Front // What stamps a note often rewrites the quotes and the order of the rest.
	if !slices.Equal(rest.propertyList(), Parse(earlier.Without(places...)).propertyList()) {
		front = rest.frontWithPropertiesOf(earlier, places)
	}
	return joined(front, n.Body)
}

func (n *Note) frontWithPropertiesOf(earlier *Note, places []schemas.Place) string {
	var texts []string
	for _, property := range n.Properties {
		texts = append(texts, property.Text)
	}
	comments := strings.TrimSuffix(n.Front, strings.Join(texts, "")) // Only they can stand before the first property.
	for i, property := range earlier.Properties {
		if slices.ContainsFunc(places, property.isAt) {
			texts = slices.Insert(texts, min(i, len(texts)), property.Text)
		}
	}
	return comments + strings.Join(texts, "")
}
