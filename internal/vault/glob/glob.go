// Package glob is the one path matcher. Patterns follow gitignore, and ignore
// letter case, Unicode form and the kind of slash. It never touches the disk.
package glob

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
)

// Set is a list of patterns. The last one that matches decides,
// so that a pattern starting with ! makes an exception.
type Set []pattern

type pattern struct {
	// literal is the pattern as a plain path, since a note may be called "[x] done.md".
	literal string
	expr    string
	// below means that expr names a folder, and only what is inside it matches.
	below bool
	// anchored means that expr is a path from the root, and not a name at any depth.
	anchored bool
	negated  bool
}

// New compiles lists of patterns into one set.
func New(patterns ...string) Set {
	set := make(Set, 0, len(patterns))
	for _, text := range patterns {
		set = set.add(text)
	}
	return set
}

// add appends the one or two things that a pattern may mean.
func (s Set) add(typed string) Set {
	tidy := strings.TrimFunc(typed, isInvisible) // Nobody sees what a paste leaves at either end.
	tidy = strings.ReplaceAll(tidy, `\ `, " ")   // A space may be escaped in gitignore.
	text, negated := strings.CutPrefix(tidy, "!")
	if negated || tidy != typed {
		p := compile(text)
		p.negated = negated
		s = append(s, p)
	}
	// It also stands as it was typed, since a folder may be called " Inbox" or "!Inbox".
	if !strings.HasPrefix(tidy, "!*") {
		s = append(s, compile(strings.TrimRight(typed, " ")))
	}
	if !strings.HasSuffix(slashed(typed), "/") {
		s[len(s)-1].literal = Fold(typed)
	}
	return s
}

func isInvisible(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

func compile(text string) pattern {
	folded := slashed(strings.ToLower(text))
	anchored := strings.Contains(folded, "/") || folded == "."
	expr, endsInStars := strings.CutSuffix(path.Clean(folded), "/**")
	if expr == "." {
		return pattern{expr: "**", anchored: anchored}
	}
	return pattern{expr: expr, anchored: anchored, below: endsInStars || strings.HasSuffix(folded, "/")}
}

// Rooted compiles a path that starts at the vault's root even if it has no slash.
func Rooted(name string) Set { return New("./" + name) }

// Match reports whether a file is in the set, itself or through a folder above it.
func (s Set) Match(name string) bool {
	if len(s) == 0 {
		return false
	}
	name = Fold(name)
	for _, p := range slices.Backward(s) {
		if name == p.literal {
			return true
		}
		if p.match(name) {
			return !p.negated
		}
	}
	return false
}

// Covers reports whether a file of any name in that folder would be in the set.
func (s Set) Covers(folder string) bool {
	const anyName = "\x00" // No pattern spells it, so only a wildcard matches.
	return s.Match(path.Join(folder, anyName))
}

// match tries each folder above a file, and then the file.
func (p pattern) match(name string) bool {
	for end := range len(name) {
		if name[end] == '/' && p.matchItself(name[:end]) {
			return true
		}
	}
	return !p.below && p.matchItself(name)
}

func (p pattern) matchItself(name string) bool {
	if !p.anchored {
		name = path.Base(name)
	}
	return name == p.expr || doublestar.MatchUnvalidated(p.expr, name)
}
