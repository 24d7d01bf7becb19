package agentlog

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"github.com/vaultgate/migrate/adapter"
)

// source is a log to read, and how far it is taken on trust.
type source struct {
	origin
	// cameAlong says that it is read because its parent was named.
	cameAlong bool
	// mayBeTakenWhole says that all of it counts if none of it falls within the task.
	mayBeTakenWhole bool
	// mayStartElsewhere says that the folder in which it started is no sign of where the vault is.
	mayStartElsewhere bool
}

// gather gives the logs to read: each where it is now and only once, and sub-agents' after all the others.
// A named log brings its sub-agents' along. The CLI's own threads are left out.
func (r *reader) gather(given []string) []string {
	r.sources = map[string]source{}
	r.subagentGaps = map[string][]adapter.SubagentGap{}
	var sessions, subagents []string
	seen := map[string]bool{}
	add := func(log string, from source) {
		identity := identityOf(log)
		if seen[identity] || from.isHelper || filepath.Base(log) == journalName {
			return
		}
		seen[identity] = true
		r.sources[log] = from
		if from.isSubagent {
			subagents = append(subagents, log)
		} else {
			sessions = append(sessions, log)
		}
	}
	for _, log := range parentsFirst(given) {
		found := originOf(log)
		add(log, source{origin: found, mayBeTakenWhole: r.named, mayStartElsewhere: !r.named})
		if !r.named {
			continue
		}
		since, whole := r.partTakenOf(log)
		for _, subagent := range subagentLogs(log, since) {
			add(subagent, source{origin: originOf(subagent), cameAlong: true, mayBeTakenWhole: whole, mayStartElsewhere: true})
		}
	}
	return append(sessions, subagents...)
}

// parentsFirst gives the logs where they are now, with the users' own sessions first.
func parentsFirst(logs []string) []string {
	var sessions, subagents []string
	for _, log := range logs {
		log = locate(log)
		if isSubagent(log) {
			subagents = append(subagents, log)
		} else {
			sessions = append(sessions, log)
		}
	}
	return append(sessions, subagents...)
}

// partTakenOf says whether a named log is taken whole, or else from when. Its sub-agents' logs follow suit.
func (r *reader) partTakenOf(log string) (since time.Time, whole bool) {
	if len(r.spans) == 0 || clip(log, r.spans) == nil {
		return time.Time{}, true
	}
	earliest := slices.MinFunc(r.spans, func(a, b Span) int { return a.From.Compare(b.From) })
	return earliest.From, false
}

// identityOf is the same for every path to one log.
func identityOf(log string) string {
	absolute, _ := filepath.Abs(log)
	resolved, _ := filepath.EvalSymlinks(absolute)
	return cmp.Or(resolved, log)
}
