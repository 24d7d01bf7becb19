package shell

import "strings"

// gitSubcommand gives the frame in which a call of git works, and its words from the subcommand on.
func (f frame) gitSubcommand(args []string) (inFolder frame, subcommand string, rest []string) {
	global := optionRules{takesValue: []string{"-C", "-c", "--git-dir", "--work-tree"}, endAtOperand: true}.parse(args)
	if len(global.operands) == 0 {
		return f, "version", nil // It only prints something about itself.
	}
	return f.inFolders(global.values("-C")), global.operands[0], global.operands[1:]
}

func (f frame) git(args []string) {
	f, subcommand, args := f.gitSubcommand(args)
	a := parseArguments(args, "-L", "-S", "-G", "-m")
	switch subcommand {
	case "rev-parse":
		if a.has("--show-toplevel") {
			f.print(f.root + "\n")
			return
		}
	case "grep":
		f.grep(gitGrep, args)
		return
	case "ls-files": // which files git tracks is not known
		f.printSomeFileIn(f.foldersAmong(a.operands))
		return
	case "mv":
		if !a.has("-n", "--dry-run") {
			f.copyMoveOrLink("mv", args)
		}
	case "rm":
		if !a.has("--cached", "-n", "--dry-run") {
			f.gitRemove(a)
		}
	case "blame", "annotate":
		f.read(a.operands...)
	case "show", "cat-file", "diff":
		f.gitShow(a)
	case "log":
		if a.has("-p", "--patch") {
			f.gitShow(a)
		}
	default:
		f.gitDiscard(subcommand, args)
	}
	f.printUnknown()
}

// gitShow follows the subcommands that print a file, given as REVISION:PATH, or the changes to one.
func (f frame) gitShow(a arguments) {
	summaryOnly := a.has("--stat", "--numstat", "--name-only", "--name-status", "--quiet", "--check")
	for _, word := range a.operands {
		_, file, hasRevision := strings.Cut(word, ":")
		switch {
		case hasRevision && strings.HasPrefix(file, "./"):
			f.read(file)
		case hasRevision:
			f.read(absolute(file, f.root))
		case !summaryOnly:
			f.mention(word) // it shows content only if the file changed
		}
	}
}

// splitPathspecs gives the paths among git's operands, adds its patterns to the filter, and drops revisions.
func (f frame) splitPathspecs(words []string, only *filter) (paths []string) {
	for _, word := range words {
		_, n := f.locateWord(word, followLink)
		switch {
		case n != nil || !known(word):
			paths = append(paths, word)
		case strings.HasPrefix(word, ":"):
			excluded := strings.TrimLeft(strings.TrimPrefix(word, ":(exclude)"), ":!^")
			only.exclude = append(only.exclude, excluded)
		case strings.ContainsAny(word, "*/"):
			only.include = append(only.include, word)
		}
	}
	return paths
}
