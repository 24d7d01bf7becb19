package shell

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// This file answers the questions about a line that need no vault.

// Programs returns the vault-relative paths that a command names as its programs or scripts.
func Programs(command string) ([]string, error) {
	if _, err := parse(command); err != nil {
		return nil, fmt.Errorf("cannot read %q as a shell command: %w", command, err)
	}
	var paths []string
	for _, c := range commandsOf(command, "") {
		p := c.vault.relative(c.program)
		if c.vault.holds(c.program) && known(p) && !slices.Contains(paths, p) {
			paths = append(paths, p)
		}
	}
	return paths, nil
}

// Started lists the programs and scripts that a command runs from outside the folder in which it starts,
// each by its absolute path or its bare name.
func Started(command string) []string {
	var programs []string
	for _, c := range commandsOf(command, "") {
		if !c.vault.holds(c.program) && known(c.program) {
			programs = append(programs, c.program)
		}
	}
	return programs
}

// Arguments lists what a command line hands to its programs, but for any word that cannot be worked out.
func Arguments(line string) []string {
	var arguments []string
	for _, c := range commandsOf(line, "") {
		arguments = append(arguments, splitValues(c.args)...)
	}
	return slices.DeleteFunc(arguments, func(word string) bool { return word == "" || !known(word) })
}

// PlainCall gives the words of a line that is one call, in which the shell has nothing to do but take off quotes.
func PlainCall(line string) (words []string, isPlain bool) {
	const special = "$`\\*?[]{}~;&|<>()!#\n\r"
	file, err := parse(line)
	if err != nil || len(file.Stmts) != 1 || strings.ContainsAny(line, special) {
		return nil, false
	}
	call, isCall := file.Stmts[0].Cmd.(*syntax.CallExpr)
	if !isCall || len(call.Assigns) > 0 {
		return nil, false
	}
	words = NewVault("", nil, nil).start(line, "", nil).fields(call.Args)
	return words, len(words) > 0
}

// LeavesRunning reports whether a command line puts anything in the background, where it can outlast the line.
func LeavesRunning(line string) bool {
	file, err := parse(line)
	return err == nil && holdsNode(file, func(n syntax.Node) bool {
		statement, isStatement := n.(*syntax.Stmt)
		return isStatement && runsInBackground(statement)
	})
}
