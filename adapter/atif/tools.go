package atif

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// ATIF leaves tools' names to each agent. This file knows the common ones, as [plainName] spells them.

var (
	// These two sorts touch no file themselves.
	subagentTools = []string{"task", "agent"}
	harmlessTools = []string{"think", "finish", "todowrite", "writetodos", "updateplan", "marktaskcomplete", "skill"}
	// newShellTools start a shell for each command.
	newShellTools = []string{"shell", "shellcommand", "execcommand", "runshellcommand"}
)

func plainName(tool string) string { return strings.ToLower(strings.ReplaceAll(tool, "_", "")) }

// kindOf gives [schemas.ToolStep] for a name that it does not know.
func kindOf(name string) schemas.StepKind {
	switch name {
	case "bash", "bashcommand", "executebash", "shell", "shellcommand", "execcommand", "runshellcommand", "terminal":
		return schemas.CommandStep
	case "read", "readfile", "view":
		return schemas.ReadStep
	case "write", "writefile", "create", "edit", "multiedit", "replace", "strreplace", "insert":
		return schemas.WriteStep
	case "grep", "grepsearch", "searchfilecontent":
		return schemas.SearchStep
	case "glob", "ls", "list", "listdirectory":
		return schemas.ListStep
	}
	return schemas.ToolStep
}

// arguments has the fields of every tool that is known.
type arguments struct {
	Command       commandLine `json:"command"`
	Cmd           string      `json:"cmd"`
	Keystrokes    string      `json:"keystrokes"`
	Input         string      `json:"input"`
	Workdir       string      `json:"workdir"`
	FilePath      string      `json:"file_path"`
	CamelFilePath string      `json:"filePath"`
	Path          string      `json:"path"`
	DirPath       string      `json:"dir_path"`
	Glob          string      `json:"glob"`
	Include       string      `json:"include"`
}

// commandLine is shell text, or a list of words.
type commandLine string

func (c *commandLine) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return stream.Decode(data, (*string)(c))
	}
	var words []string
	if err := stream.Decode(data, &words); err != nil {
		return err
	}
	for _, word := range words {
		*c += commandLine(shell.Quote(word) + " ")
	}
	return nil
}

// describe gives a step of unknown effect unless both the tool and its arguments are understood.
func describe(tool string, raw jsontext.Value) schemas.Step {
	step := schemas.Step{Kind: schemas.ToolStep, Tool: tool, Input: string(raw)}
	var args arguments
	if err := stream.Decode(raw, &args); err != nil {
		return step
	}
	if path := cmp.Or(args.FilePath, args.CamelFilePath, args.Path, args.DirPath); path != "" {
		step.Paths = []string{path}
	}
	name := plainName(tool)
	if name == "strreplaceeditor" || name == "fileeditor" { // Their command is "view", "create" or the like.
		name = plainName(string(args.Command))
	}
	if name == "applypatch" && args.Input != "" {
		step.Kind = schemas.CommandStep
		step.Command = "apply_patch " + shell.Quote(args.Input)
		step.Input = ""
		return step
	}

	kind := kindOf(name)
	switch kind {
	case schemas.CommandStep:
		command := cmp.Or(string(args.Command), args.Cmd, args.Keystrokes)
		if command != "" {
			return schemas.Step{Kind: kind, Tool: tool, Command: command, Dir: cmp.Or(args.Workdir, args.DirPath)}
		}
	case schemas.SearchStep, schemas.ListStep:
		step.Kind = kind
		step.Glob = cmp.Or(args.Glob, args.Include)
	case schemas.ReadStep, schemas.WriteStep:
		if step.Paths != nil {
			step.Kind = kind
		}
	}
	return step
}
