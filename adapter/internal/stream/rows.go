package stream

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/go-json-experiment/json/jsontext"
)

var (
	errCutShort = errors.New("it is cut short")
	errNoEvent  = errors.New("it holds no known event")
)

// savedRows reads a log that has been through other hands. Its rows may be spread over
// several lines, run together on one, or put in a list, and other text may lie between them.
type savedRows struct {
	handle func(kind string, row []byte) error

	known, unknown int
	// lost is about the first row that could not be used.
	lost firstError
}

// read holds one row at a time, or one list of them.
func (s *savedRows) read(input io.Reader) error {
	lines := bufio.NewScanner(input)
	lines.Buffer(nil, math.MaxInt)
	var piece []byte
	firstLine := 1
	for number := 1; lines.Scan(); number++ {
		line := bytes.TrimLeft(lines.Bytes(), "\ufeff\x00") // A crash can leave zeros where a row was to go.
		if opensRow(line) && !isWithinList(piece) {
			s.readPiece(piece, firstLine)
			piece = piece[:0]
			firstLine = number
		}
		if bytes.HasPrefix(lines.Bytes(), []byte{0}) {
			s.lose(number, errors.New("it has been overwritten with zeros"))
		}
		piece = append(append(piece, line...), '\n')
	}
	s.readPiece(piece, firstLine)
	return lines.Err()
}

func opensRow(line []byte) bool { return len(line) > 0 && (line[0] == '{' || line[0] == '[') }

// isWithinList reports whether the text so far ends where a list's next row would start.
func isWithinList(text []byte) bool {
	text = bytes.TrimSpace(text)
	return bytes.HasSuffix(text, []byte("},")) || bytes.HasSuffix(text, []byte(`":[`)) ||
		bytes.HasSuffix(text, []byte(`": [`)) || string(text) == "["
}

// readPiece takes the rows and the stray lines of some text that starts on a line.
func (s *savedRows) readPiece(text []byte, line int) {
	skip := func(length int) {
		line += bytes.Count(text[:length], []byte("\n"))
		text = text[length:]
	}
	inList := false
	for {
		skip(len(text) - len(bytes.TrimLeft(text, " \t\r\n,")))
		switch {
		case len(text) == 0:
			return
		case opensList(text), inList && text[0] == ']':
			inList = text[0] == '['
			skip(1)
		case text[0] == '{':
			length, err := s.readRow(text, line)
			if err != nil {
				s.lose(line, err)
				return
			}
			skip(length)
		default:
			stray, _, _ := bytes.Cut(text, []byte("\n"))
			s.readStray(stray, line)
			skip(len(stray))
		}
	}
}

func opensList(text []byte) bool {
	return text[0] == '[' && bytes.HasPrefix(bytes.TrimSpace(text[1:]), []byte("{"))
}

// readRow fails only if it cannot tell where the row at the start of text ends.
func (s *savedRows) readRow(text []byte, line int) (length int, err error) {
	input := bytes.NewBuffer(bytes.TrimSpace(text))
	row, err := jsontext.NewDecoder(input, lenient).ReadValue()
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return 0, errCutShort
	}
	if err != nil {
		return 0, errors.New("it is not valid JSON")
	}
	kind, err := kindOf(row)
	if err == nil {
		err = s.handle(kind, row)
	}
	switch {
	case err == nil:
		s.known++
	case errors.Is(err, ErrUnknown):
		s.unknown++
	default:
		s.lose(line, err)
	}
	return len(row), nil
}

// readStray tells a message that was printed among the rows from the end of a row.
func (s *savedRows) readStray(text []byte, line int) {
	s.unknown++
	if bytes.Contains(text, []byte(`":`)) && bytes.HasSuffix(bytes.TrimSpace(text), []byte("}")) {
		s.lose(line, errors.New("its start is missing"))
	}
}

func (s *savedRows) lose(line int, why error) {
	s.lost.note(fmt.Errorf("line %d of the log is damaged (%w)", line, why))
}
