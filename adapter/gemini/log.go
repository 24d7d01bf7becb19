package gemini

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/schemas"
)

// logged is what a session's logs say from some time on.
type logged struct {
	entries []*entry
	// models are the names that the CLI asked for, and that answered the main agent.
	models    []string
	usage     schemas.Usage
	subagents int
	// prompted says that the CLI took a prompt.
	prompted bool
	// unsent says that it never passed on the results of the last calls.
	unsent bool
	// nextRequest is about as many tokens as those results would have brought the context to.
	nextRequest int

	unknownRows int
	damage      error
}

// addMain takes the main agent's rows.
func (l *logged) addMain(rows []*row) {
	for _, r := range rows {
		if said := r.said(); said != nil {
			l.entries = append(l.entries, said)
		}
		if r.Model != "" && !slices.Contains(l.models, r.Model) {
			l.models = append(l.models, r.Model)
		}
		l.addCallsAndUsage(r)
		l.follow(r)
	}
}

// addSubagent takes what a sub-agent did and used, but not what it said.
func (l *logged) addSubagent(rows []*row) {
	if len(rows) > 0 {
		l.subagents++
	}
	for _, r := range rows {
		l.addCallsAndUsage(r)
	}
}

func (l *logged) addCallsAndUsage(r *row) {
	for _, call := range r.Calls {
		l.entries = append(l.entries, call.entry(r.Time))
	}
	if r.Tokens != nil {
		l.usage = l.usage.Plus(tokens(r.Tokens.Input, r.Tokens.Cached, r.Tokens.Output, r.Tokens.Thoughts))
	}
}

// follow notes how far the main agent's conversation got.
func (l *logged) follow(r *row) {
	const charactersPerToken = 4 // the CLI's own estimate
	switch r.Type {
	case "user":
		if r.said() != nil {
			l.prompted = true
		}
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

// readLogs reads a session's log from a trial's home folder, then those of its sub-agents.
// It keeps whatever can be read, and notes the first damage.
func readLogs(home string, init *event) logged {
	const chats = ".gemini/tmp/*/chats/"
	main, _ := fs.Glob(os.DirFS(home), fmt.Sprintf("%ssession-*-%.8s.jsonl", chats, init.Session))
	subagents, _ := fs.Glob(os.DirFS(home), chats+init.Session+"/*.jsonl")
	var l logged
	if len(main) == 0 {
		l.damage = errors.New("it is missing")
	}
	for _, name := range main {
		l.addMain(l.readRows(home, name, init.Time))
	}
	for _, name := range subagents {
		l.addSubagent(l.readRows(home, name, init.Time))
	}
	return l
}

// readRows gives one file's messages, less those of earlier turns.
func (l *logged) readRows(home, name string, since time.Time) []*row {
	var c chat
	unknown, err := setup.ReadLog(home, name, c.handle)
	l.unknownRows += unknown
	if l.damage == nil {
		l.damage = err
	}
	return slices.DeleteFunc(c.rows, func(r *row) bool { return r.Time.Before(since) })
}
