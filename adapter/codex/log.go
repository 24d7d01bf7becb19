package codex

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// sessionLog is what the CLI's log (its "rollout") says of the turns from one on.
type sessionLog struct {
	from, turn   int
	session, dir string
	entries      []entry
	// reported counts the steps that the CLI reported as items.
	reported int
	calls    []*call
	models   []string
	usage    schemas.Usage
	gap      func(why string)
	failure  failure
	finished bool
	// confined says that the CLI's own sandbox was on.
	confined bool
	replies  replies
}

// entry is a step, or until the log is settled, the place of a call.
type entry struct {
	schemas.Step
	reported bool
	call     *call
}

// payload has the fields of every kind of row that is read.
type payload struct {
	Type        string `json:"type"`
	ID          string `json:"id"`
	Role        string `json:"role"`
	History     string `json:"history_mode"`
	Dir         string `json:"cwd"`
	Model       string `json:"model"`
	Permissions struct {
		Type string `json:"type"`
	} `json:"permission_profile"`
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
	err := errors.New("it was not found")
	names, _ := fs.Glob(os.DirFS(home), logFolder+"/*/*/*/rollout-*"+session+".jsonl")
	if len(names) == 1 {
		if lastOnly {
			l.from = min(l.from, countTasks(home, names[0]))
		}
		unknown, err = setup.ReadLog(home, names[0], l.row)
	}
	if err != nil {
		l.gap(fmt.Sprintf("the log of codex cannot be used (%v), and its stream leaves out refused calls, some failed commands, and where and when each ran", err))
	}
	return unknown
}

func countTasks(home, name string) int {
	counter := sessionLog{from: math.MaxInt, gap: func(string) {}}
	_, _ = setup.ReadLog(home, name, counter.row) // The reading proper reports what is wrong with it.
	return counter.turn
}

func (l *sessionLog) row(kind string, data []byte) error {
	switch kind {
	case "session_meta", "turn_context", "token_usage_record", "event_msg", "response_item":
	case "world_state", "compacted":
		return nil
	default:
		return stream.ErrUnknown
	}
	var row struct {
		Time    time.Time `json:"timestamp"`
		Payload payload   `json:"payload"`
	}
	if err := stream.Decode(data, &row); err != nil {
		return err
	}
	p := &row.Payload
	switch kind = cmp.Or(p.Type, kind); {
	case kind == "session_meta":
		if l.session = p.ID; p.History != "paginated" {
			l.gap("the log of codex is in an older format, which does not list what its tools did")
		}
	case kind == "task_started":
		l.turn++
		l.finished, l.failure, l.replies = false, failure{}, replies{}
	case l.turn >= l.from:
		return l.inTurn(kind, row.Time, p)
	}
	return nil
}

func (l *sessionLog) inTurn(kind string, now time.Time, p *payload) error {
	switch kind {
	case "turn_context":
		l.dir, l.confined = p.Dir, p.Permissions.Type != "disabled"
		if !slices.Contains(l.models, p.Model) {
			l.models = append(l.models, p.Model)
		}
	case "token_usage_record":
		l.usage = l.usage.Plus(p.Usage.since(nil))
		l.replies.tokens = p.Usage
	case "message":
		l.replies.visible = l.replies.visible || p.Role == "assistant"
	case "reasoning":
		l.replies.reasoned = true
	case "task_complete":
		l.finished, l.failure = true, p.Error
	case "item_completed":
		return l.item(p, now)
	case "function_call", "custom_tool_call":
		l.replies.visible = true
		input := p.Input
		_ = stream.Decode(p.Arguments, &input) // a function's arguments are JSON in a string; a custom tool has none
		c := newCall(p.CallID, schemas.Step{Turn: l.turn, Kind: schemas.ToolStep, Tool: p.Name, Input: input, Dir: l.dir, Start: now})
		l.calls, l.entries = append(l.calls, c), append(l.entries, entry{call: c})
		if p.Name == "spawn_agent" || p.Name == scriptTool && strings.Contains(input, "spawn_agent(") {
			l.gap("a sub-agent's steps are in a log of its own")
		}
		if c.types() {
			l.gap("the agent typed into a running command, and what that did is not known")
		}
	case "function_call_output", "custom_tool_call_output":
		for _, c := range l.calls {
			if c.id == p.CallID {
				c.Output, c.End = c.Output+string(p.Output), now
			}
		}
	case "additional_tools", "configuration_update", "compaction", "token_count", "thread_settings_applied",
		"turn_aborted", "tool_search_call", "tool_search_output", "web_search_call":
	default:
		return stream.ErrUnknown
	}
	return nil
}

func (l *sessionLog) item(p *payload, now time.Time) error {
	var it item
	if err := stream.Decode(p.Item, &it); err != nil {
		return err
	}
	if it.Type == "UserMessage" {
		l.entries = append(l.entries, entry{Step: schemas.Step{Turn: l.turn, Kind: schemas.PromptStep, Output: string(it.Content), Start: now}})
	}
	steps, err := it.steps()
	if len(steps) == 0 {
		return err
	}
	l.replies.visible = true
	start := time.UnixMilli(p.Start).UTC()
	// A quick command is over by the time that its item "starts".
	if c := l.caller(it.ID, steps[0], start); c != nil {
		c.items++
		start = c.Start
	}
	for _, step := range steps {
		step.Turn, step.Start, step.End = l.turn, start, now.Add(time.Millisecond) // times are rounded down
		l.entries = append(l.entries, entry{Step: step, reported: true})
		l.reported++
	}
	return nil
}

// caller finds the call behind an item. One made by a script has an id of its own, and may come long after.
func (l *sessionLog) caller(id string, step schemas.Step, start time.Time) *call {
	if i := slices.IndexFunc(l.calls, func(c *call) bool { return c.id == id }); i >= 0 {
		l.calls[i].attempts = nil
		return l.calls[i]
	}
	for _, c := range slices.Backward(l.calls) {
		if c.Tool == scriptTool && step.Kind != schemas.MessageStep && !c.Start.After(start) {
			c.attempts = strikeOff(c.attempts, step)
			return c
		}
	}
	return nil
}

// settle replaces each call with whatever of it no item has shown.
func (l *sessionLog) settle() {
	var settled []entry
	for _, e := range l.entries {
		if e.call == nil {
			settled = append(settled, e)
			continue
		}
		steps, unsure := e.call.unreported()
		if unsure && l.confined {
			l.gap("the sandbox of codex may have dropped a script's commands from the log")
		}
		for _, step := range steps {
			settled = append(settled, entry{Step: step})
		}
	}
	l.entries = settled
}
