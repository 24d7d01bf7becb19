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

var tools = stream.Tools{
	"run_shell_command": {Kind: schemas.CommandStep, Command: "command", Dir: "dir_path"},
	"read_file":         {Kind: schemas.ReadStep, Path: "file_path"},
	"write_file":        {Kind: schemas.WriteStep, Path: "file_path", Input: "content"},
	"replace":           {Kind: schemas.WriteStep, Path: "file_path", Input: "new_string"},
	"grep_search":       {Kind: schemas.SearchStep, Path: "dir_path", Input: "pattern", Glob: "include_pattern"},
	"glob":              {Kind: schemas.ListStep, Path: "dir_path", Input: "pattern"},
	"list_directory":    {Kind: schemas.ListStep, Path: "dir_path"},
}

// refusals start the error of a call that a rule, a hook or the vault's edge kept from running.
var refusals = []string{
	"Tool execution denied by policy", "Tool execution blocked:", `Tool execution for "`,
	"Agent execution stopped by hook:", "Path not in workspace", `Tool "`,
}

// entry is a step, with what the stream and the log say of its result.
type entry struct {
	schemas.Step
	id string
	// shown is for a person, and given is what the model got. Only the log has given and written.
	shown, given, failure, written string
}

func newText(kind schemas.StepKind, words string, at time.Time) *entry {
	return &entry{Step: schemas.Step{Kind: kind, Output: words, Start: at}}
}

// newCall describes a call. Each starts at the vault's root unless it says otherwise.
func newCall(id, tool string, input jsontext.Value, start time.Time) *entry {
	step := tools.Describe(tool, input)
	step.Dir, step.Start = cmp.Or(step.Dir, "."), start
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
	switch {
	case stream.StartsWith(e.failure, refusals...), step.Kind == schemas.CommandStep && stream.StartsWith(e.given, "Command injection detected:"):
		step.Blocked = true
	case e.failure != "" && stream.StartsWith(e.shown, "Tool result blocked:", "Agent execution stopped by hook:"):
		// The call ran. A hook only withheld its result.
	case e.failure != "":
		stream.Fail(&step)
	case step.Kind == schemas.CommandStep && stream.StartsWith(e.given, "Command is running in background"):
		step.End = time.Time{}
	case step.Kind == schemas.CommandStep:
		step.ExitCode = exitCode(e.given, e.shown)
	}
	return step
}

// exitCode reads the lines that the CLI adds to a command's output. The command
// can print the same words, but those also end what is shown, which has no additions.
func exitCode(given, shown string) *int {
	_, output, found := strings.Cut(given, ">\nOutput: ")
	end := strings.LastIndex(output, "\nProcess Group PGID: ")
	if !found || end < 0 {
		return nil
	}
	added, printed := statusLines(output[:end]), statusLines(shown)
	if len(added) < len(printed) {
		return nil
	}
	var code, signal int
	for _, line := range added[len(printed):] {
		_, _ = fmt.Sscanf(line, "Exit Code: %d", &code)
		if _, err := fmt.Sscanf(line, "Signal: %d", &signal); err == nil {
			code = 128 + signal
		}
	}
	return &code
}

// statusLines returns the lines at the end of text that look like the CLI's.
func statusLines(text string) []string {
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	i := len(lines)
	for i > 0 && stream.StartsWith(strings.TrimSpace(lines[i-1]), "Exit Code: ", "Signal: ", "Background PIDs: ") {
		i--
	}
	return lines[i:]
}
