package guard

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter/claude"
	"github.com/vaultgate/migrate/internal/text/textfile"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// patchTool is how Codex changes files. It reports its shell as Bash, as Claude Code does.
const patchTool = "apply_patch"

// call is a PreToolUse payload.
type call struct {
	Event string         `json:"hook_event_name"`
	Dir   string         `json:"cwd"`
	Tool  string         `json:"tool_name"`
	Input jsontext.Value `json:"tool_input"`
	// Turn comes from Codex alone. Its cwd is the command's, and it starts hooks in the session's folder.
	Turn string `json:"turn_id"`

	arguments map[string]jsontext.Value
}

// decode allows half a surrogate pair, which a model can write and JavaScript passes on.
func decode[T any](data []byte, into *T) error {
	return json.Unmarshal(data, into, jsontext.AllowInvalidUTF8(true))
}

func readCall(payload []byte) (c call, err error) {
	text, err := textfile.Decode("the payload", payload)
	if err != nil {
		return c, err
	}
	switch err = decode([]byte(text), &c); {
	case err != nil:
		return c, fmt.Errorf("the payload is not one JSON object of the PreToolUse form: %w", err)
	case c.Event != "" && c.Event != "PreToolUse":
		return c, fmt.Errorf("the payload is for %q; register the guard under PreToolUse alone", c.Event)
	case c.Tool == "" || c.Input.Kind() != '{':
		return c, errors.New("the payload lacks tool_name or tool_input")
	}
	err = decode(c.Input, &c.arguments)
	return c, err
}

// text gives an argument of the call, or nothing if it is not a string.
func (c call) text(name string) (text string) {
	_ = decode(c.arguments[name], &text)
	return text
}

// texts gives the arguments that are strings, and the strings in those that are lists.
func (c call) texts() (texts []string) {
	for _, name := range slices.Sorted(maps.Keys(c.arguments)) {
		var list []string
		_ = decode(c.arguments[name], &list)
		texts = append(append(texts, list...), c.text(name))
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// effects lists what the call would do if every part of it ran.
func (g *guard) effects() (effects []shell.Effect, err error) {
	on := func(op shell.Op, name string) shell.Effect {
		return shell.Effect{Op: op, Path: g.vault.Resolve(toolPath(name), g.call.Dir)}
	}
	step, command := claude.Describe(g.call.Tool, g.call.Input), g.call.text("command")
	switch {
	case step.Kind == schemas.ListStep, slices.Contains([]string{"LS", "Skill", "ToolSearch", "WebSearch"}, g.call.Tool):
		return nil, nil // These open no note, though a word given to them may be a folder's name.
	case g.call.Tool == "PowerShell":
		return nil, errors.New("it reads only bash; use the Bash tool")
	case step.Kind == schemas.ReadStep:
		return []shell.Effect{on(shell.Read, step.Paths[0])}, nil
	case step.Kind == schemas.WriteStep:
		return []shell.Effect{on(shell.Write, step.Paths[0])}, nil
	case step.Kind == schemas.SearchStep:
		command = ripgrep(step)
	case command != "" && (g.call.Tool == "Bash" || g.call.Tool == "Monitor"):
	case command != "" && g.call.Tool == patchTool:
		command = patchTool + " " + shell.Quote(command)
	case slices.Contains([]string{"Bash", "Read", "Write", "Edit", "MultiEdit", "NotebookEdit", patchTool}, g.call.Tool):
		return nil, fmt.Errorf("the %s call names no file or command", g.call.Tool)
	default: // What another tool does with a file is not known.
		for _, text := range g.call.texts() {
			if effect := on(shell.Mention, text); g.exists(effect.Path) {
				effects = append(effects, effect)
			}
		}
		return effects, nil
	}
	if effects, _ = g.vault.Effects(command, g.call.Dir, new(0)); g.vault.GaveUp() {
		return nil, errors.New("the command does not parse as bash, or is too much to follow; try it in simpler steps")
	}
	return effects, nil
}

// ripgrep gives the command that the Grep tool runs. The tool splits its glob at spaces, and at commas outside braces.
func ripgrep(step schemas.Step) string {
	line := "rg -e pattern"
	for word := range strings.FieldsSeq(step.Glob) {
		globs := []string{word}
		if !strings.Contains(word, "{") {
			globs = strings.Split(word, ",")
		}
		for _, glob := range globs {
			line += " -g " + shell.Quote(glob)
		}
	}
	return line + " -- " + shell.Quote(toolPath(step.Paths[0]))
}

// toolPath reads a path as a file tool may: without the white space around it, and with ~ as the home folder.
func toolPath(name string) string {
	if name = strings.TrimSpace(name); name == "~" || strings.HasPrefix(name, "~/") {
		return os.Getenv("HOME") + name[1:]
	}
	return name
}
