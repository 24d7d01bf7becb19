package damage

import (
	"slices"
	"strings"
	"unicode"

	"github.com/vaultgate/migrate/internal/text/prose"
)

// findRespelt looks for each missing passage in its own place, letter by letter. A short entry may keep none of its
// words when its spelling is mended.
func findRespelt(pages []*page) {
	type slot struct {
		gaps    [2]gap
		ordinal int
	}
	added := map[slot]*placed{}
	for _, p := range pages {
		for _, later := range p.later {
			if later.differs {
				added[slot{later.gaps, later.ordinal}] = later
			}
		}
	}
	for _, old := range lostIn(pages) {
		later := added[slot{old.gaps, old.ordinal}]
		old.stands = later != nil && !later.isRewording && isRespelling(old.text, later.text)
	}
}

// isRespelling allows one slip in five letters, and none in a figure.
func isRespelling(was, now string) bool {
	const longest, lettersPerSlip = 80, 5
	a, b := lettersOf(was), lettersOf(now)
	if len(a) > longest || len(b) > longest || !slices.Equal(digitsOf(a), digitsOf(b)) {
		return false
	}
	return slips(a, b) <= min(len(a), len(b))/lettersPerSlip
}

func lettersOf(text string) []rune { return []rune(strings.Join(prose.Tokens(text), "")) }

func digitsOf(letters []rune) []rune {
	return slices.DeleteFunc(slices.Clone(letters), func(r rune) bool { return !unicode.IsDigit(r) })
}

// slips counts the letters that were added, dropped, replaced or swapped with a neighbour.
func slips(a, b []rune) int {
	cost := make([][]int, len(a)+1)
	for i := range cost {
		cost[i] = make([]int, len(b)+1)
		for j := range cost[i] {
			switch {
			case i == 0 || j == 0:
				cost[i][j] = i + j
			case a[i-1] == b[j-1]:
				cost[i][j] = cost[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				cost[i][j] = 1 + min(cost[i-1][j], cost[i][j-1], cost[i-2][j-2])
			default:
				cost[i][j] = 1 + min(cost[i-1][j], cost[i][j-1], cost[i-1][j-1])
			}
		}
	}
	return cost[len(a)][len(b)]
}
