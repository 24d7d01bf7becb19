package claude

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// onToolResult completes the step that a tool's result answers.
func (r *reader) onToolResult(event *messageEvent, result block) error {
	step := r.Calls.Running(result.CallID)
	isRepeat := r.history.noteResult(result.CallID)
	if step == nil && r.Imported() {
		if !isRepeat {
			r.Gap(stream.CarriedOver)
		}
		return nil
	}
	if step == nil {
		return fmt.Errorf("a result answers the unseen call %q", result.CallID)
	}
	var output content
	if len(result.Result) > 0 {
		if err := stream.Decode(result.Result, &output); err != nil {
			return err
		}
	}
	step.Dir = r.shellDir // An earlier call of the same message may have moved the shell.
	step.Output = output.text()
	step.End = event.Time
	wasDenied := r.logs.refused[result.CallID] || r.Imported() && saysDenied(step.Output)
	step.Blocked = result.IsError && (event.blocked(result.CallID) || wasDenied)

	details := event.details()
	if step.Edit != nil && details != nil {
		step.Edit.Base = details.Original
	}
	switch {
	case step.Blocked:
		step.Failed = step.Kind != schemas.CommandStep
	case result.IsError && strings.HasPrefix(step.Output, "<tool_use_error>"):
		stream.Fail(step)
	case step.Kind != schemas.CommandStep:
		step.Failed = result.IsError
		r.noteHiddenWork(step, details)
	case step.Tool == "Monitor": // Its result says only that the command began.
		step.End = time.Time{}
	case details != nil && details.BackgroundTask != "":
		step.End = time.Time{}
		r.sandbox.noteCommand(step)
		if !r.isLog {
			return nil // onBackgroundEnd finishes it, with its exit code.
		}
	default:
		step.ExitCode = exitCode(step.Output, result.IsError, details)
		r.sandbox.noteCommand(step)
		r.noteStricterSandbox(step)
		if !event.fromSubagent() {
			r.followShell(step, details)
		}
	}
	r.Calls.Finish(result.CallID)
	r.noteSkillResult(result.CallID, step, details)
	return nil
}

// noteHiddenWork leaves a gap for a call that did more than its step shows.
func (r *reader) noteHiddenWork(step *schemas.Step, details *resultDetails) {
	details = cmp.Or(details, &resultDetails{})
	agent := details.Agent // A sub-agent that failed is not named.
	tool := step.Tool
	ranSubagent := agent != "" || tool == "Agent" || tool == "Task"
	switch {
	case tool == "PowerShell":
		r.Gap("a PowerShell command ran, and only bash is followed")
	case tool == "Workflow" && r.Imported() && (details.Run != "" || !step.Failed):
		r.SubagentGap(adapter.SubagentGap{Gap: workflowGap, Workflow: cmp.Or(details.Run, "*")})
	case ranSubagent && r.isLog && !r.sawSubagent:
		itsLog := "agent-" + cmp.Or(agent, "*") + ".jsonl"
		r.SubagentGap(adapter.SubagentGap{
			Gap:          "a sub-agent ran, and its calls are not in this session log but in " + itsLog,
			LogName:      itsLog,
			InBackground: details.Status == "async_launched",
		})
	}
}

// followShell keeps r.shellDir true or empty. The shell stays where a command left it only
// if the command succeeded, and is brought back if it left the vault.
func (r *reader) followShell(step *schemas.Step, details *resultDetails) {
	if details == nil || step.ExitCode == nil || *step.ExitCode != 0 {
		return
	}
	switch {
	case strings.Contains(details.Stderr, "Shell cwd was reset to "+r.vaultDir):
		r.shellDir = r.vaultDir
	case stream.ContainsAny(step.Command, "cd", "pushd"):
		r.shellDir = ""
	}
}

// exitCode recovers a command's status, which the CLI gives only in words.
func exitCode(output string, isError bool, details *resultDetails) *int {
	switch {
	case isError: // asked first, as a command that succeeds can print the same words
		return scanNumber(output, "Exit code %d")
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
	return scanNumber(code, "%d")
}

// scanNumber reads the number that the format's %d stands for. It is nil if text does not start that way.
func scanNumber(text, format string) *int {
	var n int
	if _, err := fmt.Sscanf(text, format, &n); err != nil {
		return nil
	}
	return &n
}
