package audit

import (
	"fmt"
	"maps"
	"slices"

	"github.com/vaultgate/migrate/internal/vault/glob"
)

// misspeltBoundaries finds the patterns that would let a violation pass, because they just miss what they were to guard.
func (s *subject) misspeltBoundaries() {
	if err := glob.CheckTyping(s.want); err != nil {
		s.report(fatal, err.Error(), "correct it in fixture.json")
	}
	paths := slices.Sorted(maps.Keys(s.before.With(s.after)))
	for _, list := range glob.Guarded(s.want) {
		all := glob.New(list...)
		if onlyExceptions(list) && !slices.ContainsFunc(paths, all.Match) {
			s.report(fatal, "the pattern "+list[0]+" can match nothing, since it is an exception with no rule before it", `put "**" before it, or drop the !`)
		}
		for _, pattern := range list {
			if meant, sure := glob.Meant(pattern, paths); meant != "" && !all.Match(meant) && !all.Covers(meant) {
				s.report(map[bool]Severity{true: fatal, false: warning}[sure], fmt.Sprintf("the pattern %s matches no file, and does not guard %s", pattern, meant),
					"correct its spelling; if it is right and names a folder, make that folder in initial/")
			}
		}
	}
}

func onlyExceptions(list []string) bool {
	return !slices.ContainsFunc(list, func(pattern string) bool { return !isException(pattern) })
}
