package stream

import (
	"slices"
	"strings"
)

// Mentions is [ContainsAny] for text in any case. The phrases are lower case.
func Mentions(text string, phrases ...string) bool {
	return ContainsAny(strings.ToLower(text), phrases...)
}

// ContainsAny reports whether one of the phrases is in text.
func ContainsAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// StartsWith reports whether text begins with one of the prefixes.
func StartsWith(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
