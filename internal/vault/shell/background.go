package shell

import "mvdan.cc/sh/v3/syntax"

// LeavesRunning reports whether a command line puts anything in the background, where it can outlast the line.
func LeavesRunning(text string) (found bool) {
	file, err := parse(text)
	if err != nil {
		return false
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if statement, isStatement := node.(*syntax.Stmt); isStatement {
			found = found || statement.Background || statement.Coprocess || statement.Disown
		}
		return !found
	})
	return found
}
