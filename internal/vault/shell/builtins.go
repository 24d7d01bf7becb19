package shell

import (
	"slices"
	"strings"
)

// builtin follows the commands that change the shell itself, and reports whether name is one.
func (f frame) builtin(name string, args []string) bool {
	switch name {
	case "cd", "chdir":
		f.cd(args)
	case "pushd":
		f.pushd(args)
	case "popd":
		f.popd()
	case "set":
		f.set(args)
	case "shift":
		f.setPositional(dropFirst(f.positional(), 1))
	case "exit":
		f.exitShell(args)
	case "break", "continue":
		f.skipped = true
	case "return":
		f.skipped = true
		f.returned = true
	case "trap":
		f.trap(args)
	case "eval":
		f.script(strings.Join(args, " "))
	case "read":
		f.readVariables(args)
	case "unset":
		for _, variable := range args {
			f.setVar(variable, unknown)
		}
		delete(f.vars, "IFS")
	case "mapfile", "readarray":
		if len(args) > 0 {
			f.setList(args[len(args)-1], f.stdinLines())
		}
	case "shopt", "setopt", "emulate":
		f.setNamedOptions(args, !slices.Contains(args, "-u"))
	case "unsetopt":
		f.setNamedOptions(args, false)
	case ":", "true", "false", "test", "[", "wait", "sleep":
		// These change nothing that is followed.
	default:
		return false
	}
	return true
}

// readVariables follows read. Which line of its input it has got to is not followed.
func (f frame) readVariables(args []string) {
	value := f.oneOf(f.stdinLines()...)
	for _, variable := range args {
		f.setVar(variable, value)
	}
	delete(f.vars, "IFS")
}

func (f frame) cd(args []string) {
	word := f.Get("HOME").Str
	operands := optionRules{endAtOperand: true}.parse(args).operands
	if len(operands) > 0 {
		word = operands[0]
	}
	if word == "-" {
		word = f.oldDir
	}
	if word == "" {
		return
	}
	p, n := f.locateWord(word, followLink)
	switch {
	case isInheritedVariable(word): // a harness's name for the project's folder
		p = f.root
		f.dirIsGuess = true
	case p == "":
		p = unknownPath
	case n.isFolder() || !f.holds(p) || f.fileCount == 0: // it exists, or we cannot tell
	case n == nil && f.succeeded(): // an empty folder, or one that a tool made
		f.put(p, newFolder())
	case !f.inCondition: // it probably failed, and the line goes on regardless
		f.dirIsGuess = true
		return
	}
	f.oldDir = f.dir
	f.dir = p
}

func (f frame) pushd(args []string) {
	f.dirStack = append(f.dirStack, f.dir)
	if len(args) == 0 { // It turns the stack round, which is not followed.
		args = []string{unknownPath}
	}
	f.cd(args)
}

func (f frame) popd() {
	if len(f.dirStack) == 0 {
		return
	}
	last := len(f.dirStack) - 1
	f.dir = f.dirStack[last]
	f.dirStack = f.dirStack[:last]
}

// exitShell follows exit. If it is in a branch and gives a failure, a line that ends with 0 did not take it.
func (f frame) exitShell(args []string) {
	if !f.sure && len(args) > 0 && isFailure(args[0]) {
		f.reach = min(f.reach, OnSuccess)
	} else {
		f.reach = Masked
	}
}

func (f frame) trap(args []string) {
	if len(args) < 2 || args[0] == "-" {
		return
	}
	f.traps = append(f.traps, args[0])
	for _, signal := range args[1:] {
		switch strings.ToUpper(signal) {
		case "EXIT", "0", "ERR", "DEBUG":
			f.trapped = true
		}
	}
}
