package claude

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter/internal/stream"
)

// These events are known to say nothing about what the agent did.
var (
	ignoredEvents = []string{
		"rate_limit_event", "tool_progress", "tool_use_summary", "stream_event", "control_response",
		// Only in the session log.
		"api-request", "api-request-blob", "api-request-route", "api-request-shape", "atis-latch",
		"call-started", "file-history-snapshot", "last-prompt", "mode", "queue-operation", "summary", "tools-used",
		"agent-name", "ai-title", "custom-title", "file-history-delta", "permission-mode", "pr-link", "worktree-state",
	}
	ignoredSystemEvents = []string{
		"api_error", "background_tasks_changed", "compact_boundary", "hook_progress", "hook_started",
		"informational", "model_refusal_no_fallback", "permission_denied", "status",
		"stop_hook_summary", "task_updated", "thinking_tokens", "turn_duration", "microcompact_boundary",
		"commands_changed", "notification", "ui_invalidate",
	}
)

// synthetic stands for the model in a message that the CLI wrote itself.
const synthetic = "<synthetic>"

// denials say why a call was refused. Older versions give no decision beside them.
var denials = []string{"user-rejected", "permission-rule", "automode-blocked"}

// noticePrefixes start the messages that the CLI writes in the user's name.
var noticePrefixes = []string{
	"<task-notification>", "<local-command-", "<command-name>", "<bash-",
}

// interruption starts the message that it writes when the user stops the agent.
const interruption = "[Request interrupted"

// messageEvent is an "assistant" or "user" event. The session log spells some fields its own way.
type messageEvent struct {
	Type    string `json:"type"`
	ID      string `json:"uuid"`
	Message struct {
		ID         string        `json:"id"`
		Model      string        `json:"model"`
		Content    content       `json:"content"`
		Usage      *messageUsage `json:"usage"`
		StopReason string        `json:"stop_reason"`
	} `json:"message"`
	Time  time.Time `json:"timestamp"`
	Error string    `json:"error"`

	// Only in the stream.
	Parent    string         `json:"parent_tool_use_id"`
	Details   jsontext.Value `json:"tool_use_result"`
	Decisions []struct {
		ID         string     `json:"id"`
		Permission permission `json:"permission_decision"`
		Denial     string     `json:"non_execution_kind"`
	} `json:"tool_result_meta"`
	Status int `json:"api_error_status"`

	// Only in the session log.
	LogSession    string         `json:"sessionId"`
	LogDir        string         `json:"cwd"`
	LogSidechain  bool           `json:"isSidechain"`
	LogMeta       bool           `json:"isMeta"`
	LogSummary    bool           `json:"isCompactSummary"`
	LogDetails    jsontext.Value `json:"toolUseResult"`
	LogPermission permission     `json:"permissionDecision"`
	LogStatus     int            `json:"apiErrorStatus"`
	LogFailed     bool           `json:"isApiErrorMessage"`
	LogDenial     string         `json:"toolDenialKind"`
	LogEffort     variableValue  `json:"effort"`
	LogAgent      string         `json:"agentId"`
	// LogSource is the call that loaded this text.
	LogSource  string `json:"sourceToolUseID"`
	Attachment struct {
		Type string `json:"type"`
		Path string `json:"displayPath"`
		// Prompt is one that was typed while the agent worked, if Mode is "prompt".
		Prompt  content `json:"prompt"`
		Mode    string  `json:"commandMode"`
		Machine struct {
			Shell string `json:"shell"`
		} `json:"snapshot"`
	} `json:"attachment"`

	// besideStream marks a row that was read from a log of a trial.
	besideStream bool
}

type permission struct {
	Decision string `json:"decision"`
}

func (e *messageEvent) fromSubagent() bool { return e.Parent != "" || e.LogSidechain }

// agent tells the sub-agents apart. It is empty for the main agent.
func (e *messageEvent) agent() string { return cmp.Or(e.Parent, e.LogAgent) }

// status is the HTTP status of a failed request, or 0. A sub-agent's is given only in words.
func (e *messageEvent) status() int {
	return cmp.Or(e.Status, e.LogStatus, statusIn(e.Message.Content.text()))
}

// blocked reports whether a deny rule, a hook or a missing approval stopped the call.
func (e *messageEvent) blocked(id string) bool {
	for _, meta := range e.Decisions {
		if meta.ID == id {
			return meta.Permission.Decision == "reject" || slices.Contains(denials, meta.Denial)
		}
	}
	return e.LogPermission.Decision == "reject" || slices.Contains(denials, e.LogDenial)
}

// details returns nil unless the result came with an object of details, which a sub-agent's does not.
func (e *messageEvent) details() *resultDetails {
	for _, raw := range []jsontext.Value{e.Details, e.LogDetails} {
		var details resultDetails
		if raw.Kind() == '{' && stream.Decode(raw, &details) == nil {
			return &details
		}
	}
	return nil
}

type resultDetails struct {
	Interrupted    bool   `json:"interrupted"`
	Interpretation string `json:"returnCodeInterpretation"`
	BackgroundTask string `json:"backgroundTaskId"`
	Stderr         string `json:"stderr"`
	Agent          string `json:"agentId"`
	Run            string `json:"runId"`
	Status         string `json:"status"`
	// Original is the text that an editing tool found in its file.
	Original *string `json:"originalFile"`
}

// content is a list of blocks, or a string that stands for one block of text.
type content []block

type block struct {
	Type string `json:"type"`
	Text string `json:"text"`

	// Of a "tool_use".
	ID    string         `json:"id"`
	Name  string         `json:"name"`
	Input jsontext.Value `json:"input"`

	// Of a "tool_result".
	CallID  string         `json:"tool_use_id"`
	Result  jsontext.Value `json:"content"`
	IsError bool           `json:"is_error"`
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		only := content{{Type: "text"}}
		*c = only
		return stream.Decode(data, &only[0].Text)
	}
	return stream.Decode(data, (*[]block)(c))
}

func (c content) text() string {
	var parts []string
	for _, block := range c {
		if block.Type == "text" {
			parts = append(parts, block.Text)
		}
	}
	return strings.Join(parts, "\n")
}

// initEvent starts the stream, and shows the settings that are in force.
type initEvent struct {
	Session string   `json:"session_id"`
	Dir     string   `json:"cwd"`
	Tools   []string `json:"tools"`
	// Sandbox is nil in older versions.
	Sandbox *bool `json:"sandbox_enabled"`
	Servers []struct {
		Name   string `json:"name"`
		Status string `json:"status"`
	} `json:"mcp_servers"`
}

// noticeEvent is a retry, a change of model or the end of a background task.
type noticeEvent struct {
	Status  int       `json:"error_status"`
	Error   string    `json:"error"`
	Content string    `json:"content"`
	CallID  string    `json:"tool_use_id"`
	Summary string    `json:"summary"`
	Time    time.Time `json:"written_at"`
}

// resultEvent ends the agent's work, and sums it up.
type resultEvent struct {
	// IsError decides. The subtype is "success" even after an API error.
	IsError        bool     `json:"is_error"`
	Subtype        string   `json:"subtype"`
	Text           string   `json:"result"`
	Errors         []string `json:"errors"`
	Status         int      `json:"api_error_status"`
	StopReason     string   `json:"stop_reason"`
	StartupFailure string   `json:"startup_failure_reason"`
	// Usage includes sub-agents. The other totals either leave them out or run on across a resume.
	Usage map[string]modelUsage `json:"model_usage_since_last_result"`
	// SessionUsage runs on across a resume. Older versions give only this.
	SessionUsage map[string]modelUsage `json:"modelUsage"`
}

// costEvent is the session log's running total.
type costEvent struct {
	USD     float64 `json:"totalCostUSD"`
	Guessed bool    `json:"hasUnknownModelCost"`
}
