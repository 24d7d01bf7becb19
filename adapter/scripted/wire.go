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
	errorBody(step Step) string
}

// toolCall is a step in the terms of one CLI's tools.
type toolCall struct {
	name string
	// args is a JSON object.
	args string
}

// noSuchTool is the call for a step that a CLI has no tool for. The CLI refuses it.
var noSuchTool = toolCall{args: "{}"}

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

// quote gives text as a JSON string.
func quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // It mends text that is not UTF-8, as a path may be.
	return string(quoted)
}

// event is one server-sent event, whose JSON must be on one line. It panics on a template that is no JSON.
func event(data string) string {
	line := jsontext.Value(data)
	if err := line.Compact(); err != nil {
		panic(err)
	}
	return fmt.Sprintf("data: %s\n\n", line)
}

// namedEvent has its kind both as its name and as the first member of its object. Members are the others.
func namedEvent(kind string, members ...string) string {
	members = append([]string{`"type": ` + quote(kind)}, members...)
	return "event: " + kind + "\n" + event("{"+strings.Join(members, ",")+"}")
}
