package shell

import (
	"slices"
	"strings"
)

// A wrapper is a program that runs the command which follows its own arguments.
type wrapper struct {
	names            []string
	subcommand       string   // must come first, as in `uv run`
	takesValue       []string // options
	runsNothing      []string // options with which it runs no command
	setsFolder       []string // options that name the folder to run in
	ownOperands      int      // how many operands come before the command
	takesAssignments bool     // NAME=value may come before the command
}

var wrappers = []wrapper{
	{
		names:            []string{"env"},
		takesValue:       []string{"-u", "--unset", "-C", "--chdir"},
		setsFolder:       []string{"-C", "--chdir"},
		takesAssignments: true,
	},
	{
		names:       []string{"command", "builtin"},
		runsNothing: []string{"-v", "-V"},
	},
	{
		names:      []string{"exec", "nohup", "caffeinate", "setsid"},
		takesValue: []string{"-a"},
	},
	{
		names: []string{"noglob", "nocorrect"},
	},
	{
		names:      []string{"time"},
		takesValue: []string{"-f", "-o", "--format", "--output"},
	},
	{
		names:       []string{"timeout", "gtimeout"},
		takesValue:  []string{"-s", "-k", "--signal", "--kill-after"},
		ownOperands: 1,
	},
	{
		names:      []string{"nice", "stdbuf"},
		takesValue: []string{"-n", "--adjustment", "-i", "-o", "-e"},
	},
	{
		names:            []string{"sudo", "doas"},
		takesValue:       []string{"-u", "-g", "-p", "--user", "--group"},
		runsNothing:      []string{"-l", "-v"},
		takesAssignments: true,
	},
	{
		names:       []string{"uv", "poetry", "pipenv"},
		subcommand:  "run",
		takesValue:  []string{"--with", "--python", "-p", "--project", "--directory", "--extra", "--group"},
		runsNothing: []string{"-m", "--module"},
		setsFolder:  []string{"--directory"},
	},
}

// unwrap gives the command that a program runs, and the folders that it moves to first.
// The command is empty if the program is no wrapper, or runs nothing.
func unwrap(name string, args []string) (inner, dirs []string) {
	i := slices.IndexFunc(wrappers, func(w wrapper) bool { return slices.Contains(w.names, name) })
	if i < 0 {
		return nil, nil
	}
	w := wrappers[i]
	if w.subcommand != "" {
		if len(args) == 0 || args[0] != w.subcommand {
			return nil, nil
		}
		args = args[1:]
	}
	a := optionRules{takesValue: w.takesValue, endAtOperand: true}.parse(args)
	if a.has(w.runsNothing...) || a.has("--help", "--version") {
		return nil, nil
	}
	inner = a.operandsAfter(w.ownOperands)
	for w.takesAssignments && len(inner) > 0 && strings.Contains(inner[0], "=") {
		inner = inner[1:]
	}
	return inner, a.values(w.setsFolder...)
}
