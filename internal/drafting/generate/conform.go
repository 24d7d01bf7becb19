package generate

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/schemas"
)

// padding makes up a number of words. It has no figure, which would need a source.
const padding = "This is kept short for now, and will be filled out when there is more to say."

// mostPadding, in words, keeps a fixture small whatever a policy asks for.
const mostPadding = 400

// conform gives a task's notes what the policy's content rules ask for, such as a property or a section.
// A note keeps what it was given when it is moved, so that the right answer loses nothing.
func (g *generator) conform(t task) task {
	for _, rule := range g.rules(t.Role).Content {
		if rule.In.Reply {
			t.reply = strings.TrimSpace(t.reply + " " + lackedBy(t.reply, rule))
			continue
		}
		covered := glob.New(rule.In.Place.Path)
		isCovered := false
		for _, name := range t.before.with(t.midway).with(t.after).names() {
			isCovered = isCovered || covered.Match(name)
		}
		if isCovered {
			t.before = conformed(t.before, rule)
			t.midway = conformed(t.midway, rule)
			t.after = conformed(t.after, rule)
		}
	}
	return t
}

func conformed(notes files, rule schemas.Content) files {
	if notes == nil {
		return nil
	}
	notes = notes.with(nil)
	for name, text := range notes {
		if note.IsNote(name) {
			notes[name] = conformedNote(text, rule)
		}
	}
	return notes
}

func conformedNote(text string, rule schemas.Content) string {
	place := rule.In.Place
	parsed := note.Parse(text)
	part, found := text, true
	if place.IsPart() {
		part, found = parsed.Part(place)
	}
	if found && lackedBy(part, rule) == "" {
		return text
	}
	// The words are the same for every note, so a note that is edited has them both before and after.
	words := lackedBy("", rule)
	switch {
	case words == "":
		return text
	case place.Property != "" && len(rule.Has) == 0 && rule.MinWords == 1:
		return withProperty(parsed.Without(place), place.Property, someValueFor(place.Property))
	case place.Property != "":
		return withProperty(parsed.Without(place), place.Property, words)
	case place.Heading != "" && !found:
		return fmt.Sprintf("%s\n## %s\n\n%s\n", text, place.Heading, words)
	}
	return text + "\n" + words + "\n"
}

// lackedBy gives the words that a text needs to pass a rule.
func lackedBy(text string, rule schemas.Content) string {
	var words []string
	wording := prose.NewWording(text)
	for _, entry := range rule.Has {
		count := 0
		for _, phrase := range entry {
			count += wording.Count(phrase)
		}
		if count == 0 && len(entry) > 0 {
			words = append(words, entry[0])
		}
	}
	_, body := note.Split([]byte(text))
	count := prose.CountWords(prose.BlankLinks(string(body)))
	for ; count < min(rule.MinWords, mostPadding); count += prose.CountWords(padding) {
		words = append(words, padding)
	}
	return strings.Join(words, " ")
}

// withProperty adds a property to a note's front matter, which it makes if need be.
func withProperty(text, name, value string) string {
	parsed := note.Parse(text)
	return fmt.Sprintf("---\n%s%s: %s\n---\n%s", parsed.Front, name, strconv.Quote(value), parsed.Body)
}

// someValueFor fills in a required property with the sort of thing that its name suggests.
func someValueFor(property string) string {
	switch {
	case glob.New("*{date,created,updated,modified}").Match(property):
		return "2024-03-11"
	case glob.New("*{description,summary}").Match(property):
		return "A household matter, kept here for reference."
	}
	return "household"
}
