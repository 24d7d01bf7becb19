package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Quote makes text one safe shell word, for commands that we print.
func Quote(word string) string {
	quoted, _ := syntax.Quote(strings.ReplaceAll(word, "\x00", ""), syntax.LangBash) // only a null byte fails
	return quoted
}
