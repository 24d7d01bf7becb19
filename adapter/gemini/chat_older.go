package gemini

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter/internal/stream"
)

// Older versions keep a session as one JSON document: a heading that holds all the messages.

// renamedArguments gives, for each tool, the older names of its arguments and their present ones.
var renamedArguments = map[string]map[string]string{
	"run_shell_command":   {"directory": "dir_path"},
	"read_file":           {"absolute_path": "file_path"},
	"search_file_content": {"path": "dir_path"},
	"grep_search":         {"include": "include_pattern"},
	"glob":                {"path": "dir_path"},
	"list_directory":      {"path": "dir_path"},
}

// addDocument keeps every message that can be read, and returns the error of the first that cannot.
func (c *chat) addDocument(messages []jsontext.Value) error {
	var firstErr error
	for _, message := range messages {
		r := row{isOriginal: true}
		if err := stream.Decode(message, &r); err != nil && firstErr == nil {
			firstErr = err
		}
		for i, call := range r.Calls {
			r.Calls[i].Args = withPresentNames(call.Tool, call.Args)
		}
		c.rows = append(c.rows, &r)
	}
	return firstErr
}

// withPresentNames is not for a newer log, whose CLI passes over an argument with an older name.
func withPresentNames(tool string, input jsontext.Value) jsontext.Value {
	var args map[string]jsontext.Value
	if renamedArguments[tool] == nil || stream.Decode(input, &args) != nil {
		return input
	}
	for older, present := range renamedArguments[tool] {
		if args[present] == nil && args[older] != nil {
			args[present] = args[older]
		}
	}
	renamed, err := json.Marshal(args, json.Deterministic(true))
	if err != nil {
		return input
	}
	return renamed
}
