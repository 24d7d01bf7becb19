package gemini

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// row is a line of the log: its heading, a message, or a change to the history.
type row struct {
	Session string `json:"sessionId"`
	Project string `json:"projectHash"`
	// Changes are passed over, since what the model is later made to forget still happened.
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

// content is a message or a result, which comes as a string or in parts.
type content struct{ words, result string }

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return stream.Decode(data, &c.words)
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
	switch i := slices.IndexFunc(c.rows, func(old *row) bool { return old.ID == r.ID }); {
	case r.Session != "" && r.Project != "":
		c.session = r.Session
	case c.session != "" && len(r.Set)+len(r.Patch)+len(r.Rewind) > 0:
	case c.session == "" || r.ID == "" || kind == "":
		return stream.ErrUnknown
	case i < 0:
		c.rows = append(c.rows, &r)
	case r.Model != "": // without one, it is the CLI's retelling
		c.rows[i] = &r
	}
	return nil
}

// logged is what a session's logs say from some time on.
type logged struct {
	entries []*entry
	// models are the names that the CLI asked for, and that answered the main agent.
	models    []string
	usage     schemas.Usage
	subagents int
	// prompted says that the CLI took a prompt, and unsent that it never passed on the results of the last calls.
	prompted, unsent bool
	// nextRequest is about as many tokens as those results would have brought the context to.
	nextRequest int
}

func (l *logged) add(c *chat, since time.Time, subagent bool) {
	rows := slices.DeleteFunc(c.rows, func(r *row) bool { return r.Time.Before(since) })
	if subagent && len(rows) > 0 {
		l.subagents++
	}
	for _, r := range rows {
		if k := r.Tokens; k != nil {
			l.usage = l.usage.Plus(tokens(k.Input, k.Cached, k.Output, k.Thoughts))
		}
		if said := r.said(); said != nil && !subagent {
			l.entries = append(l.entries, said)
		}
		if r.Model != "" && !subagent && !slices.Contains(l.models, r.Model) {
			l.models = append(l.models, r.Model)
		}
		for _, call := range r.Calls {
			l.entries = append(l.entries, call.entry(r.Time))
		}
		if !subagent {
			l.follow(r)
		}
	}
}

// follow notes how far the main agent's conversation got.
func (l *logged) follow(r *row) {
	const charactersPerToken = 4 // the CLI's own estimate
	switch r.Type {
	case "user":
		l.prompted = l.prompted || r.said() != nil
		l.unsent = false
	case "gemini":
		l.unsent = len(r.Calls) > 0
		l.nextRequest = 0
		if r.Tokens != nil {
			l.nextRequest = r.Tokens.Input
		}
		for _, call := range r.Calls {
			l.nextRequest += len(call.Result.result) / charactersPerToken
		}
	}
}

func (r *row) said() *entry {
	words := r.Content.words
	switch {
	case words == "" || r.Type == "gemini" && r.Model == "":
		return nil
	case r.Type == "gemini":
		return newText(schemas.MessageStep, words, r.Time)
	case r.Type != "user":
		return newText(schemas.LogStep, words, r.Time)
	case r.Content.result != "" || strings.HasPrefix(words, "<session_context>"):
		return nil
	}
	return newText(schemas.PromptStep, words, r.Time)
}

func (c loggedCall) entry(start time.Time) *entry {
	call := newCall(c.ID, c.Tool, c.Args, start)
	if !slices.Contains([]string{"success", "error", "cancelled"}, c.Status) {
		return call
	}
	call.End, call.given = c.Time, c.Result.result+c.Result.words
	if c.Status == "error" {
		call.failure = cmp.Or(call.given, c.Status)
	}
	var diff struct {
		Path string `json:"filePath"`
	}
	if stream.Decode(c.Shown, &call.shown) != nil && stream.Decode(c.Shown, &diff) == nil {
		call.written = diff.Path
	}
	return call
}

// readLogs reads a session's log from a trial's home folder, then those of its sub-agents.
func readLogs(home string, init *event) (l logged, unknown int, err error) {
	const chats = ".gemini/tmp/*/chats/"
	main, _ := fs.Glob(os.DirFS(home), fmt.Sprintf("%ssession-*-%.8s.jsonl", chats, init.Session))
	subagents, _ := fs.Glob(os.DirFS(home), chats+init.Session+"/*.jsonl")
	if len(main) == 0 {
		err = errors.New("it is missing")
	}
	for i, name := range slices.Concat(main, subagents) {
		var c chat
		count, damage := setup.ReadLog(home, name, c.handle)
		unknown, err = unknown+count, cmp.Or(err, damage)
		l.add(&c, init.Time, i >= len(main))
	}
	return l, unknown, err
}
