package agentlog

import (
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// logIndex finds the parents among a list of logs. It opens a log only when asked about it, and only once.
type logIndex struct {
	logs    []string
	origins map[string]origin
	// byThread holds the logs that have been opened or looked for.
	byThread map[string]string
}

func newLogIndex(logs []string) *logIndex {
	return &logIndex{logs: logs, origins: map[string]origin{}, byThread: map[string]string{}}
}

func (x *logIndex) origin(log string) origin {
	found, known := x.origins[log]
	if !known {
		found = originOf(log)
		x.origins[log] = found
		if found.thread != "" && x.byThread[found.thread] == "" {
			x.byThread[found.thread] = log
		}
	}
	return found
}

// parent gives the log of the agent that started a log's sub-agent, or "".
func (x *logIndex) parent(log string) string {
	child := x.origin(log)
	if child.parentThread == "" {
		return child.parentLog
	}
	if _, known := x.byThread[child.parentThread]; !known {
		x.byThread[child.parentThread] = ""
		for _, other := range x.logs {
			if strings.Contains(filepath.Base(other), child.parentThread) {
				x.origin(other)
			}
		}
	}
	return x.byThread[child.parentThread]
}

// lineage lists a log, its parent's, and so on upwards.
func (x *logIndex) lineage(log string) []string {
	var lineage []string
	for log != "" && !slices.Contains(lineage, log) {
		lineage = append(lineage, log)
		log = x.parent(log)
	}
	return lineage
}

// subagentLogs lists the logs of a session's sub-agents, and of theirs, that were written to since a time.
func subagentLogs(log string, since time.Time) []string {
	session := originOf(log)
	if session.thread == "" {
		return writtenSince(logsIn(subagentFolders(log)), since)
	}
	index := newLogIndex(append(logsBeside(log), logsIn(foldersAround(log))...))
	index.origin(log)
	recent := writtenSince(index.logs, since)
	for _, other := range recent {
		index.origin(other) // A copy may have any name, so it is known as a parent only once it has been opened.
	}
	return slices.DeleteFunc(recent, func(other string) bool {
		return !slices.Contains(index.lineage(other)[1:], log)
	})
}
