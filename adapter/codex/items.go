package codex

import (
	"cmp"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	posix "mvdan.cc/sh/v3/shell"

	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/internal/vault/patch"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// The CLI's names for its tools.
const (
	shellTool  = "exec_command"
	patchTool  = "apply_patch"
	scriptTool = "exec" // "code mode": JavaScript that calls the other tools
)

// item is something that happened in a turn, as the stream or the log gives it.
type item struct {
	ID       string      `json:"id"`
	Type     string      `json:"type"`
	Status   string      `json:"status"`
	Text     string      `json:"text"`
	Content  stream.Text `json:"content"`
	Message  string      `json:"message"`
	Command  command     `json:"command"`
	Dir      string      `json:"cwd"`
	Output   string      `json:"aggregated_output"`
	ExitCode *int        `json:"exit_code"`
	Changes  changes     `json:"changes"`
	Stderr   string      `json:"stderr"`
	Path     string      `json:"path"`
	Query    string      `json:"query"`

	// Kind says what happened to a sub-agent, or which of the CLI's extensions acted.
	Kind string `json:"kind"`

	// Of an item about sub-agents.
	Thread    string   `json:"agent_thread_id"`
	Receivers []string `json:"receiver_thread_ids"`

	Server    string         `json:"server"`
	Tool      string         `json:"tool"`
	Arguments jsontext.Value `json:"arguments"`
	Result    struct {
		Content    stream.Text    `json:"content"`
		Structured jsontext.Value `json:"structuredContent"`
	} `json:"result"`
	Error failure `json:"error"`
}

// steps says what an item did. The stream names the types one way, and the log another.
func (it *item) steps() ([]schemas.Step, error) {
	step := schemas.Step{Failed: it.Status == "failed", Blocked: it.Status == "declined"}
	kind := it.Type
	if kind == "Extension" {
		kind = it.Kind
	}
	switch kind {
	case "agent_message", "AgentMessage":
		step.Kind = schemas.MessageStep
		step.Output = it.Text + string(it.Content)
	case "command_execution", "CommandExecution":
		step.Kind = schemas.CommandStep
		step.Tool = shellTool
		step.Command = it.Command.line
		step.Shell = it.Command.shell
		step.Dir = cmp.Or(localPath(it.Dir), ".")
		step.Output = it.Output
		step.Failed = false                          // A command has its exit code for that.
		if it.ExitCode != nil && *it.ExitCode >= 0 { // -1 is a command that outlived the turn.
			step.ExitCode = it.ExitCode
		}
	case "file_change", "FileChange":
		step.Tool = patchTool
		step.Output = it.Stderr
		return stream.PatchSteps(step, it.Changes), nil
	case "ImageView":
		step.Kind = schemas.ReadStep
		step.Tool = "view_image"
		step.Paths = []string{localPath(it.Path)}
	case "mcp_tool_call", "McpToolCall":
		call := stream.UnknownCall("mcp__"+it.Server+"__"+it.Tool, it.Arguments)
		step.Kind = call.Kind
		step.Tool = call.Tool
		step.Input = call.Input
		step.Paths = call.Paths
		step.Output = string(it.Result.Content) + string(it.Result.Structured) + it.Error.Message
	case "web_search", "WebSearch", "web.search":
		step.Kind = schemas.ToolStep
		step.Tool = "web_search"
		step.Input = it.Query
	case "reasoning", "Reasoning", "todo_list", "Plan", "clock.sleep",
		"UserMessage", "HookPrompt", "ContextCompaction", "EnteredReviewMode", "ExitedReviewMode",
		activityItem, collaborationItem, streamedCollaborationItem:
		return nil, nil
	default:
		return nil, stream.ErrUnknown
	}
	return []schemas.Step{step}, nil
}

// localPath takes a path, or a file: URL.
func localPath(location string) string {
	parsed, err := url.Parse(location)
	if err != nil || parsed.Scheme != "file" {
		return location
	}
	return parsed.Path
}

// command is what the agent wrote, and the shell that the CLI put around it.
// The log lists the words, and the stream quotes them in one line.
type command struct{ line, shell string }

func (c *command) UnmarshalJSON(data []byte) error {
	var line string
	var words []string
	if data[0] == '[' {
		if err := stream.Decode(data, &words); err != nil {
			return err
		}
		for _, word := range words {
			line += shell.Quote(word) + " "
		}
	} else {
		if err := stream.Decode(data, &line); err != nil {
			return err
		}
		noVariables := func(string) string { return "" }
		words, _ = posix.Fields(line, noVariables) // What does not split stays whole.
	}
	*c = command{line: line}
	if len(words) == 3 && (words[1] == "-c" || words[1] == "-lc") {
		*c = command{line: words[2], shell: path.Base(words[0])}
	}
	return nil
}

// changes are a patch's files: a list in the stream, and a map in the log, which alone has their text.
type changes []patch.File

type change struct {
	Path    string `json:"path"`
	Kind    string `json:"kind"`
	LogKind string `json:"type"`
	To      string `json:"move_path"`
	Content string `json:"content"`
	Diff    string `json:"unified_diff"`
}

func (c *changes) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		var list []change
		if err := stream.Decode(data, &list); err != nil {
			return err
		}
		for _, each := range list {
			*c = append(*c, each.file(each.Path))
		}
		return nil
	}
	var byPath map[string]change
	if err := stream.Decode(data, &byPath); err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		*c = append(*c, byPath[path].file(path))
	}
	return nil
}

func (c change) file(path string) patch.File {
	switch cmp.Or(c.Kind, c.LogKind) {
	case "add":
		return patch.File{Action: patch.Add, Path: path, Lines: []string{"+" + c.Content}}
	case "delete":
		return patch.File{Action: patch.Delete, Path: path}
	}
	return patch.File{Action: patch.Update, Path: path, MoveTo: c.To, Lines: strings.SplitAfter(c.Diff, "\n")}
}
