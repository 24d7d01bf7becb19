package audit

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

// wildcard finds a choice with no other inside it, a class, or a run of stars.
var wildcard = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{[^{}]*\}|\[[^\]]+\]|\*+|\?`) })

// examples proposes paths for a pattern. Only the matcher says whether they fit.
func examples(pattern string) []string {
	name := glob.Clean(pattern)
	for range len(pattern) {
		name = wildcard().ReplaceAllStringFunc(name, func(part string) string {
			if part[0] == '{' {
				return strings.Split(part[1:len(part)-1], ",")[0]
			}
			for _, char := range "x0z9_" + strings.Trim(part, "[]*?") {
				if glob.New("a" + part).Match("a" + string(char)) {
					return string(char)
				}
			}
			return "x"
		})
	}
	if glob.IsPattern(name) {
		return nil // A bracket is never closed.
	}
	return []string{name, name + ".md", path.Join(name, "x.md"), path.Join(name, "x", "x")}
}

// What a pattern must be able to match.
type target int

const (
	anyFile target = iota
	existingFile
	newFile
)

// targets gives a path for each pattern that the whole list matches too, and reports the patterns that have none.
func (s *subject) targets(key string, kind target, list ...string) (found []string) {
	all := glob.New(list...)
	for i, pattern := range list {
		candidates := s.before.Paths()
		problem, try := "matches no file in initial/, so it guards nothing", "correct it, or add the file that it is meant to guard"
		if kind != existingFile {
			candidates = slices.Concat(candidates, examples(pattern), s.after.Paths())
			candidates = slices.DeleteFunc(candidates, func(name string) bool { return kind == newFile && s.before[name].Kind != tree.Absent })
			problem, try = "can match nothing", "look for an open bracket, a file used as a folder, or an exception that undoes it"
		}
		one := glob.New(pattern)
		at := slices.IndexFunc(candidates, func(name string) bool {
			return one.Match(name) && all.Match(name) && name != "." && !tree.IsLitter(name) && s.before[name].Kind != tree.Folder && !s.below(tree.File, name)
		})
		if at >= 0 && !isException(pattern) {
			found = append(found, candidates[at])
		} else if !isException(pattern) || i == 0 && !slices.ContainsFunc(s.before.Paths(), one.Match) && !onlyExceptions(list) {
			s.report(faulty, fmt.Sprintf("%s: %q %s", key, pattern, problem), try)
		}
	}
	return found
}
