package codex

import (
	"cmp"
	"maps"
	"net/url"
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
func (it *item) steps() (steps []schemas.Step, err error) {
	step := schemas.Step{Failed: it.Status == "failed", Blocked: it.Status == "declined"}
	switch it.Type {
	case "agent_message", "AgentMessage":
		step.Kind, step.Output = schemas.MessageStep, it.Text+string(it.Content)
	case "command_execution", "CommandExecution":
		step.Kind, step.Tool, step.Failed = schemas.CommandStep, shellTool, false
		step.Command, step.Dir, step.Output = string(it.Command), cmp.Or(localPath(it.Dir), "."), it.Output
		if it.ExitCode != nil && *it.ExitCode >= 0 { // -1 is a command that outlived the turn
			step.ExitCode = it.ExitCode
		}
	case "file_change", "FileChange":
		step.Tool, step.Output = patchTool, it.Stderr
		return stream.PatchSteps(step, it.Changes), nil
	case "ImageView":
		step.Kind, step.Tool, step.Paths = schemas.ReadStep, "view_image", []string{localPath(it.Path)}
	case "mcp_tool_call", "McpToolCall":
		call := stream.UnknownCall("mcp__"+it.Server+"__"+it.Tool, it.Arguments)
		step.Kind, step.Tool, step.Input, step.Paths = call.Kind, call.Tool, call.Input, call.Paths
		step.Output = string(it.Result.Content) + string(it.Result.Structured) + it.Error.Message
	case "reasoning", "Reasoning", "todo_list", "Plan", "UserMessage", "HookPrompt", "ContextCompaction", "web_search", "WebSearch":
		return nil, nil
	default:
		return nil, stream.ErrUnknown
	}
	return []schemas.Step{step}, nil
}

func localPath(location string) string {
	if parsed, err := url.Parse(location); err == nil && parsed.Scheme == "file" {
		return parsed.Path
	}
	return location
}

// command is what the agent wrote, without the shell that the CLI put around it.
// The log lists the words, and the stream quotes them in one line.
type command string

func (c *command) UnmarshalJSON(data []byte) (err error) {
	var words []string
	if data[0] == '[' {
		err = stream.Decode(data, &words)
		for _, word := range words {
			*c += command(shell.Quote(word) + " ")
		}
	} else if err = stream.Decode(data, (*string)(c)); err == nil {
		words, _ = posix.Fields(string(*c), func(string) string { return "" }) // what does not split stays whole
	}
	if len(words) == 3 && (words[1] == "-c" || words[1] == "-lc") {
		*c = command(words[2])
	}
	return err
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

func (c *changes) UnmarshalJSON(data []byte) (err error) {
	var list []change
	var byPath map[string]change
	if data[0] == '[' {
		err = stream.Decode(data, &list)
	} else {
		err = stream.Decode(data, &byPath)
	}
	for _, each := range list {
		*c = append(*c, each.file(each.Path))
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		*c = append(*c, byPath[path].file(path))
	}
	return err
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

// usage counts cached tokens within the input, and reasoning within the output.
type usage struct {
	Input     int `json:"input_tokens"`
	Cached    int `json:"cached_input_tokens"`
	Output    int `json:"output_tokens"`
	Reasoning int `json:"reasoning_output_tokens"`
}

// since takes away what was spent before, which may be nil.
func (u usage) since(spent *schemas.Tokens) schemas.Usage {
	tokens := schemas.Tokens{Input: u.Input - u.Cached, Cached: &u.Cached, Output: u.Output - u.Reasoning, Reasoning: &u.Reasoning}
	if spent != nil {
		tokens.Input -= spent.Input
		tokens.Output -= spent.Output
		u.Cached -= *cmp.Or(spent.Cached, new(0))
		u.Reasoning -= *cmp.Or(spent.Reasoning, new(0))
	}
	return schemas.Usage{Tokens: &tokens}
}
