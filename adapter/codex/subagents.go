package codex

import (
	"cmp"
	"slices"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
)

// The CLI has two sets of tools for sub-agents, and chooses by the model. Each set reports in items of its own.
const (
	collaborationItem = "CollabAgentToolCall"
	activityItem      = "SubAgentActivity"
	// streamedCollaborationItem stands for both in the stream.
	streamedCollaborationItem = "collab_tool_call"

	spawnTool = "spawn_agent"
)

// owner gives the session that a sub-agent worked for, from the row that opens its log.
func (p *payload) owner() (session string, isSubagent bool) {
	var source struct {
		Subagent struct {
			Spawn struct {
				Parent string `json:"parent_thread_id"`
			} `json:"thread_spawn"`
		} `json:"subagent"`
	}
	_ = stream.Decode(p.Source, &source) // The source of any other thread has another shape.
	parent := cmp.Or(p.Parent, source.Subagent.Spawn.Parent)
	if parent == "" {
		return "", false
	}
	if p.Session == "" || p.Session == p.ID {
		return parent, true
	}
	return p.Session, true
}

// noteSubagents takes the threads that an item shows at work. To wait for one, or leave it a message, shows nothing.
func (l *sessionLog) noteSubagents(it *item) {
	var threads []string
	switch {
	case it.Type == activityItem && (it.Kind == "started" || it.Kind == "completed" || l.isFollowUp(it.ID)):
		threads = []string{it.Thread}
	case it.Type == collaborationItem && (it.Tool == spawnTool || it.Tool == "send_input"):
		threads = it.Receivers
	default:
		return
	}
	if it.Kind == "started" || it.Tool == spawnTool {
		l.noteSpawnReported(it.ID)
	}
	if it.Status != "failed" {
		l.subagents = append(l.subagents, threads...)
	}
}

// noteSpawnReported finds the call behind an item. An item that a script made has an id of its own.
func (l *sessionLog) noteSpawnReported(itemID string) {
	for _, c := range slices.Backward(l.calls) {
		if c.id == itemID || (c.Tool == scriptTool && c.uses(spawnTool)) {
			c.spawnReported = true
			return
		}
	}
}

func (l *sessionLog) isFollowUp(callID string) bool {
	return slices.ContainsFunc(l.calls, func(c *call) bool { return c.id == callID && c.Tool == "followup_task" })
}

// subagentGaps has a gap for each sub-agent that was set to work, whether or not the log says which it was.
// Streamed are the threads that the stream named.
func (l *sessionLog) subagentGaps(streamed ...string) []adapter.SubagentGap {
	const elsewhere = "a sub-agent's steps are in a log of its own"
	var gaps []adapter.SubagentGap
	threads := slices.Concat(l.subagents, streamed)
	for _, c := range l.calls {
		if !c.uses(spawnTool) || c.spawnReported {
			continue
		}
		thread, mayHaveStarted := c.spawned()
		if thread != "" {
			threads = append(threads, thread)
		} else if mayHaveStarted {
			gaps = append(gaps, adapter.SubagentGap{Gap: elsewhere, Parent: l.session})
		}
	}
	slices.Sort(threads)
	for _, thread := range slices.Compact(threads) {
		gaps = append(gaps, adapter.SubagentGap{Gap: elsewhere + ", that of the thread " + thread, Thread: thread})
	}
	return gaps
}

// spawned reads what a call to spawn_agent was told. The CLI answers in JSON, or says in words why it started nothing.
func (c *call) spawned() (thread string, mayHaveStarted bool) {
	if c.Tool == scriptTool || c.Output == "" {
		return "", true
	}
	var result struct {
		Thread string `json:"agent_id"`
	}
	err := stream.Decode([]byte(c.Output), &result)
	return result.Thread, err == nil
}
