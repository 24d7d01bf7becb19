package codex

import (
	"cmp"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/internal/vault/patch"
	"github.com/vaultgate/migrate/schemas"
)

const patchStart = "*** Begin Patch"

// attempt is a command or a patch that a call spells out. It may never have run.
type attempt struct {
	text string
	dir  string
	// shell is the one that the call asks for. It is empty for the session's own.
	shell string
}

// attemptsIn finds the attempts in a script or in a call's arguments, and counts the commands among them.
func attemptsIn(source string) (attempts []attempt, commands int) {
	var dir, shell string
	for _, match := range literalPattern().FindAllStringSubmatch(source, -1) {
		found := literalFrom(match)
		trimmed := strings.TrimSpace(found.value)
		switch {
		case found.key == "workdir":
			dir = found.value
		case found.key == "shell":
			shell = path.Base(found.value)
		case found.key == "cmd" && found.whole:
			attempts = append(attempts, attempt{text: found.value})
			commands++
		case found.key == "" && strings.HasPrefix(trimmed, patchStart):
			attempts = append(attempts, attempt{text: trimmed})
		}
	}
	for i := range attempts {
		attempts[i].dir = dir
		attempts[i].shell = shell
	}
	return attempts, commands
}

// isPatch includes the shell's apply_patch, which the CLI carries out itself.
func (a attempt) isPatch() bool { return stream.StartsWith(a.text, patchStart, patchTool) }

func (a attempt) ledTo(step schemas.Step) bool {
	if a.text == step.Command {
		return true
	}
	bothPatches := step.Tool == patchTool && strings.Contains(a.text, patchStart)
	return bothPatches && strings.Contains(a.text, path.Base(step.Paths[0]))
}

// steps turns a call's step into the attempt's. There are none if nothing shows that a command started.
func (a attempt) steps(step schemas.Step, usualShell string) []schemas.Step {
	step.Input = ""
	if a.isPatch() {
		step.Tool = patchTool
		step.Failed = !step.Blocked // A patch that applied would have an item.
		return stream.PatchSteps(step, patch.Parse(a.text))
	}
	step.Kind = schemas.CommandStep
	step.Tool = shellTool
	step.Command = a.text
	step.Shell = cmp.Or(a.shell, usualShell)
	if path.IsAbs(a.dir) {
		step.Dir = a.dir
	} else {
		step.Dir = path.Join(step.Dir, a.dir)
	}
	if step.Blocked {
		return []schemas.Step{step}
	}
	if code, printed, ok := parseCommandResult(step.Output); ok {
		step.ExitCode = &code
		step.Output = cmp.Or(printed, step.Output)
		return []schemas.Step{step}
	}
	stillRunning := step.End.IsZero() ||
		stream.ContainsAny(step.Output, `"session_id":`, "Process running with", "aborted by user")
	if stillRunning {
		return []schemas.Step{step}
	}
	return nil
}

// commandResult finds the result of a command in what a call returned.
var commandResult = sync.OnceValue(func() *regexp.Regexp {
	const (
		printedByScript = `\{"chunk_id".*?"exit_code":(\d+),.*`
		ofDirectCall    = `Process exited with code (\d+)\n(?:.*\n)??Output:\n((?s).*)`
	)
	return regexp.MustCompile(`(?m)^(?:` + printedByScript + `|` + ofDirectCall + `)`)
})

func parseCommandResult(text string) (exitCode int, printed string, ok bool) {
	match := commandResult().FindStringSubmatch(text)
	if match == nil {
		return 0, "", false
	}
	scriptCode, directCode, directOutput := match[1], match[2], match[3]
	exitCode, _ = strconv.Atoi(cmp.Or(scriptCode, directCode))
	if scriptCode == "" {
		return exitCode, directOutput, true
	}
	var result struct {
		Output string `json:"output"`
	}
	_ = stream.Decode([]byte(match[0]), &result) // A line that was cut short still has its exit code.
	return exitCode, result.Output, true
}
