package config

import (
	"bytes"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/goccy/go-yaml/ast"

	"github.com/vaultgate/migrate/internal/text/textfile"
)

// FileToJSON is [ToJSON] for a file.
func FileToJSON(path string) ([]byte, error) {
	file, err := textfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ToJSON(path, file)
}

// ToJSON rewrites YAML as JSON. Everything stays on the line that it came from,
// so that a schema's complaints name the right one.
func ToJSON(name string, from io.Reader) ([]byte, error) {
	body, err := parse(name, from)
	if err != nil {
		return nil, err
	}
	if body == nil {
		return []byte("{}"), nil
	}
	w := jsonWriter{name: name, line: 1}
	if err := w.write(body); err != nil {
		return nil, err
	}
	return w.out.Bytes(), nil
}

type jsonWriter struct {
	name string
	out  bytes.Buffer
	line int // where out ends
}

func (w *jsonWriter) write(node ast.Node) error {
	switch node := node.(type) {
	case *ast.MappingNode:
		return w.writeObject(node)
	case *ast.SequenceNode:
		return w.writeArray(node)
	case *ast.NullNode:
		w.out.WriteString("null")
	case *ast.StringNode:
		w.writeString(node)
	case *ast.LiteralNode:
		w.writeString(node.Value)
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode:
		w.writeNumberOrBool(node)
	default:
		return fmt.Errorf("%s:%d: YAML anchors and tags are not read; if text starts with * & or !, put it in quotes",
			w.name, lineOf(node))
	}
	return nil
}

func (w *jsonWriter) writeObject(mapping *ast.MappingNode) error {
	w.moveTo(lineOf(mapping))
	w.out.WriteByte('{')
	for i, pair := range mapping.Values {
		if i > 0 {
			w.out.WriteByte(',')
		}
		w.writeString(pair.Key)
		w.out.WriteByte(':')
		if err := w.write(pair.Value); err != nil {
			return err
		}
	}
	w.out.WriteByte('}')
	return nil
}

func (w *jsonWriter) writeArray(sequence *ast.SequenceNode) error {
	w.moveTo(lineOf(sequence))
	w.out.WriteByte('[')
	for i, item := range sequence.Values {
		if i > 0 {
			w.out.WriteByte(',')
		}
		if err := w.write(item); err != nil {
			return err
		}
	}
	w.out.WriteByte(']')
	return nil
}

// writeNumberOrBool keeps as text whatever JSON would not read as typed, such as 010.
func (w *jsonWriter) writeNumberOrBool(node ast.Node) {
	if !jsontext.Value(asTyped(node)).IsValid() {
		w.writeString(node)
		return
	}
	w.moveTo(lineOf(node))
	w.out.WriteString(asTyped(node))
}

func (w *jsonWriter) writeString(node ast.Node) {
	quoted, _ := jsontext.AppendQuote(nil, asTyped(node)) // The text is valid UTF-8.
	w.moveTo(lineOf(node))
	w.out.Write(quoted)
}

func (w *jsonWriter) moveTo(line int) {
	for w.line < line {
		w.out.WriteByte('\n')
		w.line++
	}
}
