// Package noteview renders a Markdown note as HTML, and marks how it differs from other versions of itself.
//
// Every element comes from this package, and all that a note holds is escaped. So a link, an image or raw HTML is shown
// as text: nothing loads, runs or navigates, and a note can give nothing an id. The package reads no files, and does
// not judge a change.
package noteview

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/note"
)

// Text is one version of a file, as a list of blocks. It is not safe for concurrent use.
type Text struct {
	source     string
	isMarkdown bool
	blocks     []*block
}

// Markdown takes a note apart.
func Markdown(source string) *Text {
	front, body := note.Split([]byte(prose.Normalise(source)))
	var s splitter
	s.addProperties(string(front))
	s.addBody(body)
	return &Text{source: source, isMarkdown: true, blocks: s.blocks}
}

// File takes a file apart: as Markdown if its name is a note's, and otherwise line by line.
func File(name, source string) *Text {
	if note.IsNote(name) {
		return Markdown(source)
	}
	var s splitter
	s.addCode(slices.Collect(strings.Lines(prose.Normalise(source))))
	return &Text{source: source, blocks: s.blocks}
}

// ReadsLike reports whether two texts differ at most in spacing, line ends and the like.
func (t *Text) ReadsLike(other *Text) bool {
	return slices.Equal(keysOf(t.blocks), keysOf(other.blocks))
}

// A block is the smallest part of a text that takes a line of its own: a paragraph, a row or a line of code.
type block struct {
	// index is its place in its text.
	index int
	form  form
	// inside lists what holds it, from the outermost. The first continues of those hold the block before it too.
	inside    []container
	continues int
	// cells is its Markdown. Only a row has more than one.
	cells []string
	// box is a task's box, as it is shown.
	box string
	// key is equal for two blocks that differ at most in their spacing.
	key string

	parsed []*word
}

// A form is what sort of thing a block is. It serves as the block's class on the page.
type form string

const (
	paragraph    form = ""
	nextLine     form = "continued" // a later line of a paragraph
	codeLine     form = "line"
	rule         form = "rule"
	calloutTitle form = "title"
	headerRow    form = "header"
	tableRow     form = "row"
)

var headings = []form{"h1", "h2", "h3", "h4", "h5", "h6"}

func (f form) isHeading() bool { return slices.Contains(headings, f) }
func (f form) isRow() bool     { return f == headerRow || f == tableRow }

// A container is an element that holds blocks.
type container struct{ tag, attributes string }

var (
	quote      = container{tag: "blockquote"}
	callout    = container{tag: "blockquote", attributes: ` class="callout"`}
	bullets    = container{tag: "ul"}
	numbers    = container{tag: "ol"}
	table      = container{tag: "table"}
	properties = container{tag: "table", attributes: ` class="properties"`}
	code       = container{tag: "div", attributes: ` class="code"`}
)

func (c container) isList() bool { return c.tag == bullets.tag || c.tag == numbers.tag }

// layout is equal for two blocks of one form that are nested alike.
func (b *block) layout() string {
	var layout strings.Builder
	for _, c := range b.inside {
		layout.WriteString(c.tag + " ")
		if c.tag == numbers.tag { // Where a list starts matters. Each item's number follows from that.
			layout.WriteString(c.attributes)
		}
	}
	if b.form != nextLine { // Or else a new first line would change the old one.
		layout.WriteString(string(b.form))
	}
	return layout.String()
}

func (b *block) makeKey() string {
	var key strings.Builder
	key.WriteString(b.layout())
	key.WriteString(b.box)
	for _, cell := range b.cells {
		if b.form != codeLine {
			cell = strings.Join(strings.Fields(cell), " ")
		}
		key.WriteString("\n" + cell)
	}
	return key.String()
}

// size is about the number of bytes that the block has.
func (b *block) size() int { return len(b.key) }

func (b *block) lineCount() int { return strings.Count(b.cells[0], "\n") + 1 }

func keysOf(blocks []*block) []string {
	keys := make([]string, len(blocks))
	for i, b := range blocks {
		keys[i] = b.key
	}
	return keys
}
