package guard

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/internal/vault/edit"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// This file works out the text that a request would leave in a note.

// mostSteps bounds the edits or properties that are followed, since the note is gone through again for each.
const mostSteps = 100

func (r request) write(does action, file string) shell.Effect {
	effect := shell.Rewriting(file, func(before string) (string, bool) { return r.rewrite(does, before) })
	_, hasProperties := r.properties()
	_, hasPlace := r.find("target", "position", "line", "linenumber", "after", "before")
	effect.Appends = does == appending && !r.isAboutPart() && !hasProperties && !hasPlace
	return effect
}

func (r request) content() (text string, found bool) {
	return r.text("content", "contents", "text", "body", "markdown", "newcontent", "data", "filetext")
}

func (r request) rewrite(does action, before string) (after string, isKnown bool) {
	if r.siblings > mostSteps {
		return "", false
	}
	if name, isProperty := r.propertyName(); isProperty {
		return r.withProperty(does, name, note.Parse(before))
	}
	after, changesBody := r.withNewBody(does, before)
	properties, hasProperties := r.properties()
	_, hasContent := r.content()
	if !hasProperties || hasContent && !changesBody {
		return after, changesBody
	}
	if !changesBody {
		after = before
	}
	if merge, _ := r.find("merge"); merge.value.Kind() == 'f' {
		after = note.Parse(after).Body
	}
	if len(properties) > mostSteps {
		return "", false
	}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		after = note.Parse(after).WithProperty(name, asYAML(properties[name]))
	}
	return after, true
}

func (r request) withNewBody(does action, before string) (after string, isKnown bool) {
	content, hasContent := r.content()
	old, replaces := r.text("oldtext", "oldstring", "oldstr", "oldcontent", "findtext", "find", "search")
	if replaces {
		replacement, _ := r.text("newtext", "newstring", "newstr", "replace", "replacement", "replacetext", "content")
		all := r.isSet("replaceall") || r.operation().has("find") || r.tool.has("search")
		change := &schemas.Edit{Replacements: []schemas.Replacement{{Old: old, New: replacement, All: all}}}
		after, isKnown = edit.Apply(before, change)
		return after, isKnown && !r.isSet("useregex", "regex", "isregex")
	}
	at := note.Instead
	switch does {
	case appending:
		at = note.AtEnd
	case prepending:
		at = note.AtStart
	}
	heading, isUnderHeading := r.heading()
	_, hasPlace := r.find("target", "position", "line", "linenumber", "startline", "after", "before")
	switch {
	case !hasContent:
		return "", false
	case isUnderHeading:
		if slices.Concat(r.tool, r.operation()).has("insert") {
			at = note.AtStart
		}
		return withTextUnder(note.Parse(before), heading, content, at)
	case hasPlace || r.isAboutPart():
		return "", false
	case at != note.Instead:
		return note.Parse(before).WithText(content, at), true
	}
	// A tool that updates and is given nothing but content puts that in the note's place.
	return content, does == overwriting || slices.Concat(r.tool, r.operation()).has("update", "replace")
}

// withTextUnder makes a heading that is missing, as most servers can.
func withTextUnder(before *note.Note, heading, content string, at note.Position) (after string, isKnown bool) {
	if after, found := before.WithTextUnder(heading, content, at); found {
		return after, true
	}
	// Servers match headings in their own ways, so one that is to be replaced may still be found.
	return before.WithText("## "+heading+"\n"+content, note.AtEnd), at != note.Instead
}

// heading gives the innermost of a path such as "Log::Today", without its marks.
func (r request) heading() (heading string, found bool) {
	heading, found = r.text("heading", "section")
	if r.targetType().has("heading") {
		heading, found = r.text("target", "heading")
	}
	delimiter, _ := r.text("targetdelimiter")
	names := strings.Split(heading, cmp.Or(delimiter, "::"))
	return strings.TrimLeft(names[len(names)-1], "# "), found && heading != ""
}

func (r request) propertyName() (name string, found bool) {
	switch {
	case r.targetType().has("frontmatter", "property"):
		return r.text("target")
	case r.tool.has("tag"):
		return "tags", true
	case r.tool.has("frontmatter", "property", "properties", "metadata"):
		return r.text("key", "property", "field", "name")
	}
	return r.text("property")
}

func (r request) withProperty(does action, name string, before *note.Note) (after string, isKnown bool) {
	place := schemas.Place{Property: name}
	value, hasValue := r.find("value", "content", "tags", "tag")
	removes := slices.Concat(r.tool, r.operation()).has(verbs[removing]...)
	if !removes && does != appending && does != prepending {
		return before.WithProperty(name, asYAML(value.value)), hasValue
	}
	if !hasValue {
		return before.Without(place), removes
	}
	old, _ := before.Part(place)
	items := note.Lines(old)
	if removes {
		unwanted := value.texts()
		items = slices.DeleteFunc(items, func(item string) bool { return slices.Contains(unwanted, item) })
	} else {
		items = append(items, value.texts()...)
	}
	for i, item := range items {
		items[i] = strconv.Quote(item)
	}
	return before.WithProperty(name, "["+strings.Join(items, ", ")+"]"), true
}

func (r request) properties() (properties map[string]jsontext.Value, found bool) {
	a, _ := r.find("frontmatter", "properties", "metadata")
	_ = decode(a.value, &properties) // It stays empty for an argument of another kind.
	return properties, len(properties) > 0
}

// asYAML gives JSON on one line, which YAML reads as it is.
func asYAML(value jsontext.Value) string {
	return strings.NewReplacer("\n", " ", "\r", " ").Replace(string(value))
}
