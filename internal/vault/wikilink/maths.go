package wikilink

import "strings"

// mathsLength measures the maths that starts at the scanner's dollar sign, or else the run of dollar signs.
// Start and end are those of the block.
func (s *scanner) mathsLength(start, end int) int {
	rest := s.src[s.pos:end]
	signs := len(rest) - len(strings.TrimLeft(rest, "$"))
	switch signs {
	case 1:
		return max(signs, inlineMathsLength(rest))
	case 2:
		startsLine := s.pos == start || s.src[s.pos-1] == '\n'
		if startsLine { // Then it may run on over blank lines.
			rest = s.src[s.pos:]
		}
		if closer := strings.Index(rest[signs:], "$$"); closer >= 0 {
			return signs + closer + signs
		}
	}
	return signs
}

// inlineMathsLength is 0 unless the next dollar sign of the line closes the one that s starts with.
// It does not if a space lies just inside either, or if a digit follows, as with two prices.
func inlineMathsLength(s string) int {
	length := strings.IndexAny(s[1:], "$\n")
	if length < 0 || s[1+length] != '$' {
		return 0
	}
	inside, after := s[1:1+length], s[2+length:]
	isPrice := after != "" && '0' <= after[0] && after[0] <= '9'
	if isPrice || inside != strings.TrimSpace(inside) {
		return 0
	}
	return length + len("$$")
}

// isMatrix reports whether what stands between [[ and ]] is rows in brackets, as in [[1,2],[3,4]].
func isMatrix(inside string) bool {
	return strings.Contains(inside, "],[") || strings.Contains(inside, "], [")
}
