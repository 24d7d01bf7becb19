package shell

import (
	"path"
	"slices"
	"strings"
)

// This file follows the git commands that throw away what has not been committed. Which files hold such work is not
// known, so each file that a command reaches gets an effect that is not sure.

var discardRules = takesValue(
	"-b", "-B", "-c", "-C", "-e", "-m", "-s", "--orphan", "--exclude", "--message", "--source", "--pathspec-from-file")

// gitDiscard passes over the commands that name no file and keep the work, such as a bare stash or a change of branch.
func (f frame) gitDiscard(subcommand string, args []string) {
	a := discardRules.parse(args)
	if a.has("-h", "--help", "-n", "--dry-run") {
		return
	}
	wholeVault := []string{f.root}
	switch subcommand {
	case "checkout":
		paths := f.checkedOutPaths(a, args)
		if len(paths) == 0 && a.has("-f", "--force") {
			paths = wholeVault
		}
		f.discard(Write, paths)
	case "switch":
		if a.has("-f", "--force", "--discard-changes") {
			f.discard(Write, wholeVault)
		}
	case "reset":
		if a.has("--hard") {
			f.discard(Write, wholeVault)
		}
	case "restore":
		if !a.has("-S", "--staged") || a.has("-W", "--worktree") {
			f.discard(Write, a.operands)
		}
	case "checkout-index":
		if a.has("-a", "--all") {
			a.operands = []string{"."}
		}
		if a.has("-f", "--force") {
			f.discard(Write, a.operands)
		}
	case "clean":
		if len(a.operands) == 0 {
			a.operands = []string{"."}
		}
		for _, spared := range a.values("-e", "--exclude") {
			a.operands = append(a.operands, ":!"+spared)
		}
		f.discard(Remove, a.operands)
	case "stash":
		f.discard(Write, stashedPaths(a, args))
	}
}

// checkedOutPaths tells paths from a branch's name. Without "--", a lone word is a path only if there is such a file.
func (f frame) checkedOutPaths(a arguments, args []string) []string {
	if dashes := slices.Index(args, "--"); dashes >= 0 {
		return args[dashes+1:]
	}
	if len(a.operands) == 0 || a.has("-b", "-B", "--orphan", "--detach") {
		return nil
	}
	first := a.operands[0]
	if _, n := f.locateWord(first, keepLink); n == nil && !isPathspecPattern(first) {
		return a.operands[1:]
	}
	return a.operands
}

func stashedPaths(a arguments, args []string) []string {
	switch {
	case len(args) > 0 && args[0] == "push":
		return a.operandsAfter(1)
	case len(args) > 0 && isOption(args[0]):
		return a.operands
	}
	return nil
}

func isPathspecPattern(word string) bool {
	return strings.HasPrefix(word, ":") || strings.ContainsAny(word, "*?[")
}

// discard records that the work in the files which the pathspecs match may be lost.
func (f frame) discard(op Op, pathspecs []string) {
	f.sure = false
	f.discards = true
	for _, file := range f.matchPathspecs(pathspecs) {
		_, n := f.locate(file, keepLink)
		if op == Write || n != nil { // A file that is missing can be brought back, but not removed.
			f.emit(op, file, "", n)
		}
	}
}

// gitRemove follows git rm, which expands patterns itself.
func (f frame) gitRemove(a arguments) {
	if slices.ContainsFunc(a.operands, isPathspecPattern) {
		f.remove(false, f.matchPathspecs(a.operands)...)
	} else {
		f.remove(a.has("-r"), a.operands...)
	}
}

// matchPathspecs gives the located files that git would take. A plain name counts even if there is no such file.
func (f frame) matchPathspecs(pathspecs []string) (files []string) {
	var included, excluded []string
	for _, word := range pathspecs {
		if name, excludes := cutAnyPrefix(word, ":(exclude)", ":!", ":^"); excludes {
			excluded = append(excluded, name)
		} else if name, fromTop := cutAnyPrefix(word, ":(top)", ":/"); fromTop {
			included = append(included, path.Join(f.root, name))
		} else {
			name, _ = cutAnyPrefix(word, ":(glob)", ":(literal)", ":(icase)")
			included = append(included, name)
		}
	}
	if len(included) == 0 && len(excluded) > 0 {
		included = []string{"."}
	}
	only := f.excluding(append(excluded, ".git"))
	for _, word := range included {
		f.noteBlindWrite(word)
		p, n := f.locateWord(word, keepLink)
		start, wildcard := p, ""
		if n == nil && isPathspecPattern(word) && p != "" {
			folder, _ := path.Split(word[:max(0, strings.IndexAny(word, "*?["))])
			start, n = f.locateWord(folder+".", followLink)
			wildcard = fold(strings.ReplaceAll(word[len(folder):], "**/", "*"))
		} else if n == nil && p != "" {
			files = append(files, p)
		}
		f.eachFile(start, n, func(file, below string, _ *node) {
			if (wildcard == "" || only.matches(wildcard, fold(below))) && only.admits(f.relative(file)) {
				files = append(files, file)
			}
		})
	}
	return files
}

func cutAnyPrefix(word string, prefixes ...string) (rest string, found bool) {
	for _, prefix := range prefixes {
		if rest, found := strings.CutPrefix(word, prefix); found {
			return rest, true
		}
	}
	return word, false
}
