// Package stream is the plumbing that harnesses share: it reads a CLI's JSON
// lines, turns calls into steps, pairs them with their results and sorts failures into faults.
// It knows no CLI's own events.
package stream

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"math"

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
	known := 0
	var damage firstError
	// unparsed is the error of the latest line. It is forgiven if the time limit cut that line short.
	var unparsed error
	lines := bufio.NewScanner(output.Stdout)
	lines.Buffer(nil, math.MaxInt)
	for number := 1; lines.Scan(); number++ {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		damage.note(unparsed)
		unparsed = nil
		if line[0] != '{' {
			unknown++
			continue
		}
		kind, err := kindOf(line)
		if err != nil {
			unparsed = fmt.Errorf("line %d: %w", number, err)
			continue
		}
		err = handle(kind, line)
		switch {
		case err == nil:
			known++
		case errors.Is(err, ErrUnknown):
			unknown++
		default:
			damage.note(fmt.Errorf("line %d: %w", number, err))
		}
	}
	if !output.TimedOut {
		damage.note(unparsed)
	}
	if err := lines.Err(); err != nil {
		return unknown, err
	}
	if known == 0 {
		damage.note(errNoEvent)
	}
	return unknown, damage.err
}

// firstError keeps the first of the errors that it is given.
type firstError struct{ err error }

func (f *firstError) note(err error) {
	if f.err == nil {
		f.err = err
	}
}
