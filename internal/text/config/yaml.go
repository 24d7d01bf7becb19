package config

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/vaultgate/migrate/internal/text/textfile"
)

const (
	maxBytes   = 1 << 20
	maxNesting = 50
	maxTokens  = 30_000
)

// parse returns a file's one YAML document, or nil if it holds only comments.
func parse(name string, from io.Reader) (ast.Node, error) {
	data, err := io.ReadAll(io.LimitReader(from, maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxBytes {
		return nil, fmt.Errorf("%s: larger than the limit of %d MiB", name, maxBytes>>20)
	}
	text, err := textfile.Decode(name, data)
	if err != nil {
		return nil, err
	}
	tokens := lexer.Tokenize(strings.ReplaceAll(text, "\r\n", "\n"))
	if isTooIntricate(tokens) {
		return nil, fmt.Errorf("%s: past the limit of %d levels of nesting or %d keys, values and signs", name, maxNesting, maxTokens)
	}
	// The parser loses whatever follows an empty document, so it is shown no marker between documents.
	var content token.Tokens
	ended, directiveLine := false, 0
	for _, t := range tokens {
		switch {
		case t.Type == token.DirectiveType && len(content) == 0:
			directiveLine = t.Position.Line
		case t.Type == token.CommentType, t.Position.Line == directiveLine:
		case t.Type == token.DocumentHeaderType, t.Type == token.DocumentEndType:
			ended = len(content) > 0
		case ended:
			return nil, fmt.Errorf("%s:%d: a second YAML document; remove the --- before it", name, t.Position.Line)
		default:
			content = append(content, t)
		}
	}
	if len(content) == 0 {
		return nil, nil
	}
	parsed, err := parser.Parse(content, 0)
	if err != nil {
		return nil, fmt.Errorf("%s: %s\nindent with spaces, never tabs; put an ordinary space after each colon; and quote text that starts with *",
			name, strings.TrimSpace(yaml.FormatError(err, false, true)))
	}
	return parsed.Docs[0].Body, nil
}

// isTooIntricate looks at the tokens alone, because the parser's time grows with the square of the depth and of the keys.
func isTooIntricate(tokens token.Tokens) bool {
	depth := 0
	for count, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			depth++
		case token.SequenceEndType, token.MappingEndType:
			depth--
		}
		if count > maxTokens || depth > maxNesting || t.Type == token.SequenceEntryType && t.Position.Column > 4*maxNesting {
			return true
		}
	}
	return false
}

func line(node ast.Node) int { return node.GetToken().Position.Line }

// FileToJSON is ToJSON for a file.
func FileToJSON(path string) ([]byte, error) {
	file, err := textfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ToJSON(path, file)
}

// ToJSON rewrites YAML as JSON with everything on the line that it came from, so that a schema's complaints name the right one.
func ToJSON(name string, from io.Reader) ([]byte, error) {
	body, err := parse(name, from)
	if err != nil || body == nil {
		return []byte("{}"), err
	}
	w := jsonWriter{line: 1}
	if odd := w.write(body); odd != nil {
		return nil, fmt.Errorf("%s:%d: YAML anchors and tags are not read; if text starts with * & or !, put it in quotes", name, line(odd))
	}
	return w.Bytes(), nil
}

type jsonWriter struct {
	bytes.Buffer
	line int
}

// write returns the first node that JSON has no place for.
func (w *jsonWriter) write(node ast.Node) (odd ast.Node) {
	var members []ast.Node
	brackets := "[]"
	switch node := node.(type) {
	case *ast.MappingNode:
		brackets = "{}"
		for _, pair := range node.Values {
			members = append(members, pair)
		}
	case *ast.SequenceNode:
		members = node.Values
	case *ast.MappingValueNode:
		w.scalar(node.Key, true)
		w.WriteByte(':')
		return w.write(node.Value)
	case *ast.LiteralNode:
		return w.write(node.Value)
	case *ast.NullNode:
		w.WriteString("null")
		return nil
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode:
		w.scalar(node, node.Type() == ast.StringType)
		return nil
	default:
		return node
	}
	w.WriteByte(brackets[0])
	for i, member := range members {
		if i > 0 {
			w.WriteByte(',')
		}
		if odd := w.write(member); odd != nil {
			return odd
		}
	}
	w.WriteByte(brackets[1])
	return nil
}

// scalar keeps as text whatever JSON would not read as typed, such as 010.
func (w *jsonWriter) scalar(node ast.Node, isText bool) {
	for ; w.line < line(node); w.line++ {
		w.WriteByte('\n')
	}
	value := []byte(node.GetToken().Value)
	if isText || !jsontext.Value(value).IsValid() {
		value, _ = jsontext.AppendQuote(nil, value) // The text is valid UTF-8.
	}
	w.Write(value)
}
