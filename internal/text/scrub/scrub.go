// Package scrub takes private values and home folders out of text that may be shared.
// Credentials are not its job: package redact keeps those out of everything stored.
package scrub

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/vaultgate/migrate/internal/text/prose"
)

// Scrubber returns text without what it hides.
type Scrubber func(text string) string

// New hides those values, this user's home folder, and the usual ones of other machines, where a run may have been made.
func New(private []string) Scrubber {
	values := slices.Clone(private)
	for _, value := range private {
		// A failure that quotes a value spells out its line ends.
		quoted := strconv.Quote(value)
		values = append(values, quoted[1:len(quoted)-1])
	}
	slices.Sort(values)
	values = slices.Compact(values)
	homes := sync.OnceValue(homePattern)
	return func(text string) string {
		text = prose.Redact(text, values)
		if !strings.ContainsAny(text, `/\`) {
			return text
		}
		return homes().ReplaceAllString(text, "$1~")
	}
}

// homePattern matches a home folder, after the character that leads up to it.
func homePattern() *regexp.Regexp {
	const mounts = `(?:/var|/usr|/export|(?:/mnt|/cygdrive)?/\w|/System/Volumes/Data|/Volumes/[^/]+)?`
	homes := mounts + `/(?:home|[Uu]sers)/[^/\s'",;)]+|/root\b|\w:[\\/]+(?i:users)[\\/]+[^\\/'",;)]+`
	if home, err := os.UserHomeDir(); err == nil && len(home) > 1 {
		homes += "|" + regexp.QuoteMeta(strings.ToValidUTF8(strings.TrimRight(home, `/\`), "\uFFFD"))
	}
	// After a letter or digit it is a folder in the vault, as in wiki/home/garden.md. The n of a quoted \n is no letter.
	pattern := regexp.MustCompile(`(^|[^\pL\pN]|\\[nrt])(?:` + homes + `)`)
	pattern.Longest()
	return pattern
}
