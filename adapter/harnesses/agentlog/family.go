package agentlog

import (
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// shelf is a list of logs, among which it finds parents. It opens a log only when asked about it, and only once.
type shelf struct {
	logs    []string
	origins map[string]origin
	// byThread holds the logs that have been opened or looked for.
	byThread map[string]string
}

func newShelf(logs []string) *shelf {
	return &shelf{logs: logs, origins: map[string]origin{}, byThread: map[string]string{}}
}

func (s *shelf) origin(log string) origin {
	found, known := s.origins[log]
	if !known {
		found = originOf(log)
		s.origins[log] = found
		if found.thread != "" && s.byThread[found.thread] == "" {
			s.byThread[found.thread] = log
		}
	}
	return found
}

// parent gives the log of the agent that started a log's sub-agent, or "".
func (s *shelf) parent(log string) string {
	child := s.origin(log)
	if child.parentThread == "" {
		return child.parentLog
	}
	if _, known := s.byThread[child.parentThread]; !known {
		s.byThread[child.parentThread] = ""
		for _, other := range s.logs {
			if strings.Contains(filepath.Base(other), child.parentThread) {
				s.origin(other)
			}
		}
	}
	return s.byThread[child.parentThread]
}

// lineage lists a log, its parent's, and so on upwards.
func (s *shelf) lineage(log string) []string {
	var lineage []string
	for log != "" && !slices.Contains(lineage, log) {
		lineage = append(lineage, log)
		log = s.parent(log)
	}
	return lineage
}

// subagentLogs lists the logs of a session's sub-agents, and of theirs, that were written to since a time.
func subagentLogs(log string, since time.Time) []string {
	session := originOf(log)
	if session.thread == "" {
		return writtenSince(logsIn(subagentFolders(log)), since)
	}
	kept := newShelf(append(logsBeside(log), logsIn(foldersAround(log))...))
	kept.origin(log)
	recent := writtenSince(kept.logs, since)
	for _, other := range recent {
		kept.origin(other) // A copy may have any name, so it is known as a parent only once it has been opened.
	}
	return slices.DeleteFunc(recent, func(other string) bool {
		return !slices.Contains(kept.lineage(other)[1:], log)
	})
}
