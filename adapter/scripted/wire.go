package scripted

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// wire is one provider's format.
type wire interface {
	parse(r *http.Request, body []byte) (conversation, error)
	// reply plays a step as server-sent events, under an id that no other reply has.
	reply(id int, c conversation, step Step) string
	// errorBody is the body of the HTTP error for a [Fail] step.
	errorBody(step Step) object
}

// object is JSON that is only ever written.
type object = map[string]any

// toolCall is a step in the terms of one CLI's tools.
type toolCall struct {
	name string
	args object
}

// messageText comes as a string or in blocks.
type messageText string

func (t *messageText) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(t))
	}
	var blocks []struct {
		Text messageText `json:"text"`
	}
	err := json.Unmarshal(data, &blocks)
	for _, block := range blocks {
		*t += block.Text
	}
	return err
}

// encode panics only on a value that is no JSON. A path can be any bytes.
func encode(value object) string {
	data, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err)
	}
	return string(data)
}

// events names each event by its type, if it has one.
func events(list ...object) string {
	var text strings.Builder
	for _, event := range list {
		if kind, named := event["type"]; named {
			fmt.Fprintf(&text, "event: %s\n", kind)
		}
		fmt.Fprintf(&text, "data: %s\n\n", encode(event))
	}
	return text.String()
}
