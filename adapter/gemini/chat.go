package gemini

import (
	"cmp"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// row is a line of the log: its heading, a message, or a change to the history.
type row struct {
	Session string `json:"sessionId"`
	Project string `json:"projectHash"`
	// Messages are in the heading of an older log.
	Messages []jsontext.Value `json:"messages"`

	Set    jsontext.Value `json:"$set"`
	Patch  jsontext.Value `json:"$patch"`
	Rewind jsontext.Value `json:"$rewindTo"`

	ID      string    `json:"id"`
	Type    string    `json:"type"`
	Time    time.Time `json:"timestamp"`
	Content content   `json:"content"`
	Model   string    `json:"model"`
	Tokens  *struct {
		Input    int `json:"input"`
		Cached   int `json:"cached"`
		Output   int `json:"output"`
		Thoughts int `json:"thoughts"`
	} `json:"tokens"`
	Calls []loggedCall `json:"toolCalls"`

	// isOriginal says that the row is no copy of the CLI's, even if it names no model.
	isOriginal bool
}

func (r *row) isHeading() bool { return r.Session != "" && (r.Project != "" || r.Messages != nil) }

func (r *row) changesHistory() bool { return len(r.Set) > 0 || len(r.Patch) > 0 || len(r.Rewind) > 0 }

// said gives the words of a row, or nil if it has none or is the CLI talking to the model.
func (r *row) said() *entry {
	words := r.Content.words
	switch {
	case words == "" || r.Type == "gemini" && r.Model == "" && !r.isOriginal:
		return nil
	case r.Type == "gemini":
		return newText(schemas.MessageStep, words, r.Time)
	case r.Type != "user":
		return newText(schemas.LogStep, words, r.Time)
	case r.Content.result != "" || stream.StartsWith(words, "<session_context>", "System: Please continue."):
		return nil
	}
	return newText(schemas.PromptStep, words, r.Time)
}

type loggedCall struct {
	ID     string         `json:"id"`
	Tool   string         `json:"name"`
	Args   jsontext.Value `json:"args"`
	Status string         `json:"status"`
	Time   time.Time      `json:"timestamp"`
	Result content        `json:"result"`
	Shown  jsontext.Value `json:"resultDisplay"`
}

func (c loggedCall) entry(start time.Time) *entry {
	call := newCall(c.ID, c.Tool, c.Args, start)
	if !slices.Contains([]string{"success", "error", "cancelled"}, c.Status) {
		return call
	}
	call.End = c.Time
	call.given = c.Result.result + c.Result.words
	if c.Status == "error" || stream.StartsWith(call.given, declined...) {
		call.failure = cmp.Or(call.given, c.Status)
	}
	// What is shown is either text or, for a write, a diff.
	if stream.Decode(c.Shown, &call.shown) == nil {
		return call
	}
	var diff struct {
		Path string `json:"filePath"`
	}
	if stream.Decode(c.Shown, &diff) == nil {
		call.written = diff.Path
	}
	return call
}

// content is a message or a result, which comes as a string or in parts.
type content struct {
	words  string
	result string
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return stream.Decode(data, &c.words)
	}
	if data[0] == '{' { // One part may stand for a list of one.
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	var parts []struct {
		Text   string `json:"text"`
		Result struct {
			Response struct {
				Output string `json:"output"`
				Error  string `json:"error"`
			} `json:"response"`
		} `json:"functionResponse"`
	}
	err := stream.Decode(data, &parts)
	for _, part := range parts {
		c.words += part.Text
		c.result += part.Result.Response.Error + part.Result.Response.Output
	}
	return err
}

// chat is what one log file says. A message is written again whenever it grows, and its last row counts.
type chat struct {
	session string
	rows    []*row
}

func (c *chat) handle(kind string, data []byte) error {
	if !slices.Contains([]string{"", "user", "gemini", "info", "warning", "error"}, kind) {
		return stream.ErrUnknown
	}
	var r row
	if err := stream.Decode(data, &r); err != nil {
		return err
	}
	switch {
	case r.isHeading():
		c.session = r.Session
		return c.addDocument(r.Messages)
	case c.session == "":
		return stream.ErrUnknown
	case r.changesHistory(): // What the model is later made to forget still happened.
	case r.ID == "" || kind == "":
		return stream.ErrUnknown
	default:
		c.addMessage(&r)
	}
	return nil
}

func (c *chat) addMessage(r *row) {
	earlier := slices.IndexFunc(c.rows, func(old *row) bool { return old.ID == r.ID })
	switch {
	case earlier < 0:
		c.rows = append(c.rows, r)
	case r.Model != "": // Without one, the row is the CLI's own copy of the message.
		c.rows[earlier] = r
	}
}
