package claude

import (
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
func Describe(tool string, input jsontext.Value) schemas.Step {
	step := tools.Describe(tool, input)
	if step.Kind == schemas.WriteStep {
		step.Edit = editInCall(tool, input)
	}
	return step
}

// editInCall is nil for a call that cannot be read as an edit of text.
func editInCall(tool string, input jsontext.Value) *schemas.Edit {
	var arguments struct {
		schemas.Replacement `json:",embed"`
		Content             *string               `json:"content"`
		Edits               []schemas.Replacement `json:"edits"`
	}
	if err := stream.Decode(input, &arguments); err != nil {
		return nil
	}
	switch tool {
	case "Write":
		return &schemas.Edit{Whole: arguments.Content}
	case "Edit":
		return &schemas.Edit{Replacements: []schemas.Replacement{arguments.Replacement}}
	case "MultiEdit":
		return &schemas.Edit{Replacements: arguments.Edits}
	}
	return nil
}
