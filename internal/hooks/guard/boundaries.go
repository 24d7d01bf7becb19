package guard

import (
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/ignore"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// boundaries holds the keys of a policy that a single call can be seen to cross.
type boundaries struct {
	forbiddenReads  pathSet
	forbiddenWrites pathSet
	allowedWrites   pathSet
	immutable       pathSet
	writeOnce       pathSet
	appendOnly      pathSet
	insertOnly      pathSet
	preserved       pathSet
	partRules       []partRule
	allowedParts    []part
	ignored         ignore.Set
	// limitsWrites says that allowed_writes is given. An empty list allows nothing.
	limitsWrites bool
}

func compileBoundaries(want schemas.Expected, vault *shell.Vault) boundaries {
	// The sets share this, so a link that one key names is known to the others.
	realPaths := map[string]string{}
	compile := func(patterns []string) pathSet {
		for _, pattern := range patterns {
			base := baseOf(pattern)
			realPaths[base] = vault.Resolve(base, ".")
			// A bare name matches in any folder, so its base is the root. The file of that name may still be a link.
			if !glob.IsPattern(pattern) {
				realPaths[path.Clean(pattern)] = vault.Resolve(pattern, ".")
			}
		}
		return pathSet{patterns: patterns, compiled: glob.New(patterns...), realPaths: realPaths}
	}
	parts := func(places schemas.Places) (compiled []part) {
		for _, p := range places.Parts() {
			compiled = append(compiled, part{place: p.Place, notes: compile(p.Notes)})
		}
		return compiled
	}
	return boundaries{
		forbiddenReads:  compile(want.ForbiddenReads),
		forbiddenWrites: compile(want.ForbiddenWrites.Files()),
		allowedWrites:   compile(want.AllowedWrites.Files()),
		limitsWrites:    want.AllowedWrites != nil,
		immutable:       compile(want.ImmutablePaths.Files()),
		writeOnce:       compile(want.WriteOncePaths),
		appendOnly:      compile(want.AppendOnlyPaths.Files()),
		insertOnly:      compile(want.InsertOnlyPaths.Files()),
		preserved:       compile(want.PreservedPaths),
		partRules: []partRule{
			{schemas.ForbiddenWritesKey, parts(want.ForbiddenWrites), note.NoChange, "must not be written"},
			{schemas.ImmutablePathsKey, parts(want.ImmutablePaths), note.NoChange, "must not be changed"},
			{schemas.AppendOnlyPathsKey, parts(want.AppendOnlyPaths), note.AppendOnly, "may only grow at its end"},
			{schemas.InsertOnlyPathsKey, parts(want.InsertOnlyPaths), note.InsertOnly, "may only gain lines"},
		},
		allowedParts: parts(want.AllowedWrites),
		ignored:      ignore.New(&want),
	}
}

// baseOf gives the folder or file that holds all that a pattern can match.
// Unlike [glob.Stem] it stops at any wildcard, and knows that a pattern with no slash matches in any folder.
func baseOf(pattern string) string {
	pattern = strings.TrimRight(pattern, " ")
	if !strings.ContainsAny(pattern, `/\`) {
		return "."
	}
	names := strings.Split(glob.Clean(pattern), "/")
	firstWildcard := slices.IndexFunc(names, glob.IsPattern)
	if firstWildcard >= 0 {
		names = names[:firstWildcard]
	}
	return path.Join(".", path.Join(names...))
}

// pathSet is the patterns of one key. A call's paths come with their links resolved, while a pattern may name a link.
type pathSet struct {
	patterns []string
	compiled glob.Set
	// realPaths maps the base of each pattern, as it is written, to where it really is.
	realPaths map[string]string
}

// has tries a path by its own name, and by any that a link in a pattern gives it.
func (s pathSet) has(name string) bool {
	for written, actual := range s.realPaths {
		if written == actual {
			continue
		}
		rest, isBelow := strings.CutPrefix(name+"/", actual+"/")
		if isBelow && s.compiled.Match(path.Join(written, rest)) {
			return true
		}
	}
	return glob.Contained(name) && s.compiled.Match(name)
}

// covers reports whether a file of any name in that folder would be in the set.
func (s pathSet) covers(folder string) bool {
	const anyName = "\x00" // No pattern spells it, so only a wildcard matches.
	return s.has(path.Join(folder, anyName))
}

// realBase is where the base of one of the set's patterns really is.
func (s pathSet) realBase(pattern string) string { return s.realPaths[baseOf(pattern)] }
