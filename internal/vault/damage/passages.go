package damage

import (
	"bytes"
	"hash/maphash"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/wikilink"
)

// form is what sort of thing a passage is.
type form uint8

const (
	sentence form = iota
	// entry is the start of a list item, a table row, or a line that stands by itself, as in code.
	entry
	// label is a heading, a table's header, a tag or a property. It can stand for a passage.
	// Its own loss is judged by other rules.
	label
)

// key is equal for two texts with the same words and links in the same order.
type key uint64

var seed = maphash.MakeSeed()

// passage is the smallest piece of text that can be lost.
type passage struct {
	text string
	form form
	// key is its own, and blockKey that of its whole paragraph, which no rewrapping changes.
	key, blockKey key
	// context is the heading above it, and its table's header.
	context string
	// cells counts the filled cells of a table row.
	cells int
	// level is that of a heading, and 0 for anything else.
	level int
	// marker is the task's box or the callout's type that it follows.
	marker string
}

// passagesOf takes a note apart, in order.
func passagesOf(n *note.Note) []passage {
	var s splitter
	for _, property := range n.Properties {
		s.addLine(property.Text, label)
	}
	// To CommonMark a link's definition is no text, so its colon is hidden.
	masked := bytes.ReplaceAll([]byte(n.Body), []byte("]:"), []byte("];"))
	root := note.BlockParser().Parse(text.NewReader(masked))
	_ = ast.Walk(root, func(block ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && block.Type() == ast.TypeBlock && block.Lines().Len() > 0 {
			s.addBlock(block, linesOf(block, n.Body))
		}
		return ast.WalkContinue, nil
	})
	return s.passages
}

func linesOf(block ast.Node, body string) []string {
	lines := make([]string, block.Lines().Len())
	for i := range lines {
		line := block.Lines().At(i)
		lines[i] = strings.TrimSpace(body[line.Start:line.Stop])
	}
	return lines
}

// splitter collects the passages of one note.
type splitter struct {
	passages []passage
	heading  string
}

func (s *splitter) addBlock(block ast.Node, lines []string) {
	switch block := block.(type) {
	case *ast.Heading:
		s.heading = strings.Join(lines, " ")
		if s.addLine(s.heading, headingForm(block, s.heading)) {
			s.passages[len(s.passages)-1].level = block.Level
		}
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		for _, line := range lines {
			s.addLine(line, entry)
		}
	default:
		table := tableStart(lines)
		s.addProse(lines[:table], block.Parent().Kind() == ast.KindListItem)
		s.addTable(lines[table:])
	}
}

// headingForm makes an entry of a long heading with nothing under it, as some logs have.
func headingForm(heading *ast.Heading, text string) form {
	const longHeading = 5
	next, isHeading := heading.NextSibling().(*ast.Heading)
	isEmpty := heading.NextSibling() == nil || (isHeading && next.Level <= heading.Level)
	if isEmpty && heading.Level > 1 && len(strings.Fields(text)) >= longHeading {
		return entry
	}
	return label
}

// addLine reports whether the line had any words.
func (s *splitter) addLine(line string, form form) bool {
	lineKey, hasWords := keyOf(line)
	if hasWords {
		s.passages = append(s.passages,
			passage{text: line, form: form, key: lineKey, blockKey: lineKey, context: s.heading})
	}
	return hasWords
}

// marker finds a task's box or a callout's type.
var marker = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\[(.|![\w-]+)\][+-]?(\s+|$)`) })

func (s *splitter) addProse(lines []string, isListItem bool) {
	paragraph := strings.Join(lines, "\n")
	opening := ""
	if strings.HasPrefix(paragraph, "[") {
		opening = marker().FindString(paragraph)
		paragraph = paragraph[len(opening):]
	}
	first := len(s.passages)
	for _, piece := range cutParagraph(paragraph) {
		switch {
		case isOnlyTags(piece):
			s.addLine(piece, label)
		case (isListItem && len(s.passages) == first) || !endsSentence(piece):
			s.addLine(piece, entry)
		default:
			s.addLine(piece, sentence)
		}
	}
	if len(s.passages) > first {
		s.passages[first].marker = strings.TrimSpace(opening)
	}
	if len(s.passages) <= first+1 {
		return
	}
	blockKey, _ := keyOf(paragraph)
	for i := first; i < len(s.passages); i++ {
		s.passages[i].blockKey = blockKey
	}
}

// isOnlyTags also takes a block's name, such as "^how".
func isOnlyTags(text string) bool {
	isPlainWord := func(word string) bool { return word[0] != '#' && word[0] != '^' }
	return !slices.ContainsFunc(strings.Fields(text), isPlainWord)
}

// tableStart gives the line of a table's header, or of the first of some loose rows, or else the number of lines.
func tableStart(lines []string) int {
	for i, line := range lines {
		if strings.HasPrefix(line, "|") || (i+1 < len(lines) && note.IsUnderTableHeader(lines[i+1])) {
			return i
		}
	}
	return len(lines)
}

func (s *splitter) addTable(lines []string) {
	context := s.heading
	for i, line := range lines {
		if i+1 < len(lines) && note.IsUnderTableHeader(lines[i+1]) {
			s.addLine(line, label)
			context = s.heading + " " + line
		} else if s.addLine(line, entry) {
			row := &s.passages[len(s.passages)-1]
			row.context = context
			row.cells = filledCells(line)
		}
	}
}

func filledCells(row string) int {
	count := 0
	for cell := range strings.SplitSeq(withLinksMasked(row), "|") {
		if strings.TrimSpace(cell) != "" {
			count++
		}
	}
	return count
}

func keyOf(text string) (k key, hasWords bool) {
	var hash maphash.Hash
	hash.SetSeed(seed)
	for _, token := range prose.Tokens(text) {
		_, _ = hash.WriteString(token)
		_ = hash.WriteByte(' ')
		hasWords = true
	}
	return key(hash.Sum64()), hasWords
}

// withLinksMasked blots out each link with capitals, so that no punctuation in it counts. Offsets stay the same.
func withLinksMasked(text string) string {
	masked := []byte(text)
	for _, span := range wikilink.Spans(text) {
		for i := span.Start; i < span.End(); i++ {
			masked[i] = 'L'
		}
	}
	return string(masked)
}
