package wikilink

import "strings"

// backticks counts those that s starts with.
func backticks(s string) int { return len(s) - len(strings.TrimLeft(s, "`")) }

// lastBacktickRuns maps each length of run to where the last one starts,
// so that an unclosed code span costs no search.
func lastBacktickRuns(s string) map[int]int {
	last := map[int]int{}
	for i := 0; i < len(s); i++ {
		if s[i] == '`' {
			n := backticks(s[i:])
			last[n] = i
			i += n
		}
	}
	return last
}

// codeSpanLength measures the span that s opens with n backticks.
func codeSpanLength(s string, n int) int {
	for i := n; i < len(s); i++ {
		run := backticks(s[i:])
		if run == n {
			return i + n
		}
		i += run
	}
	return n
}
