package agentlog

import (
	"path/filepath"
	"slices"

	"github.com/vaultgate/migrate/adapter"
)

// settleSubagents closes the gap of each sub-agent whose own log was read, and opens one for any that is at work.
func (r *reader) settleSubagents() {
	isOpen := map[string]bool{} // Several sub-agents may share the words of one gap.
	atWork := r.isAnySubagentAtWork()
	for log, gaps := range r.subagentGaps {
		spare := r.countUnnamedChildren(log)
		for _, gap := range gaps {
			closed := r.isClosed(log, gap)
			if gap.Parent != "" {
				closed = spare > 0
				spare--
			}
			atWork = atWork || r.isAtWorkInBackground(gap)
			isOpen[gap.Gap] = isOpen[gap.Gap] || !closed
		}
	}
	r.Gaps = slices.DeleteFunc(r.Gaps, func(gap string) bool {
		open, isOfSubagent := isOpen[gap]
		return isOfSubagent && !open
	})
	if atWork {
		r.Gaps = append(r.Gaps, "a sub-agent was cut off or is still at work")
	}
}

func (r *reader) isClosed(log string, gap adapter.SubagentGap) bool {
	if gap.Workflow != "" {
		return r.hasWholeWorkflow(log, gap.Workflow)
	}
	return slices.ContainsFunc(r.Logs, func(other string) bool {
		if gap.Thread != "" {
			return r.sources[other].thread == gap.Thread
		}
		matches, _ := filepath.Match(gap.LogName, filepath.Base(other)) // A broken pattern leaves the gap open.
		return matches && r.sources[other].isSubagent && workflowOf(other) == ""
	})
}

func (r *reader) isAtWorkInBackground(gap adapter.SubagentGap) bool {
	return gap.InBackground && slices.ContainsFunc(r.Logs, func(log string) bool {
		return filepath.Base(log) == gap.LogName && !endsInText(log)
	})
}

// countUnnamedChildren counts the logs that were read of a log's own sub-agents, less those that its gaps name.
func (r *reader) countUnnamedChildren(log string) int {
	parent := r.sources[log].thread
	children := map[string]bool{}
	for _, other := range r.Logs {
		if parent != "" && r.sources[other].parentThread == parent {
			children[r.sources[other].thread] = true
		}
	}
	for _, gap := range r.subagentGaps[log] {
		delete(children, gap.Thread)
	}
	return len(children)
}

// isAnySubagentAtWork also sees one that an earlier task started, and of which this task's log says nothing.
func (r *reader) isAnySubagentAtWork() bool {
	asked := map[string]bool{}
	for _, log := range r.Logs {
		if r.sources[log].isSubagent && isMidTurn(log) {
			return true
		}
		run := workflowOf(log)
		if run != "" && !asked[run] && readWorkflow(run).isAtWork() {
			return true
		}
		asked[run] = true
	}
	return false
}
