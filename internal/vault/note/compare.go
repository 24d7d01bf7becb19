package note

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/schemas"
)

// Limit is how far a text may change. None of them minds blank lines, or spaces at the ends of lines.
type Limit int

// The limits, strictest first.
const (
	NoChange Limit = iota
	// AppendOnly allows lines after the last one that is not blank.
	AppendOnly
	// InsertOnly allows new lines anywhere.
	InsertOnly
)

// Allows reports whether a change keeps to the limit.
func (l Limit) Allows(before, after string) bool {
	was, now := Lines(before), Lines(after)
	switch l {
	case AppendOnly:
		return len(now) >= len(was) && slices.Equal(was, now[:len(was)])
	case InsertOnly:
		return isSubsequence(was, now)
	}
	return slices.Equal(was, now)
}

// AllowsIn is Allows for one part of a note. A heading or a property may be added if it is empty, as from a template,
// but none may go.
func (l Limit) AllowsIn(place schemas.Place, before, after *Note) bool {
	was, existed := before.Part(place)
	now, exists := after.Part(place)
	if existed && !exists {
		return false
	}
	if l == AppendOnly && place.Property != "" {
		return InsertOnly.Allows(was, now) // The items of a list have no order, so none is at its end.
	}
	return l.Allows(was, now)
}

func isSubsequence(few, many []string) bool {
	for _, line := range many {
		if len(few) > 0 && line == few[0] {
			few = few[1:]
		}
	}
	return len(few) == 0
}

// Lines lists the lines that are not blank, without the spaces at their ends.
func Lines(text string) []string {
	var lines []string
	for line := range strings.Lines(prose.Normalise(text)) {
		if line = strings.TrimRight(line, " \t\n"); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// RestUnchanged reports whether two notes differ only within those parts.
func RestUnchanged(before, after *Note, places ...schemas.Place) bool {
	was, now := Parse(before.Without(places...)), Parse(after.Without(places...))
	return NoChange.Allows(was.Body, now.Body) && slices.Equal(was.propertyList(), now.propertyList())
}

// propertyList gives the front matter in a form where quoting and order make no difference.
func (n *Note) propertyList() []string {
	var list []string
	for _, property := range n.Properties {
		list = append(list, property.Name+"\x00"+strings.Join(property.Values(), "\x00"))
	}
	slices.Sort(list)
	return list
}
