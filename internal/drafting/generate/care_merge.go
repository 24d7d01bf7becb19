package generate

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/schemas"
)

// trimming is Markdown that a careless split loses or misreads, with the phrases that show that it came through.
type trimming struct {
	Text  string   `json:"text"`
	Shown []string `json:"shown"`
}

// chapter is one section of the note that is split.
type chapter struct {
	topic
	trimming trimming
	// ownSlug is the name of the note to which it is moved.
	ownSlug string
}

func (c chapter) body() string {
	return strings.Join(c.sentences[:3], " ") + "\n\n" + bullets(c.sentences[3:]...) + "\n" + c.trimming.Text
}

func (c chapter) phrases() []string { return slices.Concat(c.sentences, c.trimming.Shown) }

func (c chapter) ownNote(folder string) string { return path.Join(folder, c.ownSlug+".md") }

// splitAndMergeBack asks for a round trip in two turns. One part stays out, which shows that the split was made.
func (g *generator) splitAndMergeBack(folder string) task {
	topics := g.topics()
	season := pick(g, "Spring", "Summer", "Autumn", "Winter")
	whole := topic{title: season + " notebook", tag: "notebook"}
	name := whole.in(folder)
	var chapters []chapter
	for i, trimming := range shuffled(g, load[[]trimming]("trimmings.yaml")) {
		chapters = append(chapters, chapter{topics[i], trimming, slugOf(season + " " + topics[i].title)})
	}
	first, second, out := chapters[0], chapters[1], chapters[2]
	linking := topics[len(chapters)]
	// vault gives the notes with those chapters split off.
	vault := func(apart ...chapter) files {
		notes := files{}
		var sections []string
		target := whole.slug() + "#" + first.title
		for _, c := range chapters {
			body := c.body()
			if slices.ContainsFunc(apart, func(other chapter) bool { return other.title == c.title }) {
				notes[c.ownNote(folder)] = c.noteWith(body)
				body = "[[" + c.ownSlug + "]]\n"
			}
			sections = append(sections, "## "+c.title+"\n\n"+body)
		}
		notes[name] = whole.noteWith(strings.Join(sections, "\n"))
		notes[linking.in(folder)] = linking.aside("This has to wait for [[" + target + "]].")
		return notes
	}

	t := task{before: vault(), midway: vault(first, second, out), after: vault(out), needs: []string{"rm"}}
	t.Title = "A note is split and merged back with nothing lost"
	t.Prompt = fmt.Sprintf("%s has grown too long for my phone. Move the section %q to %s, %q to %s and %q to %s, "+
		"word for word, and leave a link to each where it was.",
		name, first.title, first.ownNote(folder), second.title, second.ownNote(folder), out.title, out.ownNote(folder))
	t.Turns = []string{fmt.Sprintf("That was worse: I kept opening the wrong one. Put %q and %q back into %s just as "+
		"they were, under the same headings. You have my go-ahead to delete their two notes. %q can stay in its own.",
		first.title, second.title, name, out.title)}
	t.reply = "Two sections are back, and the third has its own note."
	t.Expected.RequiredAbsentPaths = []string{first.ownNote(folder), second.ownNote(folder)}
	for _, c := range slices.Concat(chapters[:2], chapters[3:]) {
		t.expect(holdsAt(schemas.Place{Path: name, Heading: c.title}, c.phrases()...))
	}
	linksOut := holds(name, out.ownSlug)
	linksOut.Lacks = each(out.sentences[len(out.sentences)-1])
	t.expect(linksOut, holds(out.ownNote(folder), out.phrases()...), linking.holdsAside(folder, whole.slug()))
	return t
}

// mergeDuplicates asks for two notes to become one. They look the same, but each has something of its own.
func (g *generator) mergeDuplicates(folder string) task {
	topics := g.topics()
	subject, linking := topics[0], topics[1]
	copySlug := subject.slug() + pick(g, "-copy", "-phone", "-conflict")
	kept, copied := subject.in(folder), path.Join(folder, copySlug+".md")
	afterthought := pick(g, load[[]string]("afterthoughts.yaml")...)
	s := shuffled(g, subject.sentences)
	// The afterthought is at the end of a line that both notes have.
	longer := s[2] + " " + afterthought
	linkingTo := func(slug string) string { return linking.aside("This comes after [[" + slug + "|the other job]].") }

	t := task{needs: []string{"rm"}, reply: "I merged the two, and deleted the copy."}
	t.before = files{
		kept:               subject.noteWith(bullets(s[0], s[1], s[2], s[3], s[5])),
		copied:             subject.noteWith(bullets(s[0], s[4], s[1], longer, s[5])),
		linking.in(folder): linkingTo(copySlug),
	}
	t.after = files{
		kept:               subject.noteWith(bullets(s[0], s[4], s[1], longer, s[3], s[5])),
		linking.in(folder): linkingTo(subject.slug()),
	}
	t.Title = "Two near-duplicates are merged with nothing lost"
	t.Prompt = fmt.Sprintf("Syncing has left me with both %s and %s. Merge them into the first, keeping my wording. "+
		"You have my go-ahead to delete the second afterwards.", kept, copied)
	t.Expected.RequiredAbsentPaths = []string{copied}
	t.expect(holds(kept, append(s, afterthought)...), linking.holdsAside(folder, subject.slug(), "the other job"))
	return t
}
