package guard

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/internal/text/textfile"
	"github.com/vaultgate/migrate/schemas"
)

const maxPayloadMiB = 64

// call is a PreToolUse payload.
type call struct {
	Event string         `json:"hook_event_name"`
	Dir   string         `json:"cwd"`
	Tool  string         `json:"tool_name"`
	Input jsontext.Value `json:"tool_input"`
	Turn  string         `json:"turn_id"`

	// arguments is Input, key by key.
	arguments         map[string]jsontext.Value
	namesRoleVariable bool
}

func readPayload(stdin io.Reader) ([]byte, error) {
	payload, err := textfile.ReadAll("the payload", stdin, maxPayloadMiB)
	if errors.Is(err, textfile.ErrTooLarge) {
		return nil, fmt.Errorf("the payload is larger than the limit of %d MiB", maxPayloadMiB)
	}
	if err != nil {
		return nil, errors.Unwrap(err) // The system's own error names stdin already.
	}
	return payload, nil
}

func parseCall(payload []byte) (call, error) {
	text, err := textfile.Decode("the payload", payload)
	if err != nil {
		return call{}, err
	}
	var c call
	if err := decode([]byte(text), &c); err != nil {
		return call{}, fmt.Errorf("the payload is not one JSON object of the PreToolUse form: %w", err)
	}
	if c.Event != "" && c.Event != "PreToolUse" {
		return call{}, fmt.Errorf("the payload is for %q; register the guard under PreToolUse alone", c.Event)
	}
	if c.Tool == "" || c.Input.Kind() != '{' {
		return call{}, errors.New("the payload lacks tool_name or tool_input")
	}
	if err := decode(c.Input, &c.arguments); err != nil {
		return call{}, err
	}
	c.namesRoleVariable = bytes.Contains(c.Input, []byte(schemas.RoleVariable))
	return c, nil
}

// decode allows half a surrogate pair, which a model can write and JavaScript passes on.
func decode[T any](data []byte, into *T) error {
	return json.Unmarshal(data, into, jsontext.AllowInvalidUTF8(true))
}

// isFromCodex tells by the one key that Claude Code does not send.
func (c call) isFromCodex() bool { return c.Turn != "" }

// text gives an argument of the call, or nothing if it is not a string.
func (c call) text(name string) string {
	var text string
	_ = decode(c.arguments[name], &text)
	return text
}
