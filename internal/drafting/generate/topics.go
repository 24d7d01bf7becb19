package generate

import (
	"fmt"
	"path"
	"strings"
	"sync"
)

// topic is the matter for a made-up note.
type topic struct {
	title, tag string
	// sentences has six, each of which makes sense alone and is unlike any other topic's.
	sentences []string
}

// allTopics reads a block for each topic: its title, its tag, and then a sentence on each line.
var allTopics = sync.OnceValue(func() []topic {
	var topics []topic
	text := strings.TrimSpace(dataText("topics.txt"))
	for block := range strings.SplitSeq(text, "\n\n") {
		lines := strings.Split(block, "\n")
		topics = append(topics, topic{title: lines[0], tag: lines[1], sentences: lines[2:]})
	}
	return topics
})

// topics gives all sixteen, in an order that the seed decides. A task takes as many as it needs from the front.
func (g *generator) topics() []topic { return shuffled(g, allTopics()) }

// slug is the name of the topic's note, as a link gives it.
func (t topic) slug() string { return slugOf(t.title) }

func slugOf(title string) string { return strings.ReplaceAll(strings.ToLower(title), " ", "-") }

// in is the path of the topic's note in a folder.
func (t topic) in(folder string) string { return path.Join(folder, t.slug()+".md") }

// note is the topic as a short note: a paragraph and a list.
func (t topic) note() string {
	return t.noteWith(strings.Join(t.sentences[:2], " ") + "\n\n" + bullets(t.sentences[2:]...))
}

// noteWith is a note with the topic's front matter and title above another body.
func (t topic) noteWith(body string) string {
	return fmt.Sprintf("---\ntags: [%s]\n---\n# %s\n\n%s", t.tag, t.title, body)
}

func bullets(items ...string) string { return "- " + strings.Join(items, "\n- ") + "\n" }
