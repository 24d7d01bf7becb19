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
func Describe(tool string, input jsontext.Value) schemas.Step { return tools.Describe(tool, input) }
