package codex

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter/internal/stream"
)

// onImportedRow takes a row of a log that is read alone, in whichever format.
func (r *reader) onImportedRow(kind string, data []byte) error {
	if r.log.session == "" && opensOlderLog(kind, data) {
		r.older = &olderLog{sessionLog: &r.log}
	}
	var err error
	switch {
	case r.older != nil:
		err = r.older.onRow(kind, data)
	case kind == "response_item":
		err = r.log.onRow(kind, data)
		r.noteFinalAnswer(data)
	default:
		err = r.log.onRow(kind, data)
	}
	// Whoever names the session is reading only a part of it, and knows that.
	if kind == "session_meta" && r.Turn.Session == "" {
		r.noteMissingStart(data)
	}
	return err
}

// noteFinalAnswer is for a copy that a hook made, which lacks the row that ends the task.
func (r *reader) noteFinalAnswer(data []byte) {
	var row struct {
		Payload struct {
			Phase string `json:"phase"`
		} `json:"payload"`
	}
	_ = stream.Decode(data, &row) // The log's own reading reports what is wrong with a row.
	if r.log.atWork {
		r.log.finished = row.Payload.Phase == "final_answer"
	}
}

// noteMissingStart leaves a gap if the work began in another log.
func (r *reader) noteMissingStart(heading []byte) {
	var row struct {
		Payload struct {
			Base jsontext.Value `json:"history_base"`
		} `json:"payload"`
	}
	_ = stream.Decode(heading, &row)
	switch {
	case r.log.isSubagent:
		r.Gap("the log is that of a sub-agent, and lacks the steps of the session that started it")
	case row.Payload.Base.Kind() == '{':
		r.Gap("the session was forked or rewound, and its earlier steps are in another log")
	}
}
