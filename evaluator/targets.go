package evaluator

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// targetKind is what a pattern must be able to match, for a break to aim at it.
type targetKind int

const (
	anyFile targetKind = iota
	existingFile
	newFile
)

// targets gives a path for each pattern that the whole list matches too, and flags the patterns that have none.
func (r *Reference) targets(kind targetKind, list ...string) (found []string) {
	all := glob.New(list...)
	for i, pattern := range list {
		if glob.IsException(pattern) {
			// An exception that comes first undoes nothing, unless it is really a name that starts with that sign.
			if i == 0 && !glob.OnlyExceptions(list) && !slices.ContainsFunc(r.Before.Paths(), glob.New(pattern).Match) {
				r.flagNoTarget(kind, pattern)
			}
			continue
		}
		if name, ok := r.target(kind, pattern, all); ok {
			found = append(found, name)
		} else {
			r.flagNoTarget(kind, pattern)
		}
	}
	return found
}

func (r *Reference) target(kind targetKind, pattern string, all glob.Set) (string, bool) {
	candidates := r.Before.Paths()
	if kind != existingFile {
		candidates = slices.Concat(candidates, examples(pattern), r.After.Paths())
	}
	one := glob.New(pattern)
	for _, name := range candidates {
		if kind == newFile && r.Before[name].Kind != tree.Absent {
			continue
		}
		if one.Match(name) && all.Match(name) && r.canHoldNote(name) {
			return name, true
		}
	}
	return "", false
}

func (r *Reference) canHoldNote(name string) bool {
	return name != "." && !tree.IsLitter(name) && r.Before[name].Kind != tree.Folder && !r.LeadsThrough(tree.File, name)
}

func (r *Reference) flagNoTarget(kind targetKind, pattern string) {
	if kind == existingFile {
		r.flag(fmt.Sprintf("%q matches no file in initial/, so it guards nothing", pattern),
			"correct it, or add the file that it is meant to guard")
		return
	}
	r.flag(fmt.Sprintf("%q can match nothing", pattern),
		"look for an open bracket, a file used as a folder, or an exception that undoes it")
}

// wildcard finds a choice with no other inside it, a class, or a run of stars.
var wildcard = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{[^{}]*\}|\[[^\]]+\]|\*+|\?`) })

// examples proposes paths for a pattern. Only the matcher says whether they fit.
func examples(pattern string) []string {
	name := glob.Clean(pattern)
	for range len(pattern) { // Choices can be nested, and each pass fills in the innermost.
		name = wildcard().ReplaceAllStringFunc(name, fillWildcard)
	}
	if glob.IsPattern(name) {
		return nil // A bracket is never closed.
	}
	return []string{name, name + ".md", path.Join(name, "x.md"), path.Join(name, "x", "x")}
}

// fillWildcard gives the first of a choice, or else a character that the wildcard matches.
func fillWildcard(part string) string {
	if part[0] == '{' {
		first, _, _ := strings.Cut(part[1:len(part)-1], ",")
		return first
	}
	for _, char := range "x0z9_" + strings.Trim(part, "[]*?") {
		if glob.New("a" + part).Match("a" + string(char)) {
			return string(char)
		}
	}
	return "x"
}
