package agentlog

import (
	"cmp"
	"slices"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/schemas"
)

// Session is the part of one conversation that falls within a task, with that of its sub-agents.
type Session struct {
	ID string
	// Program is the name of the CLI that kept its logs.
	Program string
	Logs    []string
	// Models answered the main agent. There are none if only a sub-agent's log was read.
	Models []string
	// Steps spell the vault's path as [Account.Root] does.
	Steps []schemas.Step
	// Placed means that its own log shows it at work in the vault during the task. Any other was only said to be.
	Placed bool
}

// addSession joins one log's part to the session that it belongs to.
func (r *reader) addSession(part Session) {
	i := slices.IndexFunc(r.Sessions, func(s Session) bool {
		return s.ID == part.ID && s.ID != "" && (len(s.Models) == 0 || len(part.Models) == 0)
	})
	if i < 0 {
		r.Sessions = append(r.Sessions, part)
		return
	}
	session := &r.Sessions[i]
	session.Program = cmp.Or(session.Program, part.Program)
	session.Logs = append(session.Logs, part.Logs...)
	session.Models = append(session.Models, part.Models...)
	session.Steps = append(session.Steps, part.Steps...)
	session.Placed = session.Placed || part.Placed
}

// sessionOf gives the id of the session at the top, for a sub-agent that has an id of its own.
func (r *reader) sessionOf(log string, reply adapter.Reply) string {
	parents := map[string]string{}
	for _, source := range r.sources {
		parents[source.thread] = source.parentThread
	}
	id := cmp.Or(r.sources[log].parentThread, reply.Session)
	for range parents { // Damaged logs could name each other for ever.
		id = cmp.Or(parents[id], id)
	}
	return id
}

// isPlaced reports whether steps that started in dir were surely taken in the vault, and within the task.
func (r *reader) isPlaced(dir string, steps []schemas.Step) bool {
	root, _ := splitAtRoot(dir, r.givenRoots)
	return root != "" && slices.ContainsFunc(steps, func(step schemas.Step) bool {
		isAgents := step.Kind != schemas.PromptStep && step.Kind != schemas.LogStep
		return isAgents && slices.ContainsFunc(r.spans, func(span Span) bool { return span.holds(step.Start) })
	})
}

func programOf(harness string) string {
	infos := harnesses.Infos()
	i := slices.IndexFunc(infos, func(info adapter.Info) bool { return info.Name == harness })
	if i < 0 {
		return ""
	}
	return infos[i].Program
}

// InOrder gives the steps of several sessions in the order in which they started.
func InOrder(sessions []Session) []schemas.Step {
	var steps []schemas.Step
	logs := 0
	for _, session := range sessions {
		steps = append(steps, session.Steps...)
		logs += len(session.Logs)
	}
	if logs > 1 { // One log knows its own order best.
		slices.SortStableFunc(steps, func(a, b schemas.Step) int { return a.Start.Compare(b.Start) })
	}
	return steps
}
