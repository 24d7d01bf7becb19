// Package phrase holds the bits of English that messages and reports share. It does not translate.
package phrase

import "fmt"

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
	return append(items[:most:most], fmt.Sprintf("and %d more", len(items)-most))
}
