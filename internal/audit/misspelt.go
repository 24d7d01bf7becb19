package audit

import (
	"fmt"
	"maps"
	"slices"

	"github.com/vaultgate/migrate/internal/vault/glob"
)

// checkSpelling finds the patterns that would let a violation pass, because they just miss what they were to guard.
func (s *subject) checkSpelling() {
	if err := glob.CheckTyping(s.Want); err != nil {
		s.report(fatal, err.Error(), "correct it in fixture.json")
	}
	paths := slices.Sorted(maps.Keys(s.Before.With(s.After)))
	for _, list := range s.Want.Guarded() {
		all := glob.New(list...)
		if glob.OnlyExceptions(list) && !slices.ContainsFunc(paths, all.Match) {
			s.report(fatal, "the pattern "+list[0]+" can match nothing, since it is an exception with no rule before it",
				`put "**" before it, or drop the !`)
		}
		for _, pattern := range list {
			meant, sure := glob.Meant(pattern, paths)
			if meant == "" || all.Match(meant) || all.Covers(meant) {
				continue
			}
			severity := warning
			if sure {
				severity = fatal
			}
			s.report(severity, fmt.Sprintf("the pattern %s matches no file, and does not guard %s", pattern, meant),
				"correct its spelling; if it is right and names a folder, make that folder in initial/")
		}
	}
}
