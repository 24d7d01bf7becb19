package agentlog

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/adapter/internal/stream"
)

const logSuffix = ".jsonl"

// origin is where a log's session started, and who started it.
// Claude Code shows a sub-agent by where its log lies, and Codex by the log's first row.
type origin struct {
	dir string
	// isSubagent says that an agent started it. It may rightly use another model.
	isSubagent bool
	// isHelper says that the CLI started it for ends of its own, so it is no part of any task.
	isHelper bool
	// parentLog is where the log of a Claude Code sub-agent's session would be.
	parentLog string
	// thread and parentThread are the ids in a Codex log.
	thread, parentThread string
}

// helperKinds are Codex's names for its own threads. What a review does is in its parent's log too.
var helperKinds = []string{
	"review", "compact", "memory_consolidation", "guardian", "guardian_review", "title", "thread_title",
}

func originOf(log string) origin {
	found := origin{dir: sessionDir(log)}
	if folder := subagentFolderAbove(log); folder != "" {
		found.isSubagent = true
		found.parentLog = filepath.Dir(folder) + logSuffix
	}
	for first := range rows(log) {
		if first.opensSession() {
			found.readOpening(first.line)
		}
		break
	}
	return found
}

func isSubagent(log string) bool { return originOf(log).isSubagent }

// subagentFolderAbove gives the folder of sub-agents' logs that holds a log, itself or in a workflow's folder, or "".
func subagentFolderAbove(log string) string {
	log, _ = filepath.Abs(log)
	folder := filepath.Dir(log)
	if filepath.Base(filepath.Dir(folder)) == workflowsFolder {
		folder = filepath.Dir(filepath.Dir(folder))
	}
	if !slices.Contains(subagentFolderNames(), filepath.Base(folder)) {
		return ""
	}
	return folder
}

// subagentFolders lists where the logs of a session's sub-agents would be, for the CLIs that give them a folder.
func subagentFolders(log string) []string {
	var folders []string
	for _, name := range subagentFolderNames() {
		folders = append(folders, filepath.Join(strings.TrimSuffix(log, logSuffix), name))
	}
	return folders
}

func subagentFolderNames() []string {
	var names []string
	for _, cli := range harnesses.Infos() {
		if cli.Logs.SubagentFolder != "" {
			names = append(names, cli.Logs.SubagentFolder)
		}
	}
	return names
}

// readOpening takes Codex's session_meta row. Each part of its source is a word or an object,
// so each is tried as both, and the try that fails leaves nothing.
func (o *origin) readOpening(line []byte) {
	var opening struct {
		Payload struct {
			ID      string         `json:"id"`
			Parent  string         `json:"parent_thread_id"`
			Purpose jsontext.Value `json:"thread_source"`
			Source  jsontext.Value `json:"source"`
		} `json:"payload"`
	}
	_ = stream.Decode(line, &opening)
	meta := opening.Payload

	var source struct {
		Subagent jsontext.Value `json:"subagent"`
		Internal jsontext.Value `json:"internal"`
	}
	_ = stream.Decode(meta.Source, &source)
	var subagent struct {
		Kind  string `json:"other"`
		Spawn struct {
			Parent string `json:"parent_thread_id"`
		} `json:"thread_spawn"`
	}
	_ = stream.Decode(source.Subagent, &subagent)
	_ = stream.Decode(source.Subagent, &subagent.Kind)
	var purpose string
	_ = stream.Decode(meta.Purpose, &purpose)

	o.thread = meta.ID
	o.parentThread = cmp.Or(meta.Parent, subagent.Spawn.Parent)
	o.isSubagent = o.parentThread != "" || source.Subagent != nil
	o.isHelper = source.Internal != nil ||
		slices.Contains(helperKinds, subagent.Kind) || slices.Contains(helperKinds, purpose)
}
