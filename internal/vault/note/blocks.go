package note

import (
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// BlockParser tells prose from code blocks and collects link definitions. It has no inline
// parsers, because goldmark's know neither wikilinks nor comments, and are quadratic on "[a](" repeated.
func BlockParser() parser.Parser {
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

// maxNesting bounds quotes and lists, each level of which costs another pass over the line.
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
