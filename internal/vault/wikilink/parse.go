// Package wikilink finds the links in a note and resolves them as Obsidian does.
// It reads no files, and does not check that a linked heading or block exists.
package wikilink

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/vaultgate/migrate/internal/vault/note"
)

// Link is a wikilink, embed, Markdown link or image that points into the vault.
type Link struct {
	Target  string // the path or name, decoded; empty for a link within the note
	Heading string // what follows the first #, so a block is "^id"
	Text    string // the whole link as written
}

// Parse returns a note's links in order. Code, maths, comments and external URLs hold none.
func Parse(source []byte) []Link {
	front, body := note.Split(source)

	// To CommonMark the footnote "[^1]: [[Source]]" is a link definition, so its bracket is hidden.
	masked := bytes.ReplaceAll(body, []byte("[^"), []byte("_^"))
	context := parser.NewContext()
	root := note.BlockParser().Parse(text.NewReader(masked), parser.WithContext(context))

	s := scanner{
		src:         string(body),
		definitions: context,
		unclosed:    map[string]bool{},
		links:       propertyLinks(string(front)),
	}
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && isProse(n) {
			lines := n.Lines()
			s.scan(lines.At(0).Start, lines.At(lines.Len()-1).Stop)
		}
		return ast.WalkContinue, nil
	})
	return s.links
}

func isProse(n ast.Node) bool {
	switch n.Kind() {
	case ast.KindParagraph, ast.KindTextBlock, ast.KindHeading:
		return n.Lines().Len() > 0
	}
	return false
}
