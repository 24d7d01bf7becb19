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

// New hides those values and this user's home folder.
// It also hides the usual home folders of other systems, since a run may have been made on another machine.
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
	const (
		mount       = `(?:/var|/usr|/export|(?:/mnt|/cygdrive)?/\w|/System/Volumes/Data|/Volumes/[^/]+)?`
		unixHome    = mount + `/(?:home|[Uu]sers)/[^/\s'",;)]+`
		rootHome    = `/root\b`
		windowsHome = `\w:[\\/]+(?i:users)[\\/]+[^\\/'",;)]+`
	)
	homes := unixHome + "|" + rootHome + "|" + windowsHome
	if home, err := os.UserHomeDir(); err == nil && len(home) > 1 {
		homes += "|" + regexp.QuoteMeta(strings.ToValidUTF8(strings.TrimRight(home, `/\`), "\uFFFD"))
	}
	// After a letter or digit it is a folder in the vault, as in wiki/home/garden.md. The n of a quoted \n is no letter.
	pattern := regexp.MustCompile(`(^|[^\pL\pN]|\\[nrt])(?:` + homes + `)`)
	pattern.Longest()
	return pattern
}
