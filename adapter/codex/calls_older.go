package codex

import (
	"cmp"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/internal/vault/patch"
	"github.com/vaultgate/migrate/schemas"
)

// The tools with which older versions run a command: as a list of words, or as a line for the user's shell.
const (
	wordsTool = "shell"
	lineTool  = "shell_command"
)

var olderFileTools = stream.Tools{
	"view_image": {Kind: schemas.ReadStep, Path: "path"},
	"read_file":  {Kind: schemas.ReadStep, Path: "file_path"},
	"grep_files": {Kind: schemas.SearchStep, Path: "path", Input: "pattern", Glob: "include"},
	"list_dir":   {Kind: schemas.ListStep, Path: "dir_path"},
}

// olderArguments are those of any tool that runs a command or applies a patch.
type olderArguments struct {
	// Command is a list of words or a line, and Cmd a line.
	Command jsontext.Value `json:"command"`
	Cmd     string         `json:"cmd"`
	Shell   string         `json:"shell"`
	Patch   string         `json:"input"`
	Dir     string         `json:"workdir"`
	// LocalDir is that of a "local_shell_call".
	LocalDir string `json:"working_directory"`
	// Process is the running command that write_stdin waits for.
	Process int `json:"session_id"`
}

func argumentsOf(c *call) olderArguments {
	var args olderArguments
	_ = stream.Decode([]byte(c.Input), &args) // They are the model's, so one of the wrong type counts as absent.
	return args
}

// words is nil unless the command comes as a list.
func (a olderArguments) words() []string {
	var words []string
	_ = stream.Decode(a.Command, &words)
	return words
}

// command needs no shell if it comes as a list, unless it names one.
func (a olderArguments) command(usualShell string) command {
	var given command
	if a.words() != nil {
		_ = stream.Decode(a.Command, &given)
		return given
	}
	_ = stream.Decode(a.Command, &given.line)
	given.line = cmp.Or(given.line, a.Cmd)
	given.shell = usualShell
	if a.Shell != "" {
		given.shell = path.Base(a.Shell)
	}
	return given
}

// stepsOf works out what a call did from its arguments and from what the model was told.
func (l *olderLog) stepsOf(c *call) []schemas.Step {
	args := argumentsOf(c)
	step := c.Step
	step.Shell = ""
	step.Dir = folderAsked(step.Dir, cmp.Or(args.Dir, args.LocalDir))
	switch c.Tool {
	case patchTool:
		return olderPatchSteps(step, cmp.Or(args.Patch, c.Input))
	case shellTool, wordsTool, lineTool, "container.exec":
		words := args.words()
		if len(words) == 2 && words[0] == patchTool {
			return olderPatchSteps(step, words[1])
		}
		return []schemas.Step{l.commandStep(step, args.command(c.Shell))}
	case scriptTool:
		l.gap("the log of codex is in an older format, which does not list what a script's tools did")
		steps, _ := c.unreported(c.Shell)
		return steps
	}
	described := olderFileTools.Describe(c.Tool, jsontext.Value(c.Input))
	step.Kind = described.Kind
	step.Paths = described.Paths
	step.Input = described.Input
	step.Glob = described.Glob
	step.Failed = stream.StartsWith(step.Output, "unsupported call", "unsupported custom tool call", unparsed)
	return []schemas.Step{step}
}

// folderAsked gives the folder that a call asked for, from the one that it started in.
func folderAsked(start, asked string) string {
	if path.IsAbs(asked) {
		return asked
	}
	return path.Join(cmp.Or(start, "."), asked)
}

// unparsed starts the answer to a call whose arguments the CLI did not accept.
const unparsed = "failed to parse function arguments"

func (l *olderLog) commandStep(step schemas.Step, given command) schemas.Step {
	if given.line == "" {
		step.Failed = strings.HasPrefix(step.Output, unparsed)
		return step
	}
	step.Kind = schemas.CommandStep
	step.Input = ""
	step.Command = given.line
	step.Shell = given.shell
	result := parseOlderResult(step.Output)
	if result.process != 0 {
		result = l.followProcess(result)
		step.End = result.end
	}
	step.Output = result.printed
	step.ExitCode = result.exitCode
	switch {
	case result.ran:
	case wasTurnedDown(step.Output):
		step.Blocked = true
	case strings.HasPrefix(step.Output, unparsed):
		stream.Fail(&step)
	}
	return step
}

// followProcess adds what the agent was told whenever it waited for a command that had not ended.
func (l *olderLog) followProcess(result olderResult) olderResult {
	for _, c := range l.calls {
		if c.Tool != "write_stdin" || result.exitCode != nil || argumentsOf(c).Process != result.process {
			continue
		}
		later := parseOlderResult(c.Output)
		result.printed += later.printed
		result.exitCode = later.exitCode
		if later.exitCode != nil {
			result.end = c.End
		}
	}
	return result
}

func olderPatchSteps(step schemas.Step, text string) []schemas.Step {
	files := patch.Parse(text)
	result := parseOlderResult(step.Output)
	step.Tool = patchTool
	step.Output = result.printed
	step.Blocked = !result.ran && wasTurnedDown(step.Output)
	applied := strings.HasPrefix(step.Output, "Success.") || result.exitCode != nil && *result.exitCode == 0
	step.Failed = !applied && !step.Blocked && step.Output != ""
	if len(files) == 0 {
		return []schemas.Step{step}
	}
	return stream.PatchSteps(step, files)
}

func wasTurnedDown(answer string) bool {
	return saysRefused(answer) || stream.ContainsAny(answer, "rejected by user", "exec command rejected")
}

// olderResult is what the model was told of a command or a patch.
type olderResult struct {
	// ran says that the answer has the form of a result, and is not the CLI's excuse.
	ran      bool
	printed  string
	exitCode *int
	// process numbers a command that had not ended, and end is when it did.
	process int
	end     time.Time
}

var (
	resultInWords  = lazyPattern(`^((?:Chunk ID|Exit code|Wall time): (?s:.*?))\nOutput:\n?((?s).*)`)
	exitCodeLine   = lazyPattern(`(?m)^(?:Exit code:|Process exited with code) (\d+)`)
	processRunning = lazyPattern(`(?m)^Process running with session ID (\d+)`)
)

// parseOlderResult takes a result in JSON, or in words.
func parseOlderResult(answer string) olderResult {
	var inJSON struct {
		Output   string `json:"output"`
		Metadata struct {
			ExitCode *int `json:"exit_code"`
		} `json:"metadata"`
	}
	if stream.Decode([]byte(answer), &inJSON) == nil && inJSON.Metadata.ExitCode != nil {
		return olderResult{ran: true, printed: inJSON.Output, exitCode: inJSON.Metadata.ExitCode}
	}
	match := resultInWords().FindStringSubmatch(answer)
	if match == nil {
		return olderResult{printed: answer}
	}
	result := olderResult{ran: true, printed: match[2]}
	if code, err := strconv.Atoi(firstGroup(exitCodeLine(), match[1])); err == nil {
		result.exitCode = &code
	}
	result.process, _ = strconv.Atoi(firstGroup(processRunning(), match[1])) // It is 0 for a command that ended.
	return result
}
