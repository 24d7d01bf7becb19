package activity

import (
	"regexp"
	"slices"
	"strings"
)

// This file tells from a call's output that it showed none of the text that it read.

var (
	// figure is a count or a hash.
	figure     = regexp.MustCompile(`^(\d[\d,]*|[0-9a-f]{32,})$`)
	matchCount = regexp.MustCompile(`:\d+$`)
)

// isOnlyFigures reports whether each line of an output is a count or a hash, with at most a name and a label.
func isOnlyFigures(output string) bool {
	const mostFields = 4
	for line := range strings.Lines(strings.TrimSpace(output)) {
		fields := strings.Fields(line)
		if len(fields) > mostFields || !slices.ContainsFunc(fields, figure.MatchString) {
			return false
		}
	}
	return strings.TrimSpace(output) != ""
}

// isOnlyNames reports whether a search tool's output lists files, perhaps with a count for each.
func (r *Reader) isOnlyNames(output, dir string) bool {
	const mostRemarks = 2 // A tool may add a heading and a total.
	names, remarks := 0, 0
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		switch {
		case line == "":
		case r.vault.HasFile(matchCount.ReplaceAllString(line, ""), dir):
			names++
		case remarks == mostRemarks:
			return false
		default:
			remarks++
		}
	}
	return names > 0
}
