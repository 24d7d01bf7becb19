package stream

import (
	"cmp"
	"maps"
	"slices"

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
	step := schemas.Step{Kind: tool.Kind, Tool: name, Command: arg(tool.Command), Dir: arg(tool.Dir), Input: arg(tool.Input), Glob: arg(tool.Glob)}
	switch path := arg(tool.Path); {
	case tool.Kind == schemas.SearchStep, tool.Kind == schemas.ListStep:
		step.Paths = []string{cmp.Or(path, ".")}
	case path != "":
		step.Paths = []string{path}
	case step.Command == "" && (tool.Kind != schemas.ToolStep || step.Input == ""):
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
		paths := []string{""}
		if Mentions(key, "path", "file", "include") && (Decode(args[key], &paths[0]) == nil || Decode(args[key], &paths) == nil) {
			step.Paths = append(step.Paths, slices.DeleteFunc(paths, func(path string) bool { return path == "" })...)
		}
	}
	return step
}

// Fail marks a call that did not do what was asked. For a command it means that no shell started, so that must not count as run.
func Fail(step *schemas.Step) {
	if step.Failed = true; step.Kind == schemas.CommandStep {
		step.Kind, step.Input, step.Command = schemas.ToolStep, step.Command, ""
	}
}

// PatchSteps gives a step like the call's for each file of a patch.
func PatchSteps(call schemas.Step, files []patch.File) (steps []schemas.Step) {
	for _, file := range files {
		call.Kind, call.Paths, call.Input = schemas.WriteStep, []string{file.Path}, file.Added()
		if file.Action == patch.Delete {
			call.Kind = schemas.RemoveStep
		} else if file.MoveTo != "" {
			call.Kind, call.Paths = schemas.MoveStep, []string{file.Path, file.MoveTo}
		}
		steps = append(steps, call)
	}
	return steps
}
