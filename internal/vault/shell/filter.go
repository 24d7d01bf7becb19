package shell

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"
)

// A matcher matches wildcards in which * crosses slashes, as it does for find, tar and grep.
type matcher struct {
	line     *lineState                // pays for the work
	compiled map[string]*regexp.Regexp // nil for a wildcard that is not valid
}

func (l *lineState) newMatcher() matcher {
	return matcher{line: l, compiled: map[string]*regexp.Regexp{}}
}

func (m matcher) matches(wildcard, name string) bool {
	rx, ok := m.compiled[wildcard]
	if !ok && m.line.spend(10+len(wildcard)) {
		if expr, err := pattern.Regexp(wildcard, pattern.EntireString); err == nil {
			rx, _ = regexp.Compile(expr)
		}
		m.compiled[wildcard] = rx
	}
	return rx != nil && m.line.spend(1+len(wildcard)*len(name)/4096) && rx.MatchString(name)
}

// A filter holds a program's include and exclude patterns. The zero value admits every file.
type filter struct {
	matcher
	include, exclude []string
}

// excluding gives a filter that admits every file but those that the patterns cover.
func (l *lineState) excluding(patterns []string) filter {
	return filter{matcher: l.newMatcher(), exclude: patterns}
}

func (only filter) admits(file string) bool {
	coversFile := func(wildcard string) bool { return only.covers(wildcard, file) }
	if slices.ContainsFunc(only.exclude, coversFile) {
		return false
	}
	return len(only.include) == 0 || slices.ContainsFunc(only.include, coversFile)
}

// covers reports whether a wildcard matches any run of the names in a path. It may hold one {a,b}.
func (m matcher) covers(wildcard, file string) bool {
	wildcard = fold(strings.ReplaceAll(unanchored(wildcard), "**/", "*"))
	file = "/" + fold(file) + "/"
	open := strings.IndexByte(wildcard, '{')
	end := strings.IndexByte(wildcard, '}')
	if open < 0 || end < open {
		return m.matches("*/"+wildcard+"/*", file)
	}
	for choice := range strings.SplitSeq(wildcard[open+1:end], ",") {
		if m.matches("*/"+wildcard[:open]+choice+wildcard[end+1:]+"/*", file) {
			return true
		}
	}
	return false
}

// unanchored strips what ties a wildcard to a depth, or to folders.
func unanchored(wildcard string) string {
	wildcard = strings.TrimPrefix(wildcard, "./")
	wildcard = strings.TrimPrefix(wildcard, "**/")
	return strings.Trim(wildcard, "/")
}
