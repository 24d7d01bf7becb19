package ruletest

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/internal/text/textfile"
)

const maxFileMiB = 4

func readText(path string) (string, error) {
	data, err := textfile.Bytes(path, maxFileMiB)
	if err != nil {
		return "", err
	}
	return textfile.Decode(path, data)
}

func readMarkdown(path string) (lines, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	return parseMarkdown(path, text)
}

// errorAt names the file and the line of a fault.
func errorAt(path string, line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", path, line, fmt.Errorf(format, args...))
}

// jsonError finds the line of an error in decoding text, which starts on firstLine of its file.
func jsonError(path string, firstLine int, text string, err error) error {
	lineAt := func(offset int64) int {
		before := text[:min(int(offset), len(text))]
		return firstLine + strings.Count(before, "\n")
	}
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		field := cmp.Or(wrong.JSONPointer.LastToken(), "the value")
		wanted := typeInWords(wrong.GoType)
		return errorAt(path, lineAt(wrong.ByteOffset), "%s has the wrong type; it must be %s", field, wanted)
	}
	if broken, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return errorAt(path, lineAt(broken.ByteOffset), "not JSON: %w", broken.Err)
	}
	return errorAt(path, firstLine, "%w", err)
}

func typeInWords(wanted reflect.Type) string {
	switch wanted.Kind() {
	case reflect.Int:
		return "a whole number, such as 5"
	case reflect.Float64:
		return "a number, with no quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "text in double quotes"
	case reflect.Slice:
		return "a list"
	}
	return "an object"
}
