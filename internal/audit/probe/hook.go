package probe

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/text/symptom"
)

// hook is a command that a CLI runs on an event.
type hook struct {
	cli            adapter.Info
	event, command string
	// env holds the variables that the vault's settings set.
	env map[string]string
}

// name says whose hook it is, and which script it runs if that can be seen.
func (h hook) name() string {
	name := fmt.Sprintf("%s's %s hook", cmp.Or(h.cli.Name, "the plugin"), h.event)
	script := regexp.MustCompile(`[\w.-]+\.(sh|py|[cm]?[jt]s|rb|pl)\b`).FindString(h.command)
	if script != "" {
		name += " (" + script + ")"
	}
	return name
}

func (p prober) checkHook(ctx context.Context, h hook) ([]Failure, error) {
	name := h.name()
	if p.mayRunCode() {
		result, err := p.run(ctx, h.asItsCLIRunsIt(), runLimit)
		if err != nil {
			return nil, err
		}
		found := diagnose(result.complaints)
		switch {
		case found != nil && result.failed && found.kind != symptom.MissingSettings:
			return found.failures(h.cli.Name, name), nil
		case found != nil || !result.failed && !result.timedOut:
			return found.failures("", name), nil
		}
		// It ran out of time, or failed without saying why or for a reason of its own.
	}
	if h.setsSearchPath() {
		return nil, nil
	}
	found, err := p.inspectCommand(ctx, h.command, h.cli.Hooks.RootVariables)
	return found.failures(h.cli.Name, name), err
}

// setsSearchPath reports whether the hook may find programs and modules where an inspection would not.
func (h hook) setsSearchPath() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(h.env)), changesSearch)
}

func changesSearch(variable string) bool {
	return strings.HasSuffix(variable, "PATH") || variable == "NODE_OPTIONS"
}

// hookInput is an event with the fields that the CLIs send. It names no file that exists, so there is no work to do.
const hookInput = `{"session_id": "probe", "transcript_path": "/dev/null", "cwd": "%%s", "hook_event_name": %q, ` +
	`"source": "startup", "prompt": "", "stop_hook_active": false, ` +
	`"tool_name": "Read", "tool_input": {"file_path": "none.md"}, "tool_response": {}}`

// asItsCLIRunsIt gives a script that runs the hook with the variables and the input that a trial would give it.
func (h hook) asItsCLIRunsIt() string {
	lines := []string{
		"git init -q . 2>/dev/null", // A hook may ask git for the vault's root.
		"shell=$(command -v bash || command -v sh)",
	}
	for _, name := range h.cli.Hooks.RootVariables {
		lines = append(lines, "export "+name+`="$PWD"`)
	}
	words := []string{"env"}
	for _, name := range slices.Sorted(maps.Keys(h.env)) {
		words = append(words, quote(name+"="+h.env[name]))
	}
	words = append(words, `"$shell"`, "-c", quote(h.command))
	input := quote(fmt.Sprintf(hookInput, h.event))
	lines = append(lines, fmt.Sprintf(`printf %s "$PWD" | %s`, input, strings.Join(words, " ")))
	return strings.Join(lines, "\n")
}
