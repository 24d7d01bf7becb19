// Package shell reads the command lines that an agent ran, to say whether one ran a required
// command and what it did to files. It never executes anything, and opens no file.
// It does not know what is inside files, so it cannot see what a script or an unknown program does.
package shell

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Match says how a command line relates to a required command.
type Match int

// Each Match proves more than the one before.
const (
	Absent    Match = iota // the line does not run it
	Masked                 // it is one of the line's commands, but the line's status says nothing of its status
	OnSuccess              // status 0 of the line proves its status 0; another status proves nothing
	Exact                  // the line's status is its status
)

// Compare says whether line runs required, and what the line's status proves about it.
// root is the vault's absolute path as the agent saw it (may be ""), and dir the vault-relative
// folder that the line started in.
func Compare(required, line, root, dir string) Match {
	if strings.TrimSpace(required) == strings.TrimSpace(line) {
		return Exact
	}
	wanted := commandsOf(required, root)
	if len(wanted) == 0 {
		return Absent
	}
	f := NewVault(root, nil, nil).start(line, dir, nil)
	f.wholeText = strings.TrimSpace(required)
	f.line(line)
	match := max(f.wholeMatch, inOrder(wanted, f.commands()))
	if f.budget < 0 {
		return min(match, Masked) // the part left unread may run it again
	}
	return match
}

// inOrder finds the last occurrence of the wanted commands among those that ran.
func inOrder(wanted, ran []*command) Match {
	match, at := Exact, len(ran)-1
	sameShape := len(wanted) == len(ran)
	for _, want := range slices.Backward(wanted) {
		for at >= 0 && !ran[at].is(want) {
			at--
		}
		if at < 0 {
			return Absent
		}
		if want.match > Masked {
			match = min(match, ran[at].match)
		}
		sameShape = sameShape && ran[at].match == want.match
		at--
	}
	switch {
	case wanted[len(wanted)-1].match == Masked: // as in `! grep x`, which no status of grep proves
		return Masked
	case sameShape:
		return Exact
	}
	return match
}

// Runs reports whether this Run effect is the required command (for a compound one, its last command).
func (e Effect) Runs(required string) bool {
	if e.command == nil {
		return false
	}
	v := e.command.vault
	wanted, ok := v.required[required]
	if !ok {
		wanted = commandsOf(required, v.root)
		v.required[required] = wanted
	}
	if len(wanted) == 0 {
		return false
	}
	last := *wanted[len(wanted)-1]
	if path.IsAbs(last.program) {
		last.program, _ = v.locate(last.program, true) // the effect's program went through links
	}
	return e.command.is(&last)
}

// Programs returns the vault-relative paths that a command names as its programs or scripts.
func Programs(command string) ([]string, error) {
	if _, err := parse(command); err != nil {
		return nil, fmt.Errorf("cannot read %q as a shell command: %w", command, err)
	}
	var paths []string
	for _, c := range commandsOf(command, "") {
		if p := c.vault.relative(c.program); c.vault.holds(c.program) && known(p) && !slices.Contains(paths, p) {
			paths = append(paths, p)
		}
	}
	return paths, nil
}

// Started lists the programs and scripts that a command runs from outside the folder in which it starts, each by its absolute path or its bare name.
func Started(command string) []string {
	var programs []string
	for _, c := range commandsOf(command, "") {
		if !c.vault.holds(c.program) && known(c.program) {
			programs = append(programs, c.program)
		}
	}
	return programs
}

// Quote makes text one safe shell word, for commands that we print.
func Quote(word string) string {
	quoted, _ := syntax.Quote(strings.ReplaceAll(word, "\x00", ""), syntax.LangBash) // only a null byte fails
	return quoted
}

// A command is a simple command without its wrappers and interpreter.
type command struct {
	vault   *Vault
	dir     string
	program string // an absolute path, or a bare name to be found on PATH
	args    []string
	match   Match
}

func commandsOf(text, root string) []*command {
	f := NewVault(root, nil, nil).start(text, "", nil)
	f.line(text)
	return f.commands()
}

func (w *walker) commands() (all []*command) {
	for _, e := range w.effects {
		if e.command != nil && !among(e.command.program, preparations) {
			all = append(all, e.command)
		}
	}
	return all
}

func (c *command) is(want *command) bool {
	// A program such as make takes its meaning from the folder that it runs in.
	sameDir := fold(c.dir) == fold(want.dir)
	if fold(c.program) != fold(want.program) || !sameDir && !path.IsAbs(c.program) {
		return false
	}
	return slices.EqualFunc(splitValues(c.args), splitValues(want.args), func(a, b string) bool {
		if a == "" || b == "" {
			return a == b
		}
		return path.Clean(absolute(a, c.dir)) == path.Clean(absolute(b, want.dir)) ||
			a == b && a != "." && !strings.Contains(a, "/")
	})
}

// splitValues spells --key=value as two words.
func splitValues(args []string) (words []string) {
	for _, arg := range args {
		if key, value, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(key, "--") {
			words = append(words, key, value)
		} else {
			words = append(words, arg)
		}
	}
	return words
}
