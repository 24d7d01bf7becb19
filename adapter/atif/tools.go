package atif

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// ATIF leaves tools' names to each agent. These are the common ones, in lower case and without underscores.
var kinds = map[string]schemas.StepKind{
	"bash": schemas.CommandStep, "bashcommand": schemas.CommandStep, "executebash": schemas.CommandStep, "shell": schemas.CommandStep,
	"shellcommand": schemas.CommandStep, "execcommand": schemas.CommandStep, "runshellcommand": schemas.CommandStep, "terminal": schemas.CommandStep,
	"read": schemas.ReadStep, "readfile": schemas.ReadStep, "view": schemas.ReadStep,
	"write": schemas.WriteStep, "writefile": schemas.WriteStep, "create": schemas.WriteStep, "edit": schemas.WriteStep,
	"multiedit": schemas.WriteStep, "replace": schemas.WriteStep, "strreplace": schemas.WriteStep, "insert": schemas.WriteStep,
	"grep": schemas.SearchStep, "grepsearch": schemas.SearchStep, "searchfilecontent": schemas.SearchStep,
	"glob": schemas.ListStep, "ls": schemas.ListStep, "list": schemas.ListStep, "listdirectory": schemas.ListStep,
}

var (
	// These touch no file themselves.
	delegates = []string{"task", "agent"}
	harmless  = []string{"think", "finish", "todowrite", "writetodos", "updateplan", "marktaskcomplete", "skill"}
	// These start a shell for each command.
	newShells = []string{"shell", "shellcommand", "execcommand", "runshellcommand"}
)

func plain(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

type arguments struct {
	Command    commandLine `json:"command"`
	Cmd        string      `json:"cmd"`
	Keystrokes string      `json:"keystrokes"`
	Input      string      `json:"input"`
	Workdir    string      `json:"workdir"`
	FilePath   string      `json:"file_path"`
	FilePath2  string      `json:"filePath"`
	Path       string      `json:"path"`
	DirPath    string      `json:"dir_path"`
	Glob       string      `json:"glob"`
	Include    string      `json:"include"`
}

// commandLine is shell text, or a list of words.
type commandLine string

func (c *commandLine) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return stream.Decode(data, (*string)(c))
	}
	var words []string
	err := stream.Decode(data, &words)
	for _, word := range words {
		*c += commandLine(shell.Quote(word) + " ")
	}
	return err
}

// describe gives a step of unknown effect unless both the tool and its arguments are understood.
func describe(tool string, raw jsontext.Value) schemas.Step {
	step := schemas.Step{Kind: schemas.ToolStep, Tool: tool, Input: string(raw)}
	var args arguments
	if stream.Decode(raw, &args) != nil {
		return step
	}
	name := plain(tool)
	if name == "strreplaceeditor" || name == "fileeditor" {
		name = plain(string(args.Command))
	}
	if path := cmp.Or(args.FilePath, args.FilePath2, args.Path, args.DirPath); path != "" {
		step.Paths = []string{path}
	}
	command := cmp.Or(string(args.Command), args.Cmd, args.Keystrokes)
	switch kind := kinds[name]; {
	case name == "applypatch" && args.Input != "":
		step.Kind, step.Command, step.Input = schemas.CommandStep, "apply_patch "+shell.Quote(args.Input), ""
	case kind == schemas.CommandStep && command != "":
		step.Kind, step.Command, step.Dir, step.Input, step.Paths = kind, command, cmp.Or(args.Workdir, args.DirPath), "", nil
	case kind == schemas.SearchStep, kind == schemas.ListStep:
		step.Kind, step.Glob = kind, cmp.Or(args.Glob, args.Include)
	case kind != "" && kind != schemas.CommandStep && step.Paths != nil:
		step.Kind = kind
	}
	return step
}
