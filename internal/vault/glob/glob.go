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

// Set is a list of patterns. The last one that matches decides, so that a pattern starting with ! makes an exception.
type Set []pattern

type pattern struct {
	// literal is the pattern as a plain path, since a note may be called "[x] done.md".
	literal string
	expr    string
	// below means that expr names a folder, and only what is inside it matches.
	below, negated, anchored bool
}

// New compiles lists of patterns into one set.
func New(patterns ...string) Set {
	set := make(Set, 0, len(patterns))
	for _, text := range patterns {
		// Nobody sees what a paste leaves at either end, and gitignore lets a space be escaped.
		tidy := strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
		tidy = strings.ReplaceAll(tidy, `\ `, " ")
		exception, negated := strings.CutPrefix(tidy, "!")
		if negated || tidy != text {
			set = append(set, compile(exception))
			set[len(set)-1].negated = negated
		}
		// It also stands as it was typed, since a folder may be called " Inbox" or "!Inbox".
		if !strings.HasPrefix(tidy, "!*") {
			set = append(set, compile(strings.TrimRight(text, " ")))
		}
		if !strings.HasSuffix(slashed(text), "/") {
			set[len(set)-1].literal = Fold(text)
		}
	}
	return set
}

func compile(text string) pattern {
	folded := slashed(strings.ToLower(text))
	p := pattern{anchored: strings.Contains(folded, "/") || folded == "."}
	p.expr, p.below = strings.CutSuffix(path.Clean(folded), "/**")
	p.below = p.below || strings.HasSuffix(folded, "/")
	if p.expr == "." {
		p.expr, p.below = "**", false
	}
	return p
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
func (s Set) Covers(folder string) bool { return s.Match(path.Join(folder, "\x00")) }

func (p pattern) match(name string) bool {
	for end := range len(name) + 1 {
		if end < len(name) && name[end] != '/' || end == len(name) && p.below {
			continue
		}
		part := name[:end]
		if !p.anchored {
			part = path.Base(part)
		}
		if part == p.expr || doublestar.MatchUnvalidated(p.expr, part) {
			return true
		}
	}
	return false
}
