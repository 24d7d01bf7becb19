package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// This file finds the forms in which a line may name other files than those that were worked out for it.

// hasWildcard looks only at words that are not quoted.
func hasWildcard(file *syntax.File) (found bool) {
	syntax.Walk(file, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Redirect, *syntax.DblQuoted:
			return false
		case *syntax.Lit:
			found = found || strings.ContainsAny(n.Value, "*?")
		}
		return true
	})
	return found
}

// hasUnfollowedSetting reports whether a variable or the folder is set in a loop that is followed only once,
// or after a test that is taken to have passed.
func hasUnfollowedSetting(file *syntax.File) bool {
	return holdsNode(file, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.WhileClause:
			return holdsNode(n, isSetting)
		case *syntax.CStyleLoop:
			return true
		case *syntax.BinaryCmd:
			return n.Op == syntax.AndStmt && holdsNode(n.Y, isSetting) && !onlySetsUp(n.X)
		}
		return false
	})
}

// isUnfollowedWrite is true of `<>`, and of `time -o FILE`.
func isUnfollowedWrite(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Redirect:
		return n.Op == syntax.RdrInOut
	case *syntax.CallExpr:
		isTime := func(word *syntax.Word) bool { return path.Base(word.Lit()) == "time" }
		namesOutput := func(word *syntax.Word) bool {
			return strings.HasPrefix(word.Lit(), "-o") || strings.HasPrefix(word.Lit(), "--output")
		}
		return slices.ContainsFunc(n.Args, isTime) && slices.ContainsFunc(n.Args, namesOutput)
	}
	return false
}

func isSetting(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.DeclClause, *syntax.ArithmCmd, *syntax.LetClause:
		return true
	case *syntax.CallExpr:
		return len(n.Args) == 0 || n.Args[0].Lit() == "cd"
	}
	return false
}

func holdsNode(top syntax.Node, isWanted func(syntax.Node) bool) (found bool) {
	syntax.Walk(top, func(n syntax.Node) bool {
		found = found || isWanted(n)
		return !found
	})
	return found
}
