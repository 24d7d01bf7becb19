package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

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
