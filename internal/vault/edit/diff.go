package edit

import (
	"fmt"
	"slices"
)

// A hunk replaces one run of lines.
type hunk struct {
	// start is the number of lines that came before it, in the text for which it was made.
	start    int
	old, new []string
	// leading and trailing count the unchanged lines at its two ends.
	leading, trailing int
}

// applyDiff takes a unified diff that may have been made for a slightly different text.
func applyDiff(text, diff string) (after string, ok bool) {
	hunks := parseDiff(diff)
	lines := linesOf(text)
	var result []string
	done := 0
	for _, h := range hunks {
		if h.onlyAppends() { // The line before it may be one that somebody else added.
			return Append("", slices.Concat(result, lines[done:], h.new[h.leading:])), true
		}
		at := h.locate(lines, done)
		if at < 0 {
			return "", false
		}
		result = append(append(result, lines[done:at]...), h.new...)
		done = at + len(h.old)
	}
	return Append("", append(result, lines[done:]...)), len(hunks) > 0
}

func parseDiff(diff string) []*hunk {
	var hunks []*hunk
	for _, line := range linesOf(diff) {
		var first int
		if _, err := fmt.Sscanf(line, "@@ -%d", &first); err == nil {
			hunks = append(hunks, &hunk{start: max(first-1, 0)})
			continue
		}
		if len(hunks) == 0 || line == "" {
			continue
		}
		h := hunks[len(hunks)-1]
		if line[0] == ' ' || line[0] == '-' {
			h.old = append(h.old, line[1:])
		}
		if line[0] == ' ' || line[0] == '+' {
			h.new = append(h.new, line[1:])
		}
	}
	for _, h := range hunks {
		h.leading, h.trailing = sharedEnds(h.old, h.new)
	}
	return hunks
}

// sharedEnds counts the lines with which two texts start alike, and then those with which they end alike.
func sharedEnds(a, b []string) (leading, trailing int) {
	most := min(len(a), len(b))
	for leading < most && a[leading] == b[leading] {
		leading++
	}
	for leading+trailing < most && a[len(a)-1-trailing] == b[len(b)-1-trailing] {
		trailing++
	}
	return leading, trailing
}

// onlyAppends knows the end of a file by the lack of any unchanged line after the new ones.
func (h *hunk) onlyAppends() bool { return h.leading == len(h.old) }

// locate finds the old lines nearest to where they were, or gives -1.
func (h *hunk) locate(lines []string, from int) int {
	isAt := func(at int) bool {
		return at >= from && at+len(h.old) <= len(lines) && slices.Equal(lines[at:at+len(h.old)], h.old)
	}
	start := min(h.start, len(lines))
	for distance := range len(lines) + 1 {
		if isAt(start - distance) {
			return start - distance
		}
		if isAt(start + distance) {
			return start + distance
		}
	}
	return -1
}
