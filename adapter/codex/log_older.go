package codex

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// olderLog reads an imported log that has no items, but only the messages and calls that the model saw.
// The oldest have no envelope around their rows, and mark neither times nor tasks.
type olderLog struct {
	*sessionLog
	// reportsPrompts says that each prompt has a row of its own, apart from what the model was sent.
	reportsPrompts bool
	// sentPrompts are the places in entries of those that were taken from what the model was sent.
	sentPrompts []int
	total       usage
}

// olderRow has the fields of every kind of row that is read.
type olderRow struct {
	payload `json:",embed"`

	Message stream.Text `json:"message"`
	Phase   string      `json:"phase"`
	Content stream.Text `json:"content"`
	// Action is that of a "local_shell_call".
	Action jsontext.Value `json:"action"`
	Cause  jsontext.Value `json:"codex_error_info"`
	Info   struct {
		Total usage `json:"total_token_usage"`
		Last  usage `json:"last_token_usage"`
	} `json:"info"`
}

// opensOlderLog reports whether a row is the heading of such a log.
func opensOlderLog(kind string, data []byte) bool {
	var heading struct {
		ID           string         `json:"id"`
		Instructions jsontext.Value `json:"instructions"`
		Payload      payload        `json:"payload"`
	}
	if kind != "" && kind != "session_meta" || stream.Decode(data, &heading) != nil {
		return false
	}
	if kind == "" {
		return heading.ID != "" && len(heading.Instructions) > 0
	}
	return heading.Payload.History != "paginated"
}

func (l *olderLog) onRow(kind string, data []byte) error {
	var envelope struct {
		Time    time.Time      `json:"timestamp"`
		Ordinal *int           `json:"ordinal"`
		Payload jsontext.Value `json:"payload"`
	}
	if err := stream.Decode(data, &envelope); err != nil {
		return err
	}
	if envelope.Ordinal != nil && *envelope.Ordinal < l.firstOwnRow {
		return nil
	}
	if kind == "world_state" {
		l.noteShell(data)
		return nil
	}
	if len(envelope.Payload) > 0 {
		data = envelope.Payload
	}
	var row olderRow
	err := stream.Decode(data, &row)
	handle := l.handlerOf(cmp.Or(row.Type, kind))
	if handle == nil {
		return nil
	}
	if err != nil {
		return err
	}
	handle(&row, envelope.Time)
	return nil
}

// handlerOf is nil for the many rows that show no work, or repeat what a call shows.
func (l *olderLog) handlerOf(kind string) func(*olderRow, time.Time) {
	switch kind {
	case "", "session_meta":
		return l.onHeading
	case "turn_context":
		return l.onContext
	case "task_started", "task_complete", "turn_aborted", "error":
		return l.onTaskChange
	case "token_count":
		return l.onTokens
	case "user_message":
		return l.onPrompt
	case "message", "agent_message", "response_item": // The last is a message that does not name its type.
		return l.onMessage
	case "function_call", "custom_tool_call", "local_shell_call":
		return l.onOlderCall
	case "function_call_output", "custom_tool_call_output":
		return l.onResult
	case "web_search_call", "tool_search_call", "image_generation_call", "view_image_tool_call":
		return nil
	}
	if strings.HasSuffix(kind, "_call") {
		l.gap("the log of codex has a " + kind + ", whose effect is not known")
	}
	return nil
}

func (l *olderLog) onHeading(row *olderRow, _ time.Time) {
	if l.session == "" {
		l.session = row.ID
		l.dir = row.Dir
		l.owner, l.isSubagent = row.owner()
		l.firstOwnRow = row.FirstOwnRow
	}
}

func (l *olderLog) onContext(row *olderRow, _ time.Time) {
	l.dir = cmp.Or(row.Dir, l.dir)
	l.effort = cmp.Or(row.Effort, l.effort)
	if row.Model != "" && !slices.Contains(l.models, row.Model) {
		l.models = append(l.models, row.Model)
	}
}

func (l *olderLog) onTaskChange(row *olderRow, _ time.Time) {
	switch row.Type {
	case "task_started":
		l.takeNextPrompt()
		l.atWork = true
	case "task_complete":
		l.atWork = false
		l.finished = true
		if row.Error.Message != "" {
			l.failure = row.Error
		}
	case "turn_aborted":
		l.atWork = false
		l.interrupted = true
	case "error":
		if !l.finished { // After the answer, it is about something that the user did.
			l.failure = failure{Message: string(row.Message), Cause: row.Cause}
		}
	}
}

// goOn notes that the agent has more to do, and that any request that failed has been made good.
func (l *olderLog) goOn() {
	l.finished = false
	l.failure = failure{}
	l.replies.visible = true
}

// onTokens passes over a count that the CLI only repeats.
func (l *olderLog) onTokens(row *olderRow, _ time.Time) {
	if row.Info.Total != (usage{}) && row.Info.Total != l.total {
		l.total = row.Info.Total
		l.usage = l.usage.Plus(row.Info.Last.since(nil))
	}
}

func (l *olderLog) onPrompt(row *olderRow, now time.Time) {
	l.reportsPrompts = true
	l.takeNextPrompt()
	l.addText(schemas.PromptStep, string(row.Message), now)
}

var (
	// ownWords start what the CLI sends in the user's name.
	ownWords = lazyPattern(`^\s*(<\w+[ >]|# AGENTS\.md instructions|Warning: )`)

	shellInContext = lazyPattern(`(?s)<environment_context>.*<shell>(\w+)</shell>`)
	dirInContext   = lazyPattern(`(?s)<environment_context>.*?<cwd>([^<]+)</cwd>`)
)

func (l *olderLog) onMessage(row *olderRow, now time.Time) {
	text := string(row.Content + row.Message)
	switch {
	case row.Role == "assistant", row.Type == "agent_message" && row.Message != "":
		l.goOn()
		// A copy made by a hook lacks the task's end, which comes just after the answer.
		l.finished = row.Phase == "final_answer" || row.Phase == "" && !l.atWork
		if !l.hasJustSaid(text) {
			l.addText(schemas.MessageStep, text, now)
		}
	case row.Role == "user" && ownWords().MatchString(text):
		l.shell = cmp.Or(firstGroup(shellInContext(), text), l.shell)
		l.dir = cmp.Or(firstGroup(dirInContext(), text), l.dir)
	case row.Role == "user" && !l.reportsPrompts:
		l.takeNextPrompt()
		l.sentPrompts = append(l.sentPrompts, len(l.entries))
		l.addText(schemas.PromptStep, text, now)
	}
}

// lazyPattern keeps the work of compiling out of the program's start.
func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func firstGroup(pattern *regexp.Regexp, text string) string {
	match := pattern.FindStringSubmatch(text)
	if match == nil {
		return ""
	}
	return match[1]
}

// hasJustSaid sees the second of the two rows that a message has.
func (l *olderLog) hasJustSaid(text string) bool {
	if len(l.entries) == 0 {
		return false
	}
	last := l.entries[len(l.entries)-1].step
	return last.Kind == schemas.MessageStep && last.Output == text
}

func (l *olderLog) addText(kind schemas.StepKind, text string, now time.Time) {
	if kind == schemas.PromptStep && l.isSubagent { // Another agent wrote it.
		kind = schemas.LogStep
	}
	l.entries = append(l.entries, entry{step: schemas.Step{Kind: kind, Output: text, Start: now}})
}

func (l *olderLog) onOlderCall(row *olderRow, now time.Time) {
	l.goOn()
	if row.Type == "local_shell_call" {
		row.Name = wordsTool
		row.Input = string(row.Action)
	}
	if row.Arguments.Kind() == '{' {
		row.Input = string(row.Arguments)
	}
	l.onCall(&row.payload, now)
	l.calls[len(l.calls)-1].Shell = l.shell
}

func (l *olderLog) onResult(row *olderRow, now time.Time) {
	if !slices.ContainsFunc(l.calls, func(c *call) bool { return c.id == row.CallID }) {
		l.gap(stream.CarriedOver)
	}
	l.onCallOutput(&row.payload, now)
}

// settle replaces each call with its steps, and leaves one step for each prompt.
func (l *olderLog) settle() {
	var settled []entry
	for i, e := range l.entries {
		switch {
		case e.call != nil:
			for _, step := range l.stepsOf(e.call) {
				settled = append(settled, entry{step: step})
			}
		case !l.reportsPrompts || !slices.Contains(l.sentPrompts, i):
			settled = append(settled, e)
		}
	}
	l.entries = settled
}
