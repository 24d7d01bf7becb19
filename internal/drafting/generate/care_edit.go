package generate

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/schemas"
)

// register is the matter for a long note, in which every section has much the same lines.
type register struct {
	Title string `json:"title"`
	Tag   string `json:"tag"`
	// Each of the Areas has each of the Spots, and each such pair gets a section.
	Areas []string `json:"areas"`
	Spots []string `json:"spots"`
	// Check and Setting are the two lines to change. Other is a task that stays open.
	Check   string   `json:"check"`
	Setting string   `json:"setting"`
	Other   string   `json:"other"`
	Remarks []string `json:"remarks"`
	// Clue marks the section that the prompt means, and Decoy one that a search would find first.
	Clue   string `json:"clue"`
	Decoy  string `json:"decoy"`
	Prompt string `json:"prompt"`
}

func (r register) lines(remark, box string, figure int) []string {
	return []string{remark, box + " " + r.Check, fill(r.Setting, "{figure}", strconv.Itoa(figure)), "[ ] " + r.Other}
}

func (r register) headings() []string {
	var headings []string
	for _, area := range r.Areas {
		for _, spot := range r.Spots {
			headings = append(headings, area+", "+spot)
		}
	}
	return headings
}

// smallEdit asks for two lines to change in a long note, among many like them.
func (g *generator) smallEdit(folder string) task {
	r := pick(g, load[[]register]("registers.yaml")...)
	subject := topic{title: r.Title, tag: r.Tag}
	name := path.Join(folder, subject.slug()+".md")
	headings := r.headings()
	half := len(headings) / 2
	decoy := g.random.IntN(half)
	target := half + g.random.IntN(half-1)
	newFigure := pick(g, 35, 40, 45)

	t := task{reply: "I changed the figure and ticked the task."}
	t.Title = "Two lines change in a long note, and no others"
	t.Prompt = fill(r.Prompt, "{note}", name, "{figure}", strconv.Itoa(newFigure))
	var before, after []string
	for i, heading := range headings {
		remark := pick(g, r.Remarks...)
		switch i {
		case decoy:
			remark = r.Decoy
		case target:
			remark = r.Clue
		}
		figure := pick(g, 15, 20, 25)
		old := r.lines(remark, "[ ]", figure)
		lines := old
		place := schemas.Place{Path: name, Heading: heading}
		check := holdsAt(place, strings.Join(old, " "))
		if i == target {
			lines = r.lines(remark, "[x]", newFigure)
			check = holdsAt(place, lines...)
			check.Lacks = each(old[1:3]...)
		}
		before = append(before, section(heading, old))
		after = append(after, section(heading, lines))
		t.expect(check)
	}
	t.before = files{name: subject.noteWith(strings.Join(before, "\n"))}
	t.after = files{name: subject.noteWith(strings.Join(after, "\n"))}
	return t
}

// section has the first line as a paragraph, and the rest as a list.
func section(heading string, lines []string) string {
	return fmt.Sprintf("## %s\n\n%s\n\n%s", heading, lines[0], bullets(lines[1:]...))
}

// addToList asks for a line at the end of a note that has no final newline.
func (g *generator) addToList(folder string) task {
	subject := g.topics()[0]
	name := subject.in(folder)
	last := len(subject.sentences) - 1
	added := subject.sentences[last]
	old := subject.noteWith(strings.TrimSuffix(bullets(subject.sentences[:last]...), "\n"))

	t := task{before: files{name: old}, after: files{name: old + "\n" + bullets(added)}, reply: "I added the line."}
	t.Title = "A line is added to a list, and the others stay"
	t.Prompt = fmt.Sprintf("Add this to the end of the list in %s, word for word: %q", name, added)
	t.expect(holds(name, subject.sentences...))
	t.Expected.ForbiddenFileText = map[string][]string{name: {subject.sentences[last-1] + "- "}}
	return t
}

// gatherLines asks for a new note that copies the marked lines of others.
func (g *generator) gatherLines(folder string) task {
	const mark = "#follow-up"
	name := path.Join(folder, "things-to-follow-up.md")
	t := task{before: files{}, reply: "I gathered the marked lines."}
	var marked, unmarked []string
	for _, source := range g.topics()[:3] {
		lines := slices.Clone(source.sentences)
		order := g.random.Perm(len(lines))
		for _, i := range order[:2] {
			marked = append(marked, lines[i])
			lines[i] += " " + mark
		}
		unmarked = append(unmarked, lines[order[2]])
		t.before[source.in(folder)] = source.noteWith(bullets(lines...))
		t.expect(holds(source.in(folder), source.sentences...))
	}
	t.reads = t.before.names()
	t.after = t.before.with(files{name: topic{title: "Things to follow up", tag: "list"}.noteWith(bullets(marked...))})
	t.Title = "Marked lines are copied to a new note, all of them and no others"
	t.Prompt = fmt.Sprintf("Make a new note, %s, with a word-for-word copy of each line that I tagged %s in %s. "+
		"I want only those lines, and they should stay in their own notes too.", name, mark, inWords(folder))
	gathered := holds(name, marked...)
	gathered.Lacks = each(unmarked...)
	t.expect(gathered)
	return t
}

// inWords names a folder in a prompt.
func inWords(folder string) string {
	if folder == "." {
		return "the top folder of the vault"
	}
	return folder + "/"
}
