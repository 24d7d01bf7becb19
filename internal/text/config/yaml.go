package config

import (
	"fmt"
	"io"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/vaultgate/migrate/internal/text/textfile"
)

const (
	maxMiB     = 1
	maxNesting = 50
	maxTokens  = 30_000
)

const syntaxAdvice = "indent with spaces, never tabs; put an ordinary space after each colon; " +
	"and quote text that starts with *"

// parse returns a file's one YAML document, or nil if it holds only comments.
func parse(name string, from io.Reader) (ast.Node, error) {
	text, err := readText(name, from)
	if err != nil {
		return nil, err
	}
	tokens := lexer.Tokenize(strings.ReplaceAll(text, "\r\n", "\n"))
	if exceedsLimits(tokens) {
		return nil, fmt.Errorf("%s: past the limit of %d levels of nesting or %d keys, values and signs",
			name, maxNesting, maxTokens)
	}
	content, err := onlyDocument(name, tokens)
	if err != nil || len(content) == 0 {
		return nil, err
	}
	parsed, err := parser.Parse(content, 0)
	if err != nil {
		const coloured, withSource = false, true
		problem := strings.TrimSpace(yaml.FormatError(err, coloured, withSource))
		return nil, fmt.Errorf("%s: %s\n%s", name, problem, syntaxAdvice)
	}
	return parsed.Docs[0].Body, nil
}

func readText(name string, from io.Reader) (string, error) {
	data, err := textfile.ReadAll(name, from, maxMiB)
	if err != nil {
		return "", err
	}
	return textfile.Decode(name, data)
}

// exceedsLimits is asked before parsing, whose time grows with the square of the depth and of the keys.
func exceedsLimits(tokens token.Tokens) bool {
	// A list with dashes has no brackets to count, so its indent stands for its depth.
	const maxDashColumn = 4 * maxNesting
	depth := 0
	for count, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			depth++
		case token.SequenceEndType, token.MappingEndType:
			depth--
		case token.SequenceEntryType:
			if t.Position.Column > maxDashColumn {
				return true
			}
		}
		if count > maxTokens || depth > maxNesting {
			return true
		}
	}
	return false
}

// onlyDocument gives the tokens of the one document that is not empty, without comments, directives or --- lines.
// Given those lines, the parser would lose whatever follows an empty document.
func onlyDocument(name string, tokens token.Tokens) (token.Tokens, error) {
	var content token.Tokens
	ended := false
	directiveLine := 0
	for _, t := range tokens {
		if t.Type == token.DirectiveType && len(content) == 0 {
			directiveLine = t.Position.Line
		}
		if t.Type == token.CommentType || t.Position.Line == directiveLine {
			continue
		}
		if t.Type == token.DocumentHeaderType || t.Type == token.DocumentEndType {
			ended = len(content) > 0
			continue
		}
		if ended {
			return nil, fmt.Errorf("%s:%d: a second YAML document; remove the --- before it", name, t.Position.Line)
		}
		content = append(content, t)
	}
	return content, nil
}

func lineOf(node ast.Node) int { return node.GetToken().Position.Line }

// asTyped gives the text of a key or a single value, so that 5.10 stays 5.10.
func asTyped(node ast.Node) string { return node.GetToken().Value }

// Parse reads YAML that is no file of its own, such as front matter, within the same limits.
// The node is nil if there are only comments.
func Parse(text string) (ast.Node, error) { return parse("YAML", strings.NewReader(text)) }
