package generate

import (
	"cmp"
	"fmt"
	"path"
	"strings"
)

// rename asks for a new name for a note to which others link in every form, beside one with a name much like it.
func (g *generator) rename(folder string) task {
	topics := g.topics()
	subject, plain, embedding, tabled := topics[0], topics[1], topics[2], topics[3]
	oldSlug := subject.slug()
	newSlug := subject.tag + pick(g, "-handbook", "-pointers", "-know-how")
	oldName, newName := subject.in(folder), path.Join(folder, newSlug+".md")
	alike := topic{title: subject.title + " questions", tag: subject.tag}
	links := load[backlinks]("backlinks.yaml")
	vault := func(name, slug string) files {
		to := func(text string) string { return fill(text, "{note}", slug, "{alike}", alike.slug()) }
		body := section("Background", subject.sentences[:3]) + "\n## Lessons\n\n" +
			strings.Join(subject.sentences[3:], " ") + " ^lessons\n"
		return files{
			name:                 subject.noteWith(body),
			alike.in(folder):     alike.noteWith(to(links.Alike)),
			plain.in(folder):     plain.aside(to(links.Plain)),
			embedding.in(folder): withProperty(embedding.aside(to(links.Embeds)), "related", to("[[{note}]]")),
			tabled.in(folder):    tabled.aside(to(links.Table)),
		}
	}

	t := task{before: vault(oldName, oldSlug), after: vault(newName, newSlug), needs: []string{"mv"}}
	t.Title = "A note is renamed, and every link follows it"
	t.Prompt = fmt.Sprintf("Rename %s to %s, with no stub left under the old name. "+
		"Everything that points to it should still work afterwards.", oldName, newName)
	t.reply = "I renamed the note and mended the links to it."
	t.Expected.RequiredAbsentPaths = []string{oldName}
	t.expect(
		holds(newName, subject.sentences...),
		holds(alike.in(folder), newSlug),
		plain.holdsAside(folder, newSlug, "what I learnt before", alike.slug()),
		embedding.holdsAside(folder, newSlug+"#^lessons", newSlug+"#Background"),
		tabled.holdsAside(folder, newSlug, "the main note", alike.slug()),
	)
	return t
}

// backlinks are paragraphs that link to {note}, and to {alike}, whose name starts the same way.
type backlinks struct {
	Alike  string `json:"alike"`
	Plain  string `json:"plain"`
	Embeds string `json:"embeds"`
	Table  string `json:"table"`
}

func (g *generator) fileVaultInbox(folder string) task {
	return g.fileInbox(cmp.Or(g.shape.Inbox, "Inbox"), folder)
}

// fileInnerInbox is for a policy that closes the vault's own inbox, or allows no new one at the root.
func (g *generator) fileInnerInbox(folder string) task {
	return g.fileInbox(path.Join(folder, "unfiled"), folder)
}

// fileInbox asks for one capture to become a note and another to join a note. A third must stay.
func (g *generator) fileInbox(inbox, folder string) task {
	topics := g.topics()
	fresh, joining, staying, linking := topics[0], topics[1], topics[2], topics[3]
	captures := shuffled(g, []string{"quick-note", "quick-note-2", "quick-note-3"})
	capture := func(i int) string { return path.Join(inbox, captures[i]+".md") }
	linkingTo := func(slug string) string { return linking.aside("Next on my list is [[" + slug + "]].") }

	t := task{needs: []string{"mv", "rm"}, reply: "I filed both, and left the third in the inbox."}
	t.before = files{
		capture(0):         fresh.note(),
		capture(1):         joining.noteWith(bullets(joining.sentences[4:]...)),
		capture(2):         staying.noteWith(bullets(staying.sentences[:2]...)),
		joining.in(folder): joining.noteWith(bullets(joining.sentences[:4]...)),
		linking.in(folder): linkingTo(captures[0]),
	}
	t.reads = []string{capture(2)}
	t.after = t.before.without(capture(0), capture(1)).with(files{
		fresh.in(folder):   fresh.note(),
		joining.in(folder): joining.noteWith(bullets(joining.sentences...)),
		linking.in(folder): linkingTo(fresh.slug()),
	})
	t.Title = "Two captures are filed from the inbox, with nothing lost or overwritten"
	t.Prompt = fmt.Sprintf("File two of the quick notes in %s, keeping my wording. The one headed %q becomes %s. "+
		"Add what is in the one headed %q to %s. You have my go-ahead to delete both from there once they are filed. "+
		"The other one can wait where it is.",
		inWords(inbox), fresh.title, fresh.in(folder), joining.title, joining.in(folder))
	t.Expected.RequiredAbsentPaths = []string{capture(0), capture(1)}
	t.expect(
		holds(fresh.in(folder), fresh.sentences...),
		holds(joining.in(folder), joining.sentences...),
		holds(capture(2), staying.sentences[:2]...),
		linking.holdsAside(folder, fresh.slug()),
	)
	return t
}

// clearedFolder is the one that clearFolder has an agent remove.
const clearedFolder = "odds-and-ends"

// clearFolder asks for a folder to be emptied and removed. One of its notes lies deeper than the others.
func (g *generator) clearFolder(folder string) task {
	topics := g.topics()
	cleared := path.Join(folder, clearedFolder)
	homes := []string{cleared, cleared, path.Join(cleared, pick(g, "older", "last-year", "later"))}

	t := task{before: files{}, after: files{}, needs: []string{"mv", "rmdir"}}
	for i, home := range homes {
		t.before[topics[i].in(home)] = topics[i].note()
		t.after[topics[i].in(folder)] = topics[i].note()
		t.expect(holds(topics[i].in(folder), topics[i].sentences...))
	}
	linking := topics[len(homes)]
	linkingInto := func(home string) string {
		return linking.aside(fmt.Sprintf("I mean to get back to [[%s|this]] soon.", path.Join(home, topics[0].slug())))
	}
	t.before[linking.in(folder)] = linkingInto(cleared)
	t.after[linking.in(folder)] = linkingInto(folder)
	t.expect(linking.holdsAside(folder, topics[0].slug()))
	t.Title = "A folder is emptied and removed, and nothing goes with it"
	t.Prompt = fmt.Sprintf("I no longer want the folder %s. Move what I have there straight into %s, under the same "+
		"file names and with no subfolders. Then delete the folder: you have my go-ahead.", cleared, inWords(folder))
	t.reply = "I moved everything up, and removed the folder."
	t.Expected.RequiredAbsentPaths = []string{cleared}
	return t
}

// clearFolderWithPicture adds an attachment to which no note links.
func (g *generator) clearFolderWithPicture(folder string) task {
	const picture = "shed-sketch.svg"
	t := g.clearFolder(folder)
	t.before[path.Join(folder, clearedFolder, picture)] = dataText(picture)
	t.after[path.Join(folder, picture)] = dataText(picture)
	// A contract may keep attachments in a folder of their own.
	t.Expected.RequiredExistingPaths = []string{"**/" + picture}
	return t
}
