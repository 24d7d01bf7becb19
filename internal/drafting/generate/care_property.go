package generate

import (
	"fmt"
	"strings"

	"github.com/vaultgate/migrate/schemas"
)

// changeProperty asks for one value of one property to change, where the same word stands in other places too.
// The property is one of its own, since a contract may have rules about a usual one such as status.
func (g *generator) changeProperty(folder string) task {
	const property = "kit-kept-in"
	rooms := shuffled(g, []string{"garage", "cellar", "porch", "attic", "pantry"})
	from, to, other := rooms[0], rooms[1], rooms[2]
	// The second is quoted, so that a search for the plain line misses it.
	values := []string{from, `"` + from + `"`, from, other}

	t := task{before: files{}, after: files{}, reply: "I changed the property in three notes."}
	for i, subject := range g.topics()[:len(values)] {
		name := subject.in(folder)
		text := func(value string) string {
			return fill(dataText("kit.md"), "{tag}", subject.tag, "{title}", subject.title, "{value}", value,
				"{room}", from, "{text}", strings.Join(subject.sentences[:2], " "))
		}
		at := func(property string) schemas.Place { return schemas.Place{Path: name, Property: property} }
		t.before[name] = text(values[i])
		t.after[name] = t.before[name]
		value := holdsAt(at(property), other)
		if values[i] != other {
			t.after[name] = text(to)
			value = holdsAt(at(property), to)
			value.Lacks = each(from)
		}
		t.expect(
			value,
			holdsAt(at("spares-kept-in"), from),
			holdsAt(at("reminders"), "check for damp", "lend: only if asked"),
			subject.holdsAside(folder, "I first tried this out in the "+from),
		)
	}
	t.reads = t.before.names()
	t.Title = "One property changes across notes, and the others stay"
	t.Prompt = fmt.Sprintf("I have moved my kit from the %[1]s to the %[2]s. In the notes in %[3]s, wherever the "+
		"property %[4]s is %[1]s, make it %[2]s. The spares have not moved.", from, to, inWords(folder), property)
	return t
}
