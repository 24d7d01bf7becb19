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

// Towards gives a count beside the number that is needed, which it may have passed.
func Towards(n, needed int, noun string) string {
	if n > needed {
		return fmt.Sprintf("%s (%d needed)", Count(n, noun), needed)
	}
	return fmt.Sprintf("%d of %s", n, Count(needed, noun))
}

// List joins items as a sentence would, with a word such as "and" or "or" before the last.
func List(items []string, conjunction string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

// Few keeps the first items of a list, and says how many more there are. It never hides just one.
func Few(items []string, most int) []string {
	return FewOf(items, most, func(more string) string { return more })
}

// FewOf is [Few] for items of any kind. asItem makes the last one, from the words that say how many more there are.
func FewOf[Item any](items []Item, most int, asItem func(more string) Item) []Item {
	if len(items) <= most+1 {
		return items
	}
	shown := slices.Clone(items[:most])
	return append(shown, asItem(fmt.Sprintf("and %d more", len(items)-most)))
}

// Shorten cuts text to at most limit bytes, and marks the cut.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
