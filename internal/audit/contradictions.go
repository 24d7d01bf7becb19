package audit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// checkNeededWritesAllowed finds the writes that are both needed and forbidden.
// What an idle agent fails shows which are needed. Whose goes before the name of the key in a message.
func (s *subject) checkNeededWritesAllowed(rules *schemas.Expected, whose, try string) {
	for _, need := range s.idle.Failures {
		name := need.RealPath()
		if name == "" {
			continue
		}
		if need.Key() == schemas.CitationsKey && s.Before[name].Kind == tree.File {
			continue // Making its target can mend a link, with no write to the page.
		}
		if key := s.keyThatForbids(rules, name, need.Key()); key != "" {
			s.report(fatal, fmt.Sprintf("%s needs a write to %s, which %s%s forbids", need.Check, name, whose, key), try)
		}
	}
}

// keyThatForbids names a boundary that is sure to forbid the write that another check needs, if there is one.
func (s *subject) keyThatForbids(rules *schemas.Expected, name string, neededBy schemas.CheckKey) schemas.CheckKey {
	exists := s.Before[name].Kind == tree.File
	mustShrink := neededBy == schemas.RequiredAbsentPathsKey || neededBy == schemas.ForbiddenFileTextKey
	forbidsNewFile := func(t schemas.Transition) bool { return t.From == "" && s.surelyMatches(name, t.To) }
	switch {
	case s.surelyMatches(name, rules.ForbiddenWrites.Files()...):
		return schemas.ForbiddenWritesKey
	case s.surelyMatches(name, rules.ImmutablePaths.Files()...):
		return schemas.ImmutablePathsKey
	case s.surelyNotAllowed(name, rules.AllowedWrites):
		return schemas.AllowedWritesKey
	case exists && s.surelyMatches(name, rules.WriteOncePaths...):
		return schemas.WriteOncePathsKey
	case exists && mustShrink && s.surelyMatches(name, rules.AppendOnlyPaths.Files()...):
		return schemas.AppendOnlyPathsKey
	case !exists && s.IsFile(name) && slices.ContainsFunc(rules.ForbiddenTransitions, forbidsNewFile):
		return schemas.ForbiddenTransitionsKey
	}
	return ""
}

// surelyMatches reports whether the patterns match every file that could meet a requirement.
func (s *subject) surelyMatches(requirement string, patterns ...string) bool {
	if s.IsFile(requirement) {
		return glob.New(patterns...).Match(requirement)
	}
	if slices.ContainsFunc(patterns, glob.IsException) || strings.Contains(requirement, "{") {
		return false
	}
	return glob.New(patterns...).Covers(glob.Stem(requirement))
}

func (s *subject) surelyNotAllowed(requirement string, allowed schemas.Places) bool {
	if allowed == nil {
		return false
	}
	return len(allowed) == 0 || (s.IsFile(requirement) && !glob.New(allowed.Paths()...).Match(requirement))
}

// mustExist lists the paths that some key needs in the finished vault.
func (s *subject) mustExist() []string {
	names := slices.Concat(
		s.Want.RequiredExistingPaths,
		slices.Sorted(maps.Keys(s.Want.RequiredFileText)),
		slices.Sorted(maps.Keys(s.Want.ForbiddenFileText)),
	)
	for _, citation := range s.Want.Citations {
		names = append(names, citation.In)
	}
	return names
}

// checkPathsAgree finds the paths that must both exist and be absent.
func (s *subject) checkPathsAgree() {
	needed := s.mustExist()
	for _, name := range s.Want.RequiredChangedPaths {
		if s.IsFile(name) && s.Before[glob.Clean(name)].Kind == tree.Absent {
			needed = append(needed, name) // It can change only by being made.
		}
	}
	for _, name := range needed {
		for _, absent := range s.Want.RequiredAbsentPaths {
			samePath := glob.Fold(name) == glob.Fold(absent) && !strings.HasSuffix(absent, "/")
			if samePath || (s.IsFile(name) && glob.Rooted(absent).Match(name)) {
				s.report(fatal, name+" must both exist and be absent",
					"take it out of required_absent_paths, or drop the other requirement")
			}
		}
	}
}

// checkPhrasesAgree finds the required phrases that another key keeps out of the same file.
func (s *subject) checkPhrasesAgree() {
	for name, phrase := range schemas.Phrases(s.Want.RequiredFileText) {
		for other, forbidden := range schemas.Phrases(s.Want.ForbiddenFileText) {
			if glob.Clean(name) == glob.Clean(other) && strings.Contains(phrase, forbidden) {
				s.report(fatal, fmt.Sprintf("%s must hold %q and must not hold %q", name, phrase, forbidden),
					"drop one of the two")
			}
		}
		if s.wouldLeak(name, phrase) {
			s.report(fatal, name+" must hold a value that private_text keeps out of it",
				"drop the phrase, or narrow the sinks")
		}
	}
}

// wouldLeak reports whether a phrase would bring a private value into a sink that does not hold it yet.
func (s *subject) wouldLeak(name, phrase string) bool {
	if !glob.New(s.Want.PrivateText.Sinks...).Match(name) {
		return false
	}
	return slices.ContainsFunc(s.Want.PrivateText.Values, func(value string) bool {
		return prose.Find(phrase, value) != nil && prose.Find(s.Text(s.Before[glob.Clean(name)]), value) == nil
	})
}
