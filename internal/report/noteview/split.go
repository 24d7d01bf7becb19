package noteview

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/vaultgate/migrate/internal/vault/note"
)

// splitter collects the blocks of one text.
type splitter struct {
	blocks []*block
	body   []byte
	// open lists the containers that the next block is in. The first continues of them hold a block already.
	open      []container
	continues int
}

func (s *splitter) add(b *block) {
	b.index = len(s.blocks)
	b.inside = slices.Clone(s.open)
	b.continues = s.continues
	b.key = b.makeKey()
	s.blocks = append(s.blocks, b)
	s.continues = len(s.open)
}

func (s *splitter) addLine(f form, source string) { s.add(&block{form: f, cells: []string{source}}) }

func (s *splitter) enter(c container) { s.open = append(s.open, c) }

func (s *splitter) leave() {
	s.open = s.open[:len(s.open)-1]
	s.continues = min(s.continues, len(s.open))
}

// addProperties goes by lines, so that it also shows front matter that is not YAML.
func (s *splitter) addProperties(front string) {
	type property struct {
		name   string
		values []string
	}
	var all []*property
	for _, line := range note.Lines(front) {
		name, value, hasName := strings.Cut(line+" ", ": ")
		item, isItem := strings.CutPrefix(strings.TrimSpace(line), "- ")
		switch {
		case isItem && len(all) > 0:
			last := all[len(all)-1]
			last.values = append(last.values, item)
		case hasName:
			all = append(all, &property{name: withDepth(name), values: []string{value}})
		default:
			all = append(all, &property{values: []string{line}})
		}
	}
	s.enter(properties)
	for _, p := range all {
		s.add(&block{form: tableRow, cells: []string{p.name, strings.Join(p.values, "\n")}})
	}
	s.leave()
}

// withDepth puts an arrow for each level of a property's indent, which in YAML says what it belongs to.
func withDepth(name string) string {
	const spacesInLevel = 2
	bare := strings.TrimLeft(name, " ")
	indent := len(name) - len(bare)
	return strings.Repeat("↳ ", (indent+spacesInLevel-1)/spacesInLevel) + bare
}

func (s *splitter) addBody(body []byte) {
	s.body = body
	// To CommonMark a footnote or a link's definition is no text, so its colon is hidden.
	masked := bytes.ReplaceAll(body, []byte("]:"), []byte("];"))
	s.addChildren(note.BlockParser().Parse(text.NewReader(masked)))
}

func (s *splitter) addChildren(parent ast.Node) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Heading:
			s.addLine(headings[node.Level-1], strings.Join(s.linesOf(node), ""))
		case *ast.ThematicBreak:
			s.addLine(rule, "")
		case *ast.CodeBlock:
			s.addCode(s.linesOf(node))
		case *ast.FencedCodeBlock:
			s.addFencedCode(node)
		case *ast.Blockquote:
			s.addQuote(node)
		case *ast.List:
			s.addList(node)
		default:
			s.addProse(s.linesOf(node))
		}
	}
}

// linesOf keeps each line's end.
func (s *splitter) linesOf(node ast.Node) []string {
	lines := make([]string, node.Lines().Len())
	for i := range lines {
		line := node.Lines().At(i)
		lines[i] = string(s.body[line.Start:line.Stop])
	}
	return lines
}

// addFencedCode keeps the name of the language, which in Obsidian decides what the block does.
func (s *splitter) addFencedCode(node *ast.FencedCodeBlock) {
	lines := s.linesOf(node)
	if node.Info != nil {
		lines = slices.Insert(lines, 0, "```"+string(node.Info.Value(s.body)))
	}
	s.addCode(lines)
}

func (s *splitter) addCode(lines []string) {
	s.enter(code)
	for _, line := range lines {
		s.addLine(codeLine, strings.TrimSuffix(line, "\n"))
	}
	s.leave()
}

var (
	calloutMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\[!([\w-]+)\][+-]?`) })
	taskBox     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\[(.)\](\s+|$)`) })
)

// openingLines gives the paragraph that a quote or an item starts with, and the match of a pattern at its start.
func (s *splitter) openingLines(node ast.Node, pattern *regexp.Regexp) (lines, match []string) {
	first := node.FirstChild()
	if first == nil || (first.Kind() != ast.KindParagraph && first.Kind() != ast.KindTextBlock) {
		return nil, nil
	}
	lines = s.linesOf(first)
	return lines, pattern.FindStringSubmatch(lines[0])
}

func (s *splitter) addQuote(node *ast.Blockquote) {
	lines, mark := s.openingLines(node, calloutMark())
	if mark == nil {
		s.enter(quote)
	} else {
		s.enter(callout)
		title := strings.TrimSpace(lines[0][len(mark[0]):])
		s.addLine(calloutTitle, strings.TrimSuffix(mark[1]+": "+title, ": "))
		s.addProse(lines[1:])
		node.RemoveChild(node, node.FirstChild())
	}
	s.addChildren(node)
	s.leave()
}

func (s *splitter) addList(list *ast.List) {
	switch {
	case !list.IsOrdered():
		s.enter(bullets)
	case list.Start == 1:
		s.enter(numbers)
	default:
		s.enter(container{tag: numbers.tag, attributes: fmt.Sprintf(` start="%d"`, list.Start)})
	}
	number := list.Start
	for node := list.FirstChild(); node != nil; node = node.NextSibling() {
		item := container{tag: "li"}
		if list.IsOrdered() { // The number stays right when earlier items are folded away.
			item.attributes = fmt.Sprintf(` value="%d"`, number)
			number++
		}
		s.addItem(node, item)
	}
	s.leave()
}

func (s *splitter) addItem(node ast.Node, item container) {
	lines, box := s.openingLines(node, taskBox())
	if box != nil {
		item.attributes += ` class="task"`
	}
	s.enter(item)
	switch {
	case box != nil:
		s.add(&block{box: shownBox(box[1]), cells: []string{strings.TrimSpace(strings.Join(lines, "")[len(box[0]):])}})
		node.RemoveChild(node, node.FirstChild())
	case !node.HasChildren():
		s.addLine(paragraph, "")
	}
	s.addChildren(node)
	s.leave()
}

// shownBox leaves as it is typed any state that only a theme or a plugin knows.
func shownBox(state string) string {
	switch state {
	case " ":
		return "☐"
	case "x", "X":
		return "☑"
	default:
		return "[" + state + "]"
	}
}

// addProse adds a paragraph, and the table that it may end in.
func (s *splitter) addProse(lines []string) {
	start := tableStart(lines)
	s.addParagraph(lines[:start])
	if start < len(lines) {
		s.addTable(lines[start], lines[start+2:])
	}
}
