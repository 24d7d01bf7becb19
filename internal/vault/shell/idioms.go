package shell

import (
	"slices"
	"strconv"

	"mvdan.cc/sh/v3/syntax"
)

// This file recognises common forms of statement from their syntax alone.

// setupCommands get ready for other commands, and are taken not to fail.
var setupCommands = []string{"cd", "pushd", "popd", "set", "shopt", "export", "unset"}

// previousStatus is what exitArgument gives for an exit that passes on the status of the command before it.
const previousStatus = "$?"

// onlySetsUp reports whether a statement is made of assignments, declarations and setupCommands.
func onlySetsUp(s *syntax.Stmt) bool {
	if s.Negated {
		return false
	}
	switch c := s.Cmd.(type) {
	case *syntax.DeclClause, *syntax.FuncDecl:
		return true
	case *syntax.CallExpr:
		return len(c.Args) == 0 || slices.Contains(setupCommands, c.Args[0].Lit())
	case *syntax.BinaryCmd:
		switch c.Op {
		case syntax.AndStmt:
			return onlySetsUp(c.Y) && onlySetsUp(c.X)
		case syntax.OrStmt: // as in `cd wiki || exit 1`
			return exitArgument(c.Y) != "" && onlySetsUp(c.X)
		}
	}
	return false
}

// stopsOnError reports whether set -e ends the shell whenever this command's status is not 0.
func stopsOnError(cmd syntax.Command) bool {
	switch c := cmd.(type) {
	case *syntax.BinaryCmd:
		return c.Op == syntax.Pipe || c.Op == syntax.PipeAll
	case *syntax.CallExpr, *syntax.Subshell:
		return true
	}
	return false
}

// exitArgument gives the status of an `exit` statement, which may be previousStatus, and otherwise "".
func exitArgument(s *syntax.Stmt) string {
	if block, ok := s.Cmd.(*syntax.Block); ok {
		return exitAfterMessages(block.Stmts)
	}
	args, isExit := callOf(s, "exit")
	if !isExit {
		return ""
	}
	if len(args) == 0 {
		return previousStatus
	}
	if p, ok := args[0].Parts[0].(*syntax.ParamExp); ok && p.Short && p.Param.Value == "?" {
		return previousStatus
	}
	return args[0].Lit()
}

// exitAfterMessages gives the failing status of a block such as `{ echo no; exit 1; }`, and otherwise "".
func exitAfterMessages(stmts []*syntax.Stmt) string {
	if len(stmts) == 0 {
		return ""
	}
	last := len(stmts) - 1
	for _, s := range stmts[:last] {
		if _, isMessage := callOf(s, "echo", "printf"); !isMessage {
			return ""
		}
	}
	status := exitArgument(stmts[last])
	if !isFailure(status) {
		return ""
	}
	return status
}

// isFailure reports whether the argument of an exit is a number that the system will not report as 0.
func isFailure(status string) bool {
	n, _ := strconv.Atoi(status)
	return n%256 != 0
}

// whileReadVariable gives the variable of a `while read NAME` loop, and otherwise "".
func whileReadVariable(c *syntax.WhileClause) string {
	if len(c.Cond) != 1 || c.Until {
		return ""
	}
	args, _ := callOf(c.Cond[0], "read")
	if len(args) == 0 {
		return ""
	}
	return args[len(args)-1].Lit()
}

// callOf gives the arguments of s, if it is a plain call of one of the programs.
func callOf(s *syntax.Stmt, programs ...string) (args []*syntax.Word, ok bool) {
	c, isCall := s.Cmd.(*syntax.CallExpr)
	if !isCall || runsInBackground(s) || len(c.Args) == 0 || !slices.Contains(programs, c.Args[0].Lit()) {
		return nil, false
	}
	return c.Args[1:], true
}

// runsInBackground covers zsh's &! and &| too.
func runsInBackground(s *syntax.Stmt) bool { return s.Background || s.Coprocess || s.Disown }
