// Package wikilink finds the links in a note and resolves them as Obsidian does.
// It reads no files, and does not check that a linked heading or block exists.
package wikilink

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Link is a wikilink, embed, Markdown link or image that points into the vault.
type Link struct {
	Target  string // the path or name, decoded; empty for a link within the note
	Heading string // what follows the first #, so a block is "^id"
	Text    string // the whole link as written
}

// Parse returns a note's links in order. Code, comments and external URLs hold none.
func Parse(note []byte) []Link {
	front, body := Split(note)

	// To CommonMark the footnote "[^1]: [[Source]]" is a link definition, so its bracket is hidden.
	masked := bytes.ReplaceAll(body, []byte("[^"), []byte("_^"))
	context := parser.NewContext()
	root := blockParser().Parse(text.NewReader(masked), parser.WithContext(context))

	s := scanner{src: string(body), definitions: context, unclosed: map[string]bool{}, links: propertyLinks(string(front))}
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		switch n.Kind() {
		case ast.KindParagraph, ast.KindTextBlock, ast.KindHeading:
			if lines := n.Lines(); entering && lines.Len() > 0 {
				s.scan(lines.At(0).Start, lines.At(lines.Len()-1).Stop)
			}
		}
		return ast.WalkContinue, nil
	})
	return s.links
}

// Split returns a note's front matter, without its fences, and its body. A byte order mark is dropped.
func Split(note []byte) (front, body []byte) {
	note = bytes.TrimPrefix(note, []byte("\ufeff"))
	isFence := func(line []byte) bool { return string(bytes.TrimRight(line, " \t\r\n")) == "---" }
	first, rest, _ := bytes.Cut(note, []byte("\n"))
	if !isFence(first) {
		return nil, note
	}
	end := 0
	for line := range bytes.Lines(rest) {
		if isFence(line) {
			return rest[:end], rest[end+len(line):]
		}
		end += len(line)
	}
	return nil, note
}

// propertyLinks finds the quoted values that are one wikilink. Unquoted, YAML reads it as a nested list.
func propertyLinks(front string) []Link {
	var links []Link
	for line := range strings.Lines(front) {
		for {
			i := strings.IndexAny(line, `"'#`)
			if i < 0 {
				break
			}
			mark, startsValue := line[i:i+1], i == 0 || strings.Contains(" \t[,", line[i-1:i])
			line = line[i+1:]
			if !startsValue {
				continue
			}
			if mark == "#" {
				break
			}
			var value string
			value, line, _ = strings.Cut(line, mark)
			if l, ok := wikilinkAt(value); ok && l.Text == value {
				links = append(links, l)
			}
		}
	}
	return links
}

// blockParser tells prose from code blocks and collects link definitions. It has no inline
// parsers, because goldmark's know neither wikilinks nor comments, and are quadratic on "[a](" repeated.
func blockParser() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 100),
			util.Prioritized(shallow{parser.NewThematicBreakParser()}, 200),
			util.Prioritized(shallow{parser.NewListParser()}, 300),
			util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(shallow{parser.NewBlockquoteParser()}, 800),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		parser.WithParagraphTransformers(util.Prioritized(definitions{}, 100)),
	)
}

// maxNesting bounds quotes, lists and parentheses, each level of which costs another pass over the line.
const maxNesting = 32

// shallow leaves blocks that are nested too deep as prose.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, r text.Reader, c parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	if depth > maxNesting {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, r, c)
}

// maxDefinitionLines bounds an unbroken run of link definitions, which goldmark reads in quadratic time.
const maxDefinitionLines = 1000

// definitions leaves a longer run as prose.
type definitions struct{}

func (definitions) Transform(p *ast.Paragraph, r text.Reader, c parser.Context) {
	if p.Lines().Len() <= maxDefinitionLines {
		parser.LinkReferenceParagraphTransformer.Transform(p, r, c)
	}
}
