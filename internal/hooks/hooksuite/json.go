package hooksuite

import (
	"bytes"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/schemas"
)

// lenient takes what JavaScript's parser takes.
func lenient() json.Options {
	return json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// members gives the keys and values of a JSON object, and nil for anything else.
func members(data []byte) map[string]jsontext.Value {
	var all map[string]jsontext.Value
	if err := json.Unmarshal(data, &all, lenient()); err != nil {
		return nil
	}
	return all
}

// asText gives a JSON string's content, and any other value as it is written.
func asText(value jsontext.Value) string {
	var content string
	if err := json.Unmarshal(value, &content, lenient()); err != nil {
		return string(value)
	}
	return content
}

func isNull(value jsontext.Value) bool { return value.Kind() == 'n' }

// decodeOrExplain decodes JSON, or says on one line why it does not fit its schema.
func decodeOrExplain(data []byte, into schemas.Document) (faults string) {
	value := jsontext.Value(bytes.Clone(data))
	if err := value.Compact(lenient()); err != nil {
		return "it is not one JSON object"
	}
	err := schemas.Read("JSON", bytes.NewReader(bytes.ToValidUTF8(value, nil)), into)
	if err == nil {
		return ""
	}
	if invalid, ok := errors.AsType[*schemas.InvalidError](err); ok {
		return strings.Join(invalid.Faults, "; ")
	}
	return err.Error()
}
