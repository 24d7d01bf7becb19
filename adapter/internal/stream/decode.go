package stream

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Decode reads a CLI's JSON, whose strings may be cut in the middle of a character.
func Decode[T any](data []byte, into *T) error { return json.Unmarshal(data, into, lenient) }

func kindOf(event []byte) (string, error) {
	var head struct {
		Type string `json:"type"`
	}
	err := Decode(event, &head)
	return head.Type, err
}

// Text comes as a string, or in parts of which some are text. An object stays as its JSON.
type Text string

// UnmarshalJSON puts each part on a line of its own.
func (t *Text) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		*t = Text(data)
		return nil
	}
	if data[0] != '[' {
		return Decode(data, (*string)(t))
	}
	var parts []struct {
		Text string `json:"text"`
	}
	err := Decode(data, &parts)
	var lines []string
	for _, part := range parts {
		lines = append(lines, part.Text)
	}
	*t = Text(strings.Join(lines, "\n"))
	return err
}
