package agentlog

import (
	"bufio"
	"bytes"
	"cmp"
	"iter"
	"os"
	"slices"
	"time"

	"github.com/vaultgate/migrate/adapter/internal/stream"
)

// row is a line of a log, with as much of it as says when and where it was written.
type row struct {
	Type    string    `json:"type"`
	Time    time.Time `json:"timestamp"`
	Dir     string    `json:"cwd"`
	Payload struct {
		Type string `json:"type"`
		Dir  string `json:"cwd"`
	} `json:"payload"`
	line []byte
}

// rows yields the lines of a log. It leaves it to the harness's reader to say what is wrong with a log.
func rows(log string) iter.Seq[row] {
	return func(yield func(row) bool) {
		file, err := os.Open(log)
		if err != nil {
			return
		}
		defer file.Close()
		lines := bufio.NewReader(file)
		for {
			line, readErr := lines.ReadBytes('\n')
			line = bytes.TrimPrefix(line, []byte("\ufeff"))
			r := row{line: line}
			_ = stream.Decode(line, &r)
			if !yield(r) || readErr != nil {
				return
			}
		}
	}
}

// opensSession, namesModel and boundsTurn know the rows of a log that names its model only once a turn.

func (r row) opensSession() bool { return r.Type == "session_meta" }

func (r row) namesModel() bool { return r.Type == "turn_context" }

func (r row) boundsTurn() bool {
	return slices.Contains([]string{"task_started", "task_complete", "turn_aborted"}, r.Payload.Type)
}

// isMidTurn reports whether a log that marks its turns has one that began and has not ended.
func isMidTurn(log string) bool {
	midTurn := false
	for r := range rows(log) {
		if r.boundsTurn() {
			midTurn = r.Payload.Type == "task_started"
		}
	}
	return midTurn
}

// endsInText reports whether the agent had the last word in a log that does not mark its turns.
func endsInText(log string) bool {
	var last row
	for r := range rows(log) {
		if r.Type == "user" || r.Type == "assistant" {
			last = r
		}
	}
	var reply struct {
		Message struct {
			Content []struct {
				Type string `json:"type"`
			} `json:"content"`
		} `json:"message"`
	}
	_ = stream.Decode(last.line, &reply)
	blocks := reply.Message.Content
	return last.Type == "assistant" && len(blocks) > 0 && blocks[len(blocks)-1].Type == "text"
}

// sessionDir is the folder in which a log's session started, if the log says.
func sessionDir(log string) string {
	for r := range rows(log) {
		if dir := cmp.Or(r.Dir, r.Payload.Dir); dir != "" {
			return dir
		}
	}
	return ""
}

// Span is a stretch of time.
type Span struct{ From, To time.Time }

// holds allows for a log's rounding and no more, since the task before may have ended a moment ago.
func (s Span) holds(t time.Time) bool {
	precision := time.Millisecond
	if t.Nanosecond() == 0 {
		precision = time.Second
	}
	return !t.Before(s.From.Truncate(precision)) && !t.After(s.To)
}

// clip cuts a log down to the spans, so that its models and gaps are the task's and not the whole session's.
// It gives nil if the log has times and none is within them.
func clip(log string, spans []Span) *bytes.Buffer {
	var part bytes.Buffer
	// A task may begin in the middle of a turn, after the row that names its model. So that row is held back.
	var modelRow []byte
	keep := true // A row with no time goes with the one before it.
	var hasTimes, anyWithin bool
	for r := range rows(log) {
		if !r.Time.IsZero() {
			keep = slices.ContainsFunc(spans, func(s Span) bool { return s.holds(r.Time) })
			hasTimes = true
			anyWithin = anyWithin || keep
		}
		if r.boundsTurn() {
			modelRow = nil
		}
		if keep || r.opensSession() {
			part.Write(modelRow)
			part.Write(r.line)
			modelRow = nil
		} else if r.namesModel() {
			modelRow = r.line
		}
	}
	if hasTimes && !anyWithin {
		return nil
	}
	return &part
}
