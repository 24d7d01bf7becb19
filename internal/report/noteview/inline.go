package noteview

import (
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	extensionast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// A longer paragraph is shown as it is typed, since goldmark can take quadratic time over one.
const longestParagraph = 16 << 10

// inlineParser knows no raw HTML, which therefore stays text.
var inlineParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 100)),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(obsidianParser{}, 150),
			util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewEmphasisParser(), 300),
			util.Prioritized(tildes{}, 400),
		),
	)
})

func (b *block) addMarkdown(source string) {
	if len(source) > longestParagraph || !strings.ContainsAny(source, "*_~`[\\") {
		b.addText(source, 0)
		return
	}
	data := []byte(source)
	b.addInlines(inlineParser().Parse(text.NewReader(data)), data, 0)
}

func (b *block) addInlines(parent ast.Node, source []byte, s style) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Text:
			b.addText(textOf(node, source), s)
		case *ast.CodeSpan:
			b.addInlines(node, source, s|monospaced)
		case *ast.Emphasis:
			b.addInlines(node, source, s|emphasisOf(node))
		case *extensionast.Strikethrough:
			b.addInlines(node, source, s|struck)
		case *ast.Link:
			b.addInlines(node, source, s|linked)
			b.addAddress(string(node.Destination)+" "+string(node.Title), s)
		case *ast.Image:
			b.addText("image: ", s|aside)
			b.addInlines(node, source, s|linked)
			b.addAddress(string(node.Destination)+" "+string(node.Title), s)
		case *obsidianMark:
			b.addObsidianMark(node.typed, s)
		default:
			b.addInlines(node, source, s)
		}
	}
}

func textOf(node *ast.Text, source []byte) string {
	value := node.Value(source)
	if !node.IsRaw() {
		value = util.UnescapePunctuations(value)
	}
	if node.SoftLineBreak() || node.HardLineBreak() {
		return string(value) + "\n"
	}
	return string(value)
}

func emphasisOf(node *ast.Emphasis) style {
	if node.Level > 1 {
		return bold
	}
	return italic
}

// addAddress shows where a link leads, since the page does not let a reader follow it.
func (b *block) addAddress(address string, s style) {
	b.addText(" ("+strings.TrimSpace(address)+")", s|aside)
}

func (b *block) addObsidianMark(typed string, s style) {
	if name, isFootnote := strings.CutPrefix(typed, "[^"); isFootnote {
		b.addText("["+name, s|raised)
		return
	}
	if strings.HasPrefix(typed, "$") {
		b.addText(typed, s)
		return
	}
	link, isEmbed := strings.CutPrefix(typed, "!")
	shown, behind, hasBar := strings.Cut(strings.Trim(link, "[]"), "|")
	switch {
	case isEmbed: // What follows its bar is a picture's width, and no label.
		b.addText("embed: ", s|aside)
	case hasBar:
		shown, behind = behind, shown
	}
	b.addText(shown, s|linked)
	if hasBar {
		b.addAddress(behind, s)
	}
}

// An obsidianMark is a wikilink, an embed, a footnote's name or a formula, none of which CommonMark knows.
type obsidianMark struct {
	ast.BaseInline
	typed string
}

var (
	kindObsidianMark = ast.NewNodeKind("ObsidianMark")
	obsidianPattern  = sync.OnceValue(func() *regexp.Regexp {
		const wikilink, footnote, formula = `!?\[\[[^\[\]\n]+\]\]`, `\[\^[^\[\]\s]+\]`, `\$[^$\s]([^$\n]*[^$\s])?\$`
		return regexp.MustCompile("^(?:" + wikilink + "|" + footnote + "|" + formula + ")")
	})
)

func (*obsidianMark) Kind() ast.NodeKind { return kindObsidianMark }

func (m *obsidianMark) Dump(source []byte, level int) { ast.DumpHelper(m, source, level, nil, nil) }

type obsidianParser struct{}

func (obsidianParser) Trigger() []byte { return []byte("![$") }

func (obsidianParser) Parse(_ ast.Node, reader text.Reader, _ parser.Context) ast.Node {
	line, _ := reader.PeekLine()
	typed := obsidianPattern().Find(line)
	if typed == nil {
		return nil
	}
	reader.Advance(len(typed))
	return &obsidianMark{typed: string(typed)}
}
