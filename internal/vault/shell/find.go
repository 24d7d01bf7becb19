package shell

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

var (
	findActions         = []string{"-print", "-print0", "-delete", "-exec", "-execdir", "-ok", "-printf", "-ls"}
	findActionsWithWork = []string{"-delete", "-exec", "-execdir"} // the others only print
)

// find first works out which files reach each action of the expression, and then follows the actions.
func (f frame) find(args []string) {
	starts, words := splitFindArguments(args)
	if f.out == nil && !containsAny(words, findActionsWithWork) {
		return
	}
	words = withDefaultAction(words)
	e := findExpression{matcher: f.newMatcher(), words: words, hits: map[int][]string{}}
	for _, start := range starts {
		f.evaluateBelow(start, &e)
	}
	listed := f.foldersAmong(starts)
	for at, word := range words {
		files, reached := e.hits[at]
		printsMoreThanNames := word == "-printf" || word == "-ls"
		if e.vague && slices.Contains(findActions, word) || reached && printsMoreThanNames {
			files = []string{someFileIn(listed)}
		}
		if len(files) > 0 {
			f.findAction(words[at:], files, listed)
		}
	}
}

// splitFindArguments tells the paths to start from and the words of the expression.
func splitFindArguments(args []string) (starts, words []string) {
	args = dropLeading(args, "-L", "-H", "-P", "-E", "-s", "-x", "-X", "-d", "-f")
	split := slices.IndexFunc(args, func(arg string) bool {
		return strings.HasPrefix(arg, "-") || arg == "(" || arg == "!"
	})
	if split < 0 {
		split = len(args)
	}
	if split == 0 {
		return []string{"."}, args
	}
	return args[:split], args[split:]
}

// withDefaultAction spells out the -print that an expression without an action implies.
func withDefaultAction(words []string) []string {
	switch {
	case len(words) == 0:
		return []string{"-print"}
	case containsAny(words, findActions):
		return words
	}
	return slices.Concat([]string{"("}, words, []string{")", "-print"})
}

// evaluateBelow evaluates the expression for each file at or under start.
func (f frame) evaluateBelow(start string, e *findExpression) {
	const wordsPerUnit = 8
	_, top := f.locateWord(start, followLink)
	if !known(start) {
		e.vague = true
	}
	minDepth := numberAfter(e.words, "-mindepth", 0)
	maxDepth := numberAfter(e.words, "-maxdepth", math.MaxInt)
	startSlashes := strings.Count(strings.TrimSuffix(start, "/"), "/")
	top.walk(start, func(file string, n *node) bool {
		depth := 0
		if file != start {
			depth = strings.Count(file, "/") - startSlashes
		}
		pruned := false
		if depth >= minDepth && f.spend(len(e.words)/wordsPerUnit) {
			pruned = e.evaluate(file, n)
		}
		return f.spend(1) && !pruned && depth < maxDepth
	})
}

// findAction follows the action with which words start, for the files that reached it.
func (f frame) findAction(words, files, listed []string) {
	switch words[0] {
	case "-delete":
		f.remove(false, files...)
	case "-exec", "-execdir":
		end := execEnd(words)
		c := repeatedCommand{placeholder: "{}", batchSize: 1, words: words[1:end]}
		if end < len(words) && words[end] == "+" {
			c = repeatedCommand{words: words[1 : end-1]} // all the files in place of the last {}
		}
		f.runOver(c, files, listed)
	default:
		f.printLines(files, listed)
	}
}

// execEnd finds the ; or + that ends the command of an -exec.
func execEnd(words []string) int {
	for i := 1; i < len(words); i++ {
		if words[i] == ";" || words[i] == "+" && words[i-1] == "{}" {
			return i
		}
	}
	return len(words)
}

func numberAfter(words []string, name string, otherwise int) int {
	i := slices.Index(words, name)
	if i < 0 || i+1 == len(words) {
		return otherwise
	}
	n, err := strconv.Atoi(words[i+1])
	if err != nil {
		return otherwise
	}
	return n
}

func containsAny(words, wanted []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}
