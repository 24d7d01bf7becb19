package agentlog

import (
	"bufio"
	"bytes"
	"cmp"
	"iter"
	"os"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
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

// rows leaves it to the harness's reader to say what is wrong with a log.
func rows(log string) iter.Seq[row] {
	return func(yield func(row) bool) {
		file, err := os.Open(log)
		if err != nil {
			return
		}
		defer file.Close()
		for lines := bufio.NewReader(file); err == nil; {
			var r row
			r.line, err = lines.ReadBytes('\n')
			_ = json.Unmarshal(r.line, &r, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
			if !yield(r) {
				return
			}
		}
	}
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
	var turn []byte // Codex names the model once a turn, and a task may begin in the middle of one.
	keep, timed, timely := true, false, false
	for r := range rows(log) {
		if !r.Time.IsZero() {
			keep = slices.ContainsFunc(spans, func(s Span) bool { return s.holds(r.Time) })
			timed, timely = true, timely || keep
		}
		if slices.Contains([]string{"task_started", "task_complete", "turn_aborted"}, r.Payload.Type) {
			turn = nil
		}
		if keep || r.Type == "session_meta" {
			part.Write(turn)
			part.Write(r.line)
			turn = nil
		} else if r.Type == "turn_context" {
			turn = r.line
		}
	}
	if timed && !timely {
		return nil
	}
	return &part
}
