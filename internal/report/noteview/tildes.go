package noteview

import (
	"github.com/yuin/goldmark/ast"
	extensionast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// tildes reads ~~struck text~~, and leaves the pairing to goldmark. Its own parser for that is in a package whose
// import would slow the start of every command.
type tildes struct{}

func (tildes) Trigger() []byte { return []byte("~") }

// Parse takes only a run of two. As in Obsidian, a single tilde is text, as in "~5 minutes".
func (t tildes) Parse(_ ast.Node, source text.Reader, context parser.Context) ast.Node {
	const length = 2
	previous := source.PrecendingCharacter()
	line, position := source.PeekLine()
	run := parser.ScanDelimiter(line, previous, length, t)
	if run == nil || run.OriginalLength != length || previous == '~' {
		return nil
	}
	run.Segment = position.WithStop(position.Start + length)
	source.Advance(length)
	context.PushDelimiter(run)
	return run
}

func (tildes) IsDelimiter(b byte) bool { return b == '~' }

func (tildes) CanOpenCloser(opener, closer *parser.Delimiter) bool { return opener.Char == closer.Char }

func (tildes) OnMatch(int) ast.Node { return extensionast.NewStrikethrough() }
