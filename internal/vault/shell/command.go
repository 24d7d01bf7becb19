package shell

import (
	"path"
	"slices"
	"strings"
)

// A command is a simple command without its wrappers and interpreter.
type command struct {
	vault   *Vault
	dir     string
	program string // an absolute path, or a bare name to be found on PATH
	args    []string
	match   Match // what the line's status proves about it
	// ran means that the shell surely started it, whatever became of it then.
	ran      bool
	calledAs *invocation
	// opaque means that what it does cannot be followed. Its code is set if there is any to look at.
	opaque bool
	code   *code
	shown  Shown
	report *lineReport
}

// commandsOf follows a line in an empty vault, to learn which commands it runs.
func commandsOf(line, root string) []*command {
	f := NewVault(root, nil, nil).start(line, "", nil)
	f.line(line)
	return f.commands()
}

// commands lists the commands run so far, without those that only set up for others.
func (l *lineState) commands() []*command {
	var all []*command
	for _, e := range l.effects {
		if e.command != nil && !slices.Contains(setupCommands, e.command.program) {
			all = append(all, e.command)
		}
	}
	return all
}

// is reports whether two commands run the same program on the same arguments, however their paths are spelt.
func (c *command) is(want *command) bool {
	if fold(c.program) != fold(want.program) {
		return false
	}
	// A program such as make takes its meaning from the folder that it runs in.
	if !path.IsAbs(c.program) && fold(c.dir) != fold(want.dir) {
		return false
	}
	return slices.EqualFunc(splitValues(c.args), splitValues(want.args), func(got, wanted string) bool {
		if got == "" || wanted == "" {
			return got == wanted
		}
		looksLikePath := got == "." || strings.Contains(got, "/")
		if got == wanted && !looksLikePath {
			return true
		}
		return path.Clean(absolute(got, c.dir)) == path.Clean(absolute(wanted, want.dir))
	})
}
