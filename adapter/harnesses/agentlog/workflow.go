package agentlog

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/adapter/internal/stream"
)

// Claude Code keeps a run of a workflow in SESSION/subagents/workflows/RUN/: a log for each agent, and a journal.
// When the run is over, it sums it up in SESSION/workflows/RUN.json.
const (
	workflowsFolder = "workflows"
	journalName     = "journal.jsonl"
)

// workflow is what the journal of a run says.
type workflow struct {
	folder string
	// outcomes holds the type of the latest entry for each agent.
	outcomes map[string]string
	damaged  bool
}

// workflowOf gives the folder of the run that a log is part of, or "".
func workflowOf(log string) string {
	folder := filepath.Dir(identityOf(log))
	if filepath.Base(filepath.Dir(folder)) != workflowsFolder || subagentFolderAbove(log) == "" {
		return ""
	}
	return folder
}

func readWorkflow(folder string) workflow {
	run := workflow{folder: folder, outcomes: map[string]string{}}
	for r := range rows(filepath.Join(folder, journalName)) {
		var entry struct {
			Agent string `json:"agentId"`
		}
		if len(bytes.TrimSpace(r.line)) > 0 && stream.Decode(r.line, &entry) != nil {
			run.damaged = true
		}
		if entry.Agent != "" {
			run.outcomes[entry.Agent] = r.Type
		}
	}
	return run
}

// isAtWork reports whether an agent has started and not ended, in a run that has not been stopped.
func (w workflow) isAtWork() bool {
	return slices.Contains(slices.Collect(maps.Values(w.outcomes)), "started") && !w.isSummedUp()
}

// isSummedUp reports whether the run is known to be over. An older summary is of the time before it was resumed.
func (w workflow) isSummedUp() bool {
	session := filepath.Dir(filepath.Dir(filepath.Dir(w.folder)))
	summary, err := os.Stat(filepath.Join(session, workflowsFolder, filepath.Base(w.folder)+".json"))
	if err != nil {
		return false
	}
	journal, err := os.Stat(filepath.Join(w.folder, journalName))
	return err == nil && !summary.ModTime().Before(journal.ModTime())
}

// hasWholeWorkflow reports whether a session has runs that match a pattern, and every agent's log in each of them.
func (r *reader) hasWholeWorkflow(log, pattern string) bool {
	found := false
	for _, subagents := range subagentFolders(log) {
		runs := filepath.Join(subagents, workflowsFolder)
		names, _ := fs.Glob(os.DirFS(runs), pattern) // A broken pattern leaves the gap open.
		for _, name := range names {
			if !r.hasEveryLogOf(readWorkflow(filepath.Join(runs, name))) {
				return false
			}
			found = true
		}
	}
	return found
}

func (r *reader) hasEveryLogOf(run workflow) bool {
	if len(run.outcomes) == 0 {
		return run.isSummedUp() // Its first agent may be about to start.
	}
	for agent, outcome := range run.outcomes {
		log := filepath.Join(run.folder, "agent-"+agent+logSuffix)
		if !slices.Contains(r.Logs, log) && !r.isIdleLog(log, outcome) {
			return false
		}
	}
	return !run.damaged && !run.isAtWork()
}

// isIdleLog reports whether a log that gave the task no step is sound: its agent worked earlier, or never answered.
func (r *reader) isIdleLog(log, outcome string) bool {
	if outcome != "result" {
		return sessionDir(log) != ""
	}
	_, _, err := harnesses.Identify(log)
	return err == nil && clip(log, r.spans) == nil
}
