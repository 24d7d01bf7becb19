package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// This file recognises the commands that read text and print none of it.

// measuringPrograms count, hash or compare.
var measuringPrograms = []string{
	"wc", "cmp", "sum", "cksum", "md5", "md5sum", "b2sum", "b3sum",
	"shasum", "sha1sum", "sha224sum", "sha256sum", "sha384sum", "sha512sum",
}

func onlyMeasures(program string, args []string) bool {
	if tool, searches := searchToolNamed(program); searches {
		return tool.printsNoText(tool.parse(args))
	}
	switch program {
	case "diff":
		return parseArguments(args).has("-q", "--brief")
	case "awk":
		return slices.ContainsFunc(args, printsOnlyTotal)
	}
	return slices.Contains(measuringPrograms, program)
}

// printsOnlyTotal recognises an awk script such as `{ n += NF } END { print n }`.
func printsOnlyTotal(script string) bool {
	eachLine, _, hasEnd := strings.Cut(script, "END")
	counts := strings.Contains(script, "NF") || strings.Contains(script, "NR")
	return hasEnd && counts && !strings.Contains(eachLine, "print") && !strings.Contains(script, "$")
}

// measuresInput reports whether the right side of a pipe only measures what it is given.
func measuresInput(s *syntax.Stmt) bool {
	c, isCall := s.Cmd.(*syntax.CallExpr)
	if !isCall || len(c.Args) == 0 {
		return false
	}
	words := plainWords(c)
	return onlyMeasures(words[0], words[1:])
}

// plainWords gives the words of a call as they were typed. One with quotes or expansions is empty.
func plainWords(c *syntax.CallExpr) []string {
	words := make([]string, len(c.Args))
	for i, word := range c.Args {
		words[i] = word.Lit()
	}
	return words
}
