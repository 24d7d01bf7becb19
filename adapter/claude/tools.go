package claude

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

var tools = stream.Tools{
	"Bash":         {Kind: schemas.CommandStep, Command: "command"},
	"Monitor":      {Kind: schemas.CommandStep, Command: "command"},
	"Read":         {Kind: schemas.ReadStep, Path: "file_path"},
	"Write":        {Kind: schemas.WriteStep, Path: "file_path", Input: "content"},
	"Edit":         {Kind: schemas.WriteStep, Path: "file_path", Input: "new_string"},
	"MultiEdit":    {Kind: schemas.WriteStep, Path: "file_path"},
	"NotebookEdit": {Kind: schemas.WriteStep, Path: "notebook_path", Input: "new_source"},
	"Grep":         {Kind: schemas.SearchStep, Path: "path", Input: "pattern", Glob: "glob"},
	"Glob":         {Kind: schemas.ListStep, Path: "path", Input: "pattern"},
}

// Describe turns a call into a step. An argument of the wrong type counts as absent.
func Describe(tool string, input jsontext.Value) schemas.Step { return tools.Describe(tool, input) }

// result completes the step that a tool result answers.
func (r *reader) result(event *messageEvent, result block) error {
	step := r.Calls.Running(result.CallID)
	if step == nil {
		return fmt.Errorf("a result answers the unseen call %q", result.CallID)
	}
	var output content
	if len(result.Result) > 0 {
		if err := stream.Decode(result.Result, &output); err != nil {
			return err
		}
	}
	details := event.details()
	step.Dir = r.dir // an earlier call of the same message may have moved the shell
	step.Output, step.End, step.Blocked = output.text(), event.Time, result.IsError && event.blocked(result.CallID)
	switch {
	case step.Blocked:
		step.Failed = step.Kind != schemas.CommandStep
	case result.IsError && strings.HasPrefix(step.Output, "<tool_use_error>"):
		stream.Fail(step)
	case step.Kind != schemas.CommandStep:
		step.Failed = result.IsError
		r.noteUnseen(step.Tool, details)
	case step.Tool == "Monitor": // its result only says that the command began
		step.End = time.Time{}
	case details != nil && details.BackgroundTask != "":
		step.End = time.Time{}
		r.sandbox.noteCommand(step)
		if !r.isLog {
			return nil // a notice brings its exit code
		}
	default:
		step.ExitCode = exitCode(step.Output, result.IsError, details)
		r.sandbox.noteCommand(step)
		if !event.fromSubagent() {
			r.followShell(step, details)
		}
	}
	r.Calls.Finish(result.CallID)
	return nil
}

// noteUnseen leaves a gap for a call that did more than its step shows.
func (r *reader) noteUnseen(tool string, details *resultDetails) {
	agent := cmp.Or(details, &resultDetails{}).Agent // one that failed is not named
	switch {
	case tool == "PowerShell":
		r.Gap("a PowerShell command ran, and only bash is followed")
	case r.isLog && !r.sawSubagent && (agent != "" || tool == "Agent" || tool == "Task"):
		r.Gap("a sub-agent ran, and its calls are not in this session log but in agent-" + cmp.Or(agent, "*") + ".jsonl")
	}
}

// exitCode recovers a command's status, which the CLI gives only in words.
func exitCode(output string, isError bool, details *resultDetails) *int {
	switch {
	case isError: // asked first, as a command that succeeds can print the same words
		return number(output, "Exit code %d")
	case details == nil || details.Interrupted:
		return nil
	case details.Interpretation != "": // grep, diff, find and test exit 1 without it being an error
		return new(1)
	}
	return new(0)
}

// backgroundExitCode reads the end of a notice, whose start quotes the agent's own words.
func backgroundExitCode(summary string) *int {
	ending := summary[strings.LastIndex(summary, `"`)+1:]
	_, code, _ := strings.Cut(ending, "exit code ")
	return number(code, "%d")
}

func number(text, format string) *int {
	var n int
	if _, err := fmt.Sscanf(text, format, &n); err != nil {
		return nil
	}
	return &n
}

// followShell keeps r.dir true or empty. The shell stays where a command left it only
// if the command succeeded, and is brought back if it left the vault.
func (r *reader) followShell(step *schemas.Step, details *resultDetails) {
	if details == nil || step.ExitCode == nil || *step.ExitCode != 0 {
		return
	}
	if strings.Contains(details.Stderr, "Shell cwd was reset to "+r.root) {
		r.dir = r.root
	} else if strings.Contains(step.Command, "cd") || strings.Contains(step.Command, "pushd") {
		r.dir = ""
	}
}
