package gemini

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// subagentTool starts a sub-agent.
const subagentTool = "invoke_agent"

var tools = stream.Tools{
	"run_shell_command":   {Kind: schemas.CommandStep, Command: "command", Dir: "dir_path"},
	"read_file":           {Kind: schemas.ReadStep, Path: "file_path"},
	"write_file":          {Kind: schemas.WriteStep, Path: "file_path", Input: "content"},
	"replace":             {Kind: schemas.WriteStep, Path: "file_path", Input: "new_string"},
	"grep_search":         {Kind: schemas.SearchStep, Path: "dir_path", Input: "pattern", Glob: "include_pattern"},
	"search_file_content": {Kind: schemas.SearchStep, Path: "dir_path", Input: "pattern", Glob: "include"},
	"glob":                {Kind: schemas.ListStep, Path: "dir_path", Input: "pattern"},
	"list_directory":      {Kind: schemas.ListStep, Path: "dir_path"},
}

// denials start the error of a call that did not run: a rule or a hook stopped it, or its path is outside the vault.
var denials = []string{
	"Tool execution denied by policy", "Tool execution blocked:", `Tool execution for "`,
	"Agent execution stopped by hook:", "Path not in workspace", `Tool "`,
}

// declined start the result of a call that the user did not approve.
var declined = []string{
	"[Operation Cancelled] Reason: User did not allow", "[Operation Cancelled] Reason: User denied",
}

// entry is a step, with what the stream and the log say of its result.
type entry struct {
	schemas.Step
	id string
	// shown is the result as a person would see it.
	shown string
	// given is the result as the model got it. Only the log has it.
	given   string
	failure string
	// written is the file that a write changed. Only the log has it.
	written string
}

func (e *entry) isCall() bool { return e.Tool != "" }

// takeResult completes a call of the stream's from the same call in the log.
func (e *entry) takeResult(fromLog *entry) {
	e.given = fromLog.given
	e.written = fromLog.written
	if e.End.IsZero() {
		e.End = fromLog.End
		e.shown = fromLog.shown
		e.failure = fromLog.failure
	}
}

func newText(kind schemas.StepKind, words string, at time.Time) *entry {
	return &entry{Step: schemas.Step{Kind: kind, Output: words, Start: at}}
}

// newCall describes a call. Each starts at the vault's root unless it says otherwise.
func newCall(id, tool string, input jsontext.Value, start time.Time) *entry {
	step := tools.Describe(tool, input)
	step.Dir = cmp.Or(step.Dir, ".")
	step.Start = start
	if step.Kind == schemas.CommandStep {
		step.Shell = "bash" // whichever the user has
	}
	if step.Kind == schemas.ReadStep && strings.HasPrefix(step.Paths[0], "@") { // the CLI tries it both ways
		step.Paths = append(step.Paths, strings.TrimLeft(step.Paths[0][1:], "/"))
	}
	return &entry{Step: step, id: id}
}

// step settles how a call ended.
func (e *entry) step() schemas.Step {
	step := e.Step
	step.Output = cmp.Or(e.Output, e.given, e.failure, e.shown)
	if e.written != "" && step.Kind == schemas.WriteStep {
		step.Paths = []string{e.written} // an edit of a missing file goes to another of that name
	}
	if names := filesJoinedIn(e); len(names) > 0 {
		step.Kind = schemas.ReadStep
		step.Paths = names
	}
	isCommand := step.Kind == schemas.CommandStep
	switch {
	case stream.StartsWith(e.failure, denials...), stream.StartsWith(e.failure, declined...),
		isCommand && stream.StartsWith(e.given, "Command injection detected:"):
		step.Blocked = true
	case e.failure != "" && stream.StartsWith(e.shown, "Tool result blocked:", "Agent execution stopped by hook:"):
		// The call ran. A hook only withheld its result.
	case e.failure != "":
		stream.Fail(&step)
	case isCommand && stream.StartsWith(e.given, "Command is running in background"):
		step.End = time.Time{}
	case isCommand:
		step.ExitCode = exitCode(e.given, e.shown)
	}
	return step
}

var fileHeading = lazyPattern(`(?m)^--- (.+) ---$`)

// filesJoinedIn lists the files that a call of read_many_files returned, each under a heading with its path.
func filesJoinedIn(e *entry) []string {
	if e.Tool != "read_many_files" {
		return nil
	}
	var names []string
	for _, match := range fileHeading().FindAllStringSubmatch(e.given, -1) {
		if match[1] != "End of content" {
			names = append(names, match[1])
		}
	}
	return names
}

// exitCode reads the status lines that the CLI adds to a command's output for the model. A command can
// print such lines itself. Those are in shown too, which has no additions, so they are skipped.
func exitCode(given, shown string) *int {
	_, output, found := strings.Cut("\n"+given, "\nOutput: ")
	end := strings.LastIndex(output, "\nProcess Group PGID: ")
	if !found || end < 0 {
		return nil
	}
	all := statusLines(output[:end])
	printed := statusLines(shown)
	if len(all) < len(printed) {
		return nil
	}
	var code, signal int
	for _, line := range all[len(printed):] {
		if line == "Exit Code: (none)" { // Older versions give every line, whether or not it has a value.
			return nil
		}
		_, _ = fmt.Sscanf(line, "Exit Code: %d", &code)
		_, _ = fmt.Sscanf(line, "Signal: %d", &signal)
		if signal != 0 {
			code = 128 + signal
		}
	}
	return &code
}

// statusLines returns the lines at the end of text that look like the CLI's.
func statusLines(text string) []string {
	lines := strings.Split(text, "\n")
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
	i := len(lines)
	for i > 0 && stream.StartsWith(strings.TrimSpace(lines[i-1]), "Exit Code: ", "Signal: ", "Background PIDs: ") {
		i--
	}
	return lines[i:]
}
