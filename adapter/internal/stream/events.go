// Package stream is the plumbing that harnesses share: it reads a CLI's JSON
// lines, turns calls into steps, pairs them with their results and sorts failures into faults.
// It knows no CLI's own events.
package stream

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter"
)

// ErrUnknown is a handler's answer to an event that it does not know.
var ErrUnknown = errors.New("unknown event")

// Events passes each JSON object in output.Stdout to handle, with its "type".
// It holds one line at a time, so handle must not keep event.
//
// Unknown events and stray text are passed over and counted. A damaged event may
// hide a call, so it is an error, as is output with no known event. Reading goes
// on after an error, because what follows is still evidence.
func Events(output adapter.Output, handle func(kind string, event []byte) error) (unknown int, err error) {
	var known int
	var broken error // the previous line's, forgiven if the time limit cut it short
	lines := bufio.NewScanner(output.Stdout)
	lines.Buffer(nil, math.MaxInt)
	for number := 1; lines.Scan(); number++ {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		err, broken = cmp.Or(err, broken), nil
		if line[0] != '{' {
			unknown++
			continue
		}
		var head struct {
			Type string `json:"type"`
		}
		if cause := Decode(line, &head); cause != nil {
			broken = fmt.Errorf("line %d: %w", number, cause)
			continue
		}
		switch cause := handle(head.Type, line); {
		case cause == nil:
			known++
		case errors.Is(cause, ErrUnknown):
			unknown++
		default:
			err = cmp.Or(err, fmt.Errorf("line %d: %w", number, cause))
		}
	}
	if output.TimedOut {
		broken = nil
	}
	if err = cmp.Or(lines.Err(), err, broken); err == nil && known == 0 {
		err = errors.New("it holds no known event")
	}
	return unknown, err
}

// Decode reads a CLI's JSON, whose strings may be cut in the middle of a character.
func Decode[T any](data []byte, into *T) error {
	return json.Unmarshal(data, into, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// Text comes as a string, or in parts of which some are text.
type Text string

// UnmarshalJSON puts each part on a line of its own.
func (t *Text) UnmarshalJSON(data []byte) error {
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
