package codex

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// The CLI reports no item for a call that a guard refused, for a patch that does not apply,
// or for some commands that its sandbox hindered. Those are worked out from the call itself.

// idleChars finds an argument of write_stdin that is empty, or Ctrl-C.
var idleChars = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`chars["']?\s*:\s*["'](\\u0003|\\x03)?["']`)
})

// call is what the model asked for and what it was told.
type call struct {
	schemas.Step
	id string
	// attempts are the commands and patches that it spells out, less those that an item has shown.
	attempts []attempt
	// toolUses counts the places where it calls a tool. Only a script can have other than one.
	toolUses int
	// items counts what the CLI reported of it.
	items int
	// computesCommand says that it is a script that works out some command as it runs.
	computesCommand bool
	// spawnReported says that an item has shown what came of its call for a sub-agent.
	spawnReported bool
}

func newCall(id string, step schemas.Step) *call {
	c := &call{Step: step, id: id, toolUses: 1}
	switch c.Tool {
	case patchTool:
		c.attempts = []attempt{{text: c.Input}}
	case shellTool:
		c.attempts, _ = attemptsIn(c.Input)
	case scriptTool:
		attempts, commands := attemptsIn(c.Input)
		code := withoutLiterals(c.Input)
		c.attempts = attempts
		c.toolUses = strings.Count(code, "tools.")
		c.computesCommand = strings.Count(code, shellTool) > commands
	}
	return c
}

// uses reports whether the call is to that tool, or is a script that calls it.
func (c *call) uses(tool string) bool {
	if c.Tool == scriptTool {
		return strings.Contains(c.Input, tool+"(")
	}
	return c.Tool == tool
}

// typesIntoCommand tells text for a running command, which may be a shell, from waiting for it or interrupting it.
func (c *call) typesIntoCommand() bool {
	return c.uses("write_stdin") && strings.Contains(idleChars().ReplaceAllString(c.Input, ""), "chars")
}

// dropAttemptBehind takes away the first attempt that led to the step, if there is one.
func (c *call) dropAttemptBehind(step schemas.Step) {
	i := slices.IndexFunc(c.attempts, func(a attempt) bool { return a.ledTo(step) })
	if i >= 0 {
		c.attempts = slices.Delete(c.attempts, i, i+1)
	}
}

// unreported gives the steps that no item has shown.
// A script need not run all that it spells out, so one that leaves doubt is shown whole, as one step.
func (c *call) unreported(usualShell string) (steps []schemas.Step, mayLackCommands bool) {
	isScript := c.Tool == scriptTool
	if !isScript && c.items > 0 {
		return nil, false
	}
	whole := c.Step
	whole.Blocked = c.refused()
	if whole.Blocked && len(c.attempts) > 0 {
		return c.attempts[0].steps(whole, usualShell), false
	}
	if c.toolUses == 1 && c.items == 0 && len(c.attempts) == 1 {
		steps = c.attempts[0].steps(whole, usualShell)
		if len(steps) > 0 {
			return steps, false
		}
	}
	mayLackCommands = c.mayLackCommands()
	if isScript && c.allReported() && !whole.Blocked && !mayLackCommands {
		return nil, false
	}
	return []schemas.Step{whole}, mayLackCommands
}

func (c *call) allReported() bool { return c.items >= c.toolUses }

// mayLackCommands reports whether the call may have run a command that no item shows.
func (c *call) mayLackCommands() bool {
	if slices.ContainsFunc(c.attempts, func(a attempt) bool { return !a.isPatch() }) {
		return true
	}
	return c.computesCommand &&
		stream.Mentions(c.Output, "permission denied", "operation not permitted", "read-only file system")
}

// refused tells the CLI's own words from the same words in what a command printed.
func (c *call) refused() bool {
	if _, thrown, ok := strings.Cut(c.Output, "Script error:"); ok {
		return saysRefused(thrown)
	}
	if c.allReported() {
		return false
	}
	onlyCommandRan := c.toolUses == 1 && commandResult().MatchString(c.Output)
	return !onlyCommandRan && saysRefused(c.Output)
}

func saysRefused(text string) bool {
	if strings.Contains(text, "Failed to create") { // A shell that could not start is "Rejected" too.
		return false
	}
	return stream.ContainsAny(text, "blocked by PreToolUse hook", "Rejected(", "patch rejected: ")
}
