package codex

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/internal/vault/patch"
	"github.com/vaultgate/migrate/schemas"
)

// The CLI reports no item for a call that a guard refused, for a patch that does not apply,
// or for some commands that its sandbox hindered. Those are worked out from the call itself.

const patchStart = "*** Begin Patch"

var (
	// literal finds strings in JavaScript or JSON, with the key before and any + after.
	literal = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)(?:["']?\b(cmd|workdir)["']?\s*:\s*)?("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`(?:[^`\\\\]|\\\\.)*`" + `)(\s*\+)?`)
	})
	// idleChars finds an argument of write_stdin that is empty, or Ctrl-C.
	idleChars = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`chars["']?\s*:\s*["'](\\u0003|\\x03)?["']`) })
	// The result of a command, as a script prints it or as a direct call returns it.
	exitStatus = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^(?:\{"chunk_id".*?"exit_code":(\d+),.*|Process exited with code (\d+)\n(?:.*\n)??Output:\n((?s).*))`)
	})
)

// call is what the model asked for and what it was told.
type call struct {
	schemas.Step
	id string
	// attempts are the commands and patches that it spells out, less those that an item has shown.
	attempts []attempt
	// sites counts the places where it calls a tool, and items what the CLI reported of it.
	sites, items int
	// computed says that a script works out some command as it runs.
	computed bool
}

type attempt struct{ text, dir string }

func newCall(id string, step schemas.Step) *call {
	c := &call{Step: step, id: id, sites: 1}
	switch c.Tool {
	case patchTool:
		c.attempts = []attempt{{text: c.Input}}
	case shellTool:
		c.attempts, _ = spelledOut(c.Input)
	case scriptTool:
		var commands int
		c.attempts, commands = spelledOut(c.Input)
		code := literal().ReplaceAllString(c.Input, "")
		c.sites, c.computed = strings.Count(code, "tools."), strings.Count(code, shellTool) > commands
	}
	return c
}

func spelledOut(source string) (attempts []attempt, commands int) {
	var dir string
	for _, match := range literal().FindAllStringSubmatch(source, -1) {
		key, quoted := match[1], match[2]
		var value string
		if stream.Decode([]byte(quoted), &value) != nil {
			value = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t", `\'`, "'", `\"`, `"`, "\\`", "`", `\$`, "$").Replace(quoted[1 : len(quoted)-1])
		}
		switch whole := match[3] == "" && (quoted[0] != '`' || !strings.Contains(quoted, "${")); {
		case key == "workdir":
			dir = value
		case key == "cmd" && whole:
			attempts, commands = append(attempts, attempt{text: value}), commands+1
		case key == "" && strings.HasPrefix(strings.TrimSpace(value), patchStart):
			attempts = append(attempts, attempt{text: strings.TrimSpace(value)})
		}
	}
	for i := range attempts {
		attempts[i].dir = dir
	}
	return attempts, commands
}

// types tells text for a running command, which may be a shell, from waiting for it or interrupting it.
func (c *call) types() bool {
	if c.Tool != "write_stdin" && (c.Tool != scriptTool || !strings.Contains(c.Input, "write_stdin(")) {
		return false
	}
	return strings.Contains(idleChars().ReplaceAllString(c.Input, ""), "chars")
}

// strikeOff takes away the attempt that led to a step.
func strikeOff(attempts []attempt, step schemas.Step) []attempt {
	i := slices.IndexFunc(attempts, func(a attempt) bool {
		return a.text == step.Command || step.Tool == patchTool && strings.Contains(a.text, patchStart) && strings.Contains(a.text, path.Base(step.Paths[0]))
	})
	if i < 0 {
		return attempts
	}
	return slices.Delete(attempts, i, i+1)
}

// unreported gives the steps that no item has shown. A script need not run all that it spells out,
// so one that leaves doubt is shown whole, and is unsure if a command of it may be missing.
func (c *call) unreported() (steps []schemas.Step, unsure bool) {
	step := c.Step
	step.Blocked = c.refused()
	switch {
	case c.Tool != scriptTool && c.items > 0:
		return nil, false
	case step.Blocked && len(c.attempts) > 0:
		return c.attempts[0].steps(step), false
	case c.sites == 1 && c.items == 0 && len(c.attempts) == 1:
		if steps = c.attempts[0].steps(step); len(steps) > 0 {
			return steps, false
		}
	}
	hindered := stream.Mentions(c.Output, "permission denied", "operation not permitted", "read-only file system")
	unsure = c.computed && hindered || slices.ContainsFunc(c.attempts, func(a attempt) bool { return !a.isPatch() })
	if c.Tool == scriptTool && c.items >= c.sites && !step.Blocked && !unsure {
		return nil, false
	}
	return []schemas.Step{step}, unsure
}

// refused tells the CLI's own words from the same words in what a command printed.
func (c *call) refused() bool {
	said := c.Output
	if _, thrown, failed := strings.Cut(said, "Script error:"); failed {
		said = thrown
	} else if c.items >= c.sites || c.sites == 1 && exitStatus().MatchString(said) {
		return false
	}
	// A shell that could not start is "Rejected" too.
	return stream.ContainsAny(said, "blocked by PreToolUse hook", "Rejected(", "patch rejected: ") && !strings.Contains(said, "Failed to create")
}

// isPatch includes the shell's apply_patch, which the CLI carries out itself.
func (a attempt) isPatch() bool {
	return strings.HasPrefix(a.text, patchStart) || strings.HasPrefix(a.text, patchTool)
}

// steps turns a call's step into the attempt's. There are none if nothing shows that a command started.
func (a attempt) steps(step schemas.Step) []schemas.Step {
	step.Input = ""
	if a.isPatch() {
		step.Tool, step.Failed = patchTool, !step.Blocked
		return stream.PatchSteps(step, patch.Parse(a.text))
	}
	if step.Kind, step.Tool, step.Command = schemas.CommandStep, shellTool, a.text; path.IsAbs(a.dir) {
		step.Dir = a.dir
	} else {
		step.Dir = path.Join(step.Dir, a.dir)
	}
	if match := exitStatus().FindStringSubmatch(step.Output); match != nil && !step.Blocked {
		var result struct {
			Output string `json:"output"`
		}
		_ = stream.Decode([]byte(match[0]), &result) // only a script's is JSON
		code, _ := strconv.Atoi(match[1] + match[2])
		step.ExitCode, step.Output = &code, cmp.Or(result.Output, match[3], step.Output)
	} else if !step.Blocked && !step.End.IsZero() && !stream.ContainsAny(step.Output, `"session_id":`, "Process running with") {
		return nil
	}
	return []schemas.Step{step}
}
