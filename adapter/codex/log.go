package codex

import (
	"cmp"
	"io/fs"
	"math"
	"os"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// sessionLog is what the CLI's log (its "rollout") says of the turns from firstTurn on.
type sessionLog struct {
	firstTurn int
	// since leaves out earlier rows. It is for a sub-agent, whose turns are not the user's.
	since time.Time
	// gap notes why the steps are incomplete.
	gap func(why string)

	// name is the log's path in the home folder, and began the time at which firstTurn started.
	name  string
	began time.Time

	session string
	// isSubagent says that another agent wrote its prompts. Then owner is the user's session that it worked for.
	isSubagent bool
	owner      string
	// firstOwnRow is the ordinal at which a forked sub-agent's copy of its parent's history ends.
	firstOwnRow int
	// subagents are the ids of the threads that it set to work.
	subagents []string

	// turn, dir and shell are those of the row being read.
	turn  int
	dir   string
	shell string
	// atWork says that a task has not ended yet, and hasItems that the latest has a prompt or a step.
	atWork, hasItems bool

	entries []entry
	calls   []*call
	// reportedSteps counts the steps that the CLI reported as items.
	reportedSteps int

	models   []string
	effort   string
	usage    schemas.Usage
	replies  replies
	failure  failure
	finished bool
	// finishedOnce says that an earlier task was answered, and interrupted that the user stopped the latest.
	finishedOnce, interrupted bool
	// confined says that the CLI's own sandbox was on.
	confined bool
}

// entry is a step of the log.
type entry struct {
	step schemas.Step
	// reported says that the step comes from an item, and was not worked out from a call.
	reported bool
	// call is set in place of the step until [sessionLog.resolveCalls].
	call *call
}

// payload has the fields of every kind of row that is read.
type payload struct {
	Type      string `json:"type"`
	ID        string `json:"id"`
	Role      string `json:"role"`
	History   string `json:"history_mode"`
	Dir       string `json:"cwd"`
	Model     string `json:"model"`
	Effort    string `json:"effort"`
	Reasoning struct {
		Effort string `json:"effort"`
	} `json:"reasoning"`
	Permissions struct {
		Type string `json:"type"`
	} `json:"permission_profile"`
	Session     string         `json:"session_id"`
	Parent      string         `json:"parent_thread_id"`
	FirstOwnRow int            `json:"subagent_history_start_ordinal"`
	Source      jsontext.Value `json:"source"`

	Usage usage   `json:"usage"`
	Error failure `json:"error"`

	Item  jsontext.Value `json:"item"`
	Start int64          `json:"started_at_ms"`

	CallID    string         `json:"call_id"`
	Name      string         `json:"name"`
	Input     string         `json:"input"`
	Arguments jsontext.Value `json:"arguments"`
	Output    stream.Text    `json:"output"`
}

// load reads a session's log, and returns the number of unknown rows.
// With lastOnly, the turn is the log's last task, however many came before it.
func (l *sessionLog) load(home, session string, lastOnly bool) (unknown int) {
	names, _ := fs.Glob(os.DirFS(home), logPattern(session))
	if len(names) != 1 {
		l.noteUnusable("it was not found")
		return 0
	}
	l.name = names[0]
	if lastOnly {
		l.firstTurn = min(l.firstTurn, countTasks(home, names[0]))
	}
	unknown, err := setup.ReadLog(home, names[0], l.onRow)
	if err != nil {
		l.noteUnusable(err.Error())
	}
	return unknown
}

// logPattern matches a session's log, or every log if the session is empty.
func logPattern(session string) string { return logFolder + "/*/*/*/rollout-*" + session + ".jsonl" }

func (l *sessionLog) noteUnusable(why string) {
	l.gap("the log of codex cannot be used (" + why + "), " +
		"and its stream leaves out refused calls, some failed commands, and where and when each ran")
}

func countTasks(home, name string) int {
	counter := sessionLog{firstTurn: math.MaxInt, gap: func(string) {}}
	_, _ = setup.ReadLog(home, name, counter.onRow) // The full reading reports what is wrong with it.
	return counter.turn
}

func (l *sessionLog) onRow(kind string, data []byte) error {
	switch kind {
	case "session_meta", "turn_context", "token_usage_record", "event_msg", "response_item":
	case "world_state":
		l.noteShell(data)
		return nil
	case "compacted", "inter_agent_communication_metadata":
		return nil
	default:
		return stream.ErrUnknown
	}
	var row struct {
		Time    time.Time `json:"timestamp"`
		Ordinal *int      `json:"ordinal"`
		Payload payload   `json:"payload"`
	}
	if err := stream.Decode(data, &row); err != nil {
		return err
	}
	p := &row.Payload
	kind = cmp.Or(p.Type, kind) // Some kinds of row only wrap another.
	switch {
	case row.Ordinal != nil && *row.Ordinal < l.firstOwnRow: // The parent did it, though it has the time of the fork.
	case kind == "session_meta" && l.isSubagent: // It is the parent's.
	case kind == "session_meta":
		l.session = p.ID
		l.owner, l.isSubagent = p.owner()
		l.firstOwnRow = p.FirstOwnRow
		if p.History != "paginated" {
			l.gap("the log of codex is in an older format, which does not list what its tools did")
		}
	case row.Time.Before(l.since):
	case kind == "task_started":
		l.startTask(row.Time)
	case kind == "turn_aborted":
		l.abortTask()
	case l.turn >= l.firstTurn:
		return l.onTurnRow(kind, p, row.Time)
	case kind == "item_completed":
		l.hasItems = true
	}
	return nil
}

func (l *sessionLog) startTask(now time.Time) {
	l.turn++
	if l.turn == l.firstTurn {
		l.began = now
	}
	l.atWork = true
	l.hasItems = false
	l.takeNextPrompt()
}

// takeNextPrompt leaves the ending of the last task behind.
func (l *sessionLog) takeNextPrompt() {
	l.finishedOnce = l.finishedOnce || l.finished && l.failure.Message == ""
	l.finished = false
	l.interrupted = false
	l.failure = failure{}
	l.replies = replies{}
}

// isWhole also takes a log whose finished work is followed by a prompt that the agent never began, or was stopped in.
func (l *sessionLog) isWhole() bool {
	return l.finished || l.finishedOnce && (l.interrupted || !l.replies.visible)
}

// abortTask does not count a task that the CLI started by itself for a goal, and gave up as it exited.
func (l *sessionLog) abortTask() {
	if l.atWork && !l.hasItems && l.turn > 1 {
		l.turn--
	}
	l.atWork = false
	l.interrupted = true
}

// noteShell takes the session's shell from a row that may hold only what has changed.
func (l *sessionLog) noteShell(data []byte) {
	var row struct {
		Payload struct {
			State struct {
				Environments struct {
					ByName map[string]struct {
						Shell string `json:"shell"`
					} `json:"environments"`
				} `json:"environments"`
			} `json:"state"`
		} `json:"payload"`
	}
	_ = stream.Decode(data, &row) // In another shape, it leaves the shell unknown.
	l.shell = cmp.Or(row.Payload.State.Environments.ByName["local"].Shell, l.shell)
}

func (l *sessionLog) onTurnRow(kind string, p *payload, now time.Time) error {
	switch kind {
	case "turn_context":
		l.dir = p.Dir
		l.effort = cmp.Or(p.Effort, l.effort)
		l.confined = p.Permissions.Type != "disabled"
		if !slices.Contains(l.models, p.Model) {
			l.models = append(l.models, p.Model)
		}
	case "configuration_update":
		l.effort = cmp.Or(l.effort, p.Reasoning.Effort)
	case "token_usage_record":
		l.usage = l.usage.Plus(p.Usage.since(nil))
		l.replies.tokens = p.Usage
	case "message":
		if p.Role == "assistant" {
			l.replies.visible = true
		}
	case "reasoning":
		l.replies.reasoned = true
	case "task_complete":
		l.atWork = false
		l.finished = true
		l.failure = p.Error
	case "item_completed":
		l.hasItems = true
		return l.onItem(p, now)
	case "function_call", "custom_tool_call":
		l.onCall(p, now)
	case "function_call_output", "custom_tool_call_output":
		l.onCallOutput(p, now)
	case "additional_tools", "compaction", "token_count", "thread_settings_applied",
		"thread_goal_updated", "tool_search_call", "tool_search_output", "web_search_call", "agent_message":
	default:
		return stream.ErrUnknown
	}
	return nil
}

func (l *sessionLog) onCall(p *payload, now time.Time) {
	l.replies.visible = true
	input := p.Input
	_ = stream.Decode(p.Arguments, &input) // A function's arguments are JSON in a string. A custom tool has none.
	step := schemas.Step{Turn: l.turn, Kind: schemas.ToolStep, Tool: p.Name, Input: input, Dir: l.dir, Start: now}
	c := newCall(p.CallID, step)
	l.calls = append(l.calls, c)
	l.entries = append(l.entries, entry{call: c})
	if c.typesIntoCommand() {
		l.gap("the agent typed into a running command, and what that did is not known")
	}
}

func (l *sessionLog) onCallOutput(p *payload, now time.Time) {
	for _, c := range l.calls {
		if c.id == p.CallID {
			c.Output += string(p.Output)
			c.End = now
		}
	}
}

func (l *sessionLog) onItem(p *payload, now time.Time) error {
	var it item
	if err := stream.Decode(p.Item, &it); err != nil {
		return err
	}
	l.noteSubagents(&it)
	if it.Type == "UserMessage" && !l.isSubagent {
		prompt := schemas.Step{Turn: l.turn, Kind: schemas.PromptStep, Output: string(it.Content), Start: now}
		l.entries = append(l.entries, entry{step: prompt})
	}
	steps, err := it.steps()
	if err != nil {
		return err
	}
	if len(steps) == 0 {
		return nil
	}
	l.replies.visible = true
	start := time.UnixMilli(p.Start).UTC()
	if c := l.matchCall(it.ID, steps[0], start); c != nil {
		c.items++
		start = c.Start // A quick command is over by the time that its item "starts".
	}
	for _, step := range steps {
		step.Turn = l.turn
		step.Start = start
		step.End = now.Add(time.Millisecond) // The log rounds times down.
		l.entries = append(l.entries, entry{step: step, reported: true})
		l.reportedSteps++
	}
	return nil
}

// matchCall finds the call behind an item, and takes from it the attempts that the item accounts for.
func (l *sessionLog) matchCall(itemID string, step schemas.Step, start time.Time) *call {
	for _, c := range l.calls {
		if c.id == itemID {
			c.attempts = nil
			return c
		}
	}
	if step.Kind == schemas.MessageStep {
		return nil
	}
	// An item that a script made has an id of its own, and may come long after.
	for _, c := range slices.Backward(l.calls) {
		if c.Tool == scriptTool && !c.Start.After(start) {
			c.dropAttemptBehind(step)
			return c
		}
	}
	return nil
}

// resolveCalls replaces each call with whatever of it no item has shown.
func (l *sessionLog) resolveCalls() {
	var resolved []entry
	for _, e := range l.entries {
		if e.call == nil {
			resolved = append(resolved, e)
			continue
		}
		steps, mayLackCommands := e.call.unreported(l.shell)
		if mayLackCommands && l.confined {
			l.gap("the sandbox of codex may have dropped a script's commands from the log")
		}
		for _, step := range steps {
			resolved = append(resolved, entry{step: step})
		}
	}
	l.entries = resolved
}
