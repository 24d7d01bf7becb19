package claude

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/adapter/internal/stream"
)

// These lie in the trial's home folder.
const (
	// logFolder holds the session's log, and one for each sub-agent.
	logFolder = ".claude/projects"
	// startFile holds the time at which the turn was launched. A log also holds earlier turns.
	startFile = ".claude/turn-start"
)

// turnLogs is what the logs of a trial add to its stream. The stream leaves out the effort,
// the text of a slash command, and all that a workflow's agents do.
type turnLogs struct {
	// rows are the messages of this turn that are still to be taken, oldest first.
	rows []*messageEvent
	// taken holds the ids of the messages so far, since most are in both a log and the stream.
	taken map[string]bool
	// refused holds the ids of the calls that were refused. For a sub-agent's, older versions say so only here.
	refused map[string]bool
	// whole holds the ids of the sub-agents whose logs could be read to the end.
	whole  map[string]bool
	effort string
	// sawWorktree means that some agent worked in a copy of the vault.
	sawWorktree bool
	// mentioned lists the files that the CLI attached to a prompt.
	mentioned []string
}

func markStart(turn adapter.Turn) error {
	now := time.Now().Truncate(time.Millisecond).Format(time.RFC3339Nano)
	return setup.WriteFiles(turn.Home, map[string]string{startFile: now})
}

func readTurnLogs(turn adapter.Turn, until time.Time) turnLogs {
	logs := turnLogs{taken: map[string]bool{}, refused: map[string]bool{}, whole: map[string]bool{}}
	if turn.Closing {
		return logs
	}
	mark, _ := setup.ReadFile(turn.Home, startFile)
	start, _ := time.Parse(time.RFC3339Nano, string(mark)) // Without it, earlier rows are taken again and none is lost.
	for _, name := range logsIn(turn.Home) {
		_, err := setup.ReadLog(turn.Home, name, func(kind string, data []byte) error {
			if kind != "assistant" && kind != "user" && kind != "attachment" {
				return nil
			}
			var row messageEvent
			err := stream.Decode(data, &row)
			if err != nil && kind != "attachment" { // There are many kinds of those, and none holds a call.
				return err
			}
			isLater := !until.IsZero() && row.Time.After(until)
			if !row.Time.Before(start) && !isLater {
				logs.add(&row)
			}
			return nil
		})
		agent := strings.TrimSuffix(strings.TrimPrefix(path.Base(name), "agent-"), ".jsonl")
		logs.whole[agent] = err == nil
	}
	slices.SortStableFunc(logs.rows, func(a, b *messageEvent) int { return a.Time.Compare(b.Time) })
	return logs
}

func (l *turnLogs) add(row *messageEvent) {
	row.besideStream = true
	l.sawWorktree = l.sawWorktree || strings.Contains(row.LogDir, worktreeFolder)
	for _, block := range row.Message.Content {
		if block.IsError && row.blocked(block.CallID) {
			l.refused[block.CallID] = true
		}
	}
	switch {
	case row.Type == "attachment":
		if row.Attachment.Type == "file" {
			l.mentioned = append(l.mentioned, row.Attachment.Path)
		}
	case row.LogSidechain, row.Type == "user" && row.Message.Content.text() != "":
		l.rows = append(l.rows, row)
	default:
		l.effort = cmp.Or(l.effort, string(row.LogEffort))
	}
}

// logsIn lists the logs that can be found without following a link out of home.
func logsIn(home string) []string {
	root, err := os.OpenRoot(home)
	if err != nil {
		return nil
	}
	defer root.Close()
	var names []string
	_ = fs.WalkDir(root.FS(), logFolder, func(name string, _ fs.DirEntry, _ error) error {
		if path.Ext(name) == ".jsonl" {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// onMessage takes a message of the input, after those of the logs that came before it.
func (r *reader) onMessage(event *messageEvent) error {
	r.takeLoggedWhile(func(row *messageEvent) bool { return row.Time.Before(event.Time) })
	return r.takeOnce(event)
}

func (r *reader) takeLoggedWhile(isDue func(*messageEvent) bool) {
	for len(r.logs.rows) > 0 && isDue(r.logs.rows[0]) {
		if err := r.takeOnce(r.logs.rows[0]); err != nil {
			r.Gap("a sub-agent's log has a row that cannot be understood")
		}
		r.logs.rows = r.logs.rows[1:]
	}
}

func (r *reader) takeOnce(event *messageEvent) error {
	if event.ID != "" && !r.Imported() {
		if r.logs.taken[event.ID] {
			return nil
		}
		r.logs.taken[event.ID] = true
	}
	r.noteSubagent(event)
	if event.Type == "assistant" {
		return r.onAssistant(event)
	}
	return r.onUser(event)
}

// checkMentions stops the run if the CLI opened a file for the agent. Older versions cannot be told not to.
func (r *reader) checkMentions() {
	for _, name := range r.logs.mentioned {
		if name != "" && strings.Contains(r.Turn.Prompt, "@"+name) {
			r.fail(adapter.Fatal, "this version of claude opens @%s of the prompt in the agent's name; "+
				"take the @ out of the prompt, or upgrade to %s", name, tested)
		}
	}
}
