// Package schemas holds each stored format (its JSON Schema, its Go type, and decoding with validation)
// and the one table of checks. It grades nothing, and matches no pattern.
package schemas

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/vaultgate/migrate/internal/text/textfile"
)

// Version is the format version that runs are written with.
const Version = 1

const (
	maxDocumentMiB  = 64
	maxNesting      = 100
	maxNumberLength = 64
	maxItems        = 500_000
	maxTokens       = 5_000_000
)

// Document is a pointer to one of this package's formats.
type Document interface {
	schemaName() string
}

// ReadFile decodes the file at path.
func ReadFile(path string, into Document) error {
	file, err := textfile.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return Read(path, file, into)
}

// Read decodes and validates one document. Errors start with name and the line at fault.
func Read(name string, from io.Reader, into Document) error {
	data, err := textfile.ReadAll(name, from, maxDocumentMiB)
	if err != nil {
		return err
	}
	// Windows may have saved it with a byte order mark, or as UTF-16.
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return source{name: name, data: data}.decode(into)
}

// Encode renders a document as indented JSON. The same value gives the same bytes.
func Encode(doc Document) ([]byte, error) {
	data, err := json.Marshal(doc, jsontext.WithIndent("  "), json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return append(data, '\n'), err
}

// source is a document's bytes, with the name that its errors start with.
type source struct {
	name string
	data []byte
	// isOneLine means that data is one line of a file, whose number the name gives.
	isOneLine bool
}

func (s source) decode(into Document) error {
	if err := s.checkSyntax(); err != nil {
		return err
	}
	if err := s.validate(into.schemaName()); err != nil {
		return err
	}
	return s.explain(json.Unmarshal(s.data, into))
}

// checkSyntax refuses broken JSON, repeated keys and anything past the limits.
func (s source) checkSyntax() error {
	if len(bytes.TrimSpace(s.data)) == 0 {
		return fmt.Errorf("%s: the file is empty; it must hold a JSON object", s.name)
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(s.data))
	for tokens := 0; ; tokens++ {
		token, err := decoder.ReadToken()
		_, items := decoder.StackIndex(decoder.StackDepth())
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return s.explain(err)
		case decoder.StackDepth() > maxNesting:
			return fmt.Errorf("%s: nested deeper than the limit of %d", s.at(decoder.InputOffset()), maxNesting)
		case items > maxItems || tokens > maxTokens:
			return fmt.Errorf("%s: more than the limit of %d items in a list, or %d in all",
				s.at(decoder.InputOffset()), maxItems, maxTokens)
		case token.Kind() == '0' && len(token.String()) > maxNumberLength:
			return fmt.Errorf("%s: a number is longer than the limit of %d characters",
				s.at(decoder.InputOffset()), maxNumberLength)
		}
	}
}

// explain adds a line number and advice to the JSON library's errors.
func (s source) explain(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("%s: %s", s.at(syntax.ByteOffset), s.describeSyntaxError(syntax))
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("%s: %s: cannot use %s here; write counts and exit codes as plain whole numbers",
			s.at(semantic.ByteOffset), semantic.JSONPointer, semantic.JSONValue)
	}
	return err
}

func (s source) describeSyntaxError(err *jsontext.SyntacticError) string {
	cause := err.Err.Error()
	rest := s.data[min(err.ByteOffset, int64(len(s.data))):]
	culprit, size := utf8.DecodeRune(rest)
	switch {
	case errors.Is(err, jsontext.ErrDuplicateName):
		return fmt.Sprintf("the key %q is given twice; keep one", err.JSONPointer.LastToken())
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "the JSON ends too early; was the file cut short?"
	case culprit == 0, culprit == utf8.RuneError && size == 1:
		return cause + "; save the file as UTF-8"
	case culprit == '\\' && !bytes.HasPrefix(rest, []byte(`\"`)): // An escaped quote is wrong only outside a string.
		return cause + `; write each backslash as \\`
	}
	return cause + "; mend the JSON there; it allows no comments, trailing commas or curly quotes"
}

// at gives the file and line of a byte offset.
func (s source) at(offset int64) string {
	if s.isOneLine {
		return s.name
	}
	before := s.data[:min(offset, int64(len(s.data)))]
	return fmt.Sprintf("%s:%d", s.name, 1+bytes.Count(before, []byte("\n")))
}
