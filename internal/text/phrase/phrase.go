// Package phrase holds the bits of English that messages and reports share. It does not translate.
package phrase

import (
	"fmt"
	"slices"
	"strings"
)

// Count gives a number with its noun, whose plural must end in a plain s.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Few keeps the first items of a list, and says how many more there are. It never hides just one.
func Few(items []string, most int) []string {
	if len(items) <= most+1 {
		return items
	}
	shown := slices.Clone(items[:most])
	return append(shown, fmt.Sprintf("and %d more", len(items)-most))
}

// Shorten cuts text to at most limit bytes, and marks the cut.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
