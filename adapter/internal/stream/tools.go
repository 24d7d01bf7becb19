package stream

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/internal/vault/patch"
	"github.com/vaultgate/migrate/schemas"
)

// Tools are a CLI's, by name.
type Tools map[string]Tool

// Tool says what kind of step a call is, and which of its arguments fills each field of that step.
type Tool struct {
	Kind                            schemas.StepKind
	Command, Dir, Path, Input, Glob string
}

// Describe turns a call into a step. The arguments are the model's, so one of
// the wrong type counts as absent and does not spoil the stream.
func (t Tools) Describe(name string, input jsontext.Value) schemas.Step {
	var args map[string]jsontext.Value
	_ = Decode(input, &args)
	arg := func(key string) (value string) {
		if key != "" {
			_ = Decode(args[key], &value)
		}
		return value
	}
	tool := t[name]
	step := schemas.Step{
		Kind:    tool.Kind,
		Tool:    name,
		Command: arg(tool.Command),
		Dir:     arg(tool.Dir),
		Input:   arg(tool.Input),
		Glob:    arg(tool.Glob),
	}
	path := arg(tool.Path)
	understood := step.Command != "" || tool.Kind == schemas.ToolStep && step.Input != ""
	switch {
	case tool.Kind == schemas.SearchStep, tool.Kind == schemas.ListStep:
		step.Paths = []string{cmp.Or(path, ".")}
	case path != "":
		step.Paths = []string{path}
	case !understood:
		return UnknownCall(name, input)
	}
	return step
}

// UnknownCall is the step of a tool whose effect is not known, such as an MCP server's.
// It lists the files that the arguments seem to name, since it may have read them.
func UnknownCall(name string, input jsontext.Value) schemas.Step {
	step := schemas.Step{Kind: schemas.ToolStep, Tool: name, Input: string(input)}
	var args map[string]jsontext.Value
	_ = Decode(input, &args)
	for _, key := range slices.Sorted(maps.Keys(args)) {
		if Mentions(key, "path", "file", "include") {
			step.Paths = append(step.Paths, stringsIn(args[key])...)
		}
	}
	return step
}

// stringsIn reads an argument that is a string or a list of them, and leaves out those that are empty.
func stringsIn(arg jsontext.Value) []string {
	var texts []string
	var one string
	if err := Decode(arg, &one); err == nil {
		texts = []string{one}
	} else if err := Decode(arg, &texts); err != nil {
		return nil
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// Fail marks a call that did not do what was asked.
// For a command it means that no shell started, so the command must not count as run.
func Fail(step *schemas.Step) {
	step.Failed = true
	if step.Kind == schemas.CommandStep {
		step.Kind = schemas.ToolStep
		step.Input = step.Command
		step.Command = ""
	}
}

// PatchSteps gives a step like the call's for each file of a patch.
func PatchSteps(call schemas.Step, files []patch.File) []schemas.Step {
	var steps []schemas.Step
	for _, file := range files {
		step := call
		step.Paths = []string{file.Path}
		step.Input = file.Added()
		step.Edit = editInPatch(file)
		switch {
		case file.Action == patch.Delete:
			step.Kind = schemas.RemoveStep
		case file.MoveTo != "":
			step.Kind = schemas.MoveStep
			step.Paths = append(step.Paths, file.MoveTo)
		default:
			step.Kind = schemas.WriteStep
		}
		steps = append(steps, step)
	}
	return steps
}

// editInPatch is nil for a file whose text the CLI does not report. It reports an update as a unified diff.
func editInPatch(file patch.File) *schemas.Edit {
	switch {
	case len(file.Lines) == 0:
		return nil
	case file.Action == patch.Add:
		return &schemas.Edit{Whole: new(file.Added())}
	}
	return &schemas.Edit{Diff: strings.Join(file.Lines, "")}
}
