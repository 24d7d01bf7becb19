// Package redact keeps known credentials out of stored files. It looks for exact values, and guesses at nothing.
// A vault's private values are not its job: package scrub takes those out of what is shared.
package redact

import (
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// Mark stands where a secret was.
	Mark = "[redacted]"
	// A shorter value is no credential, and replacing it would garble the evidence.
	shortest = 8
)

// Secrets are the values to hide, longest first.
type Secrets []string

// With returns the secrets and those values.
func (s Secrets) With(values ...string) Secrets {
	all := slices.Clone(s)
	for _, value := range values {
		for _, spelling := range pathSpellings(value) {
			if len(spelling) >= shortest {
				all = append(all, spelling, jsonSpelling(spelling))
			}
		}
	}
	all = slices.DeleteFunc(all, func(secret string) bool { return len(secret) < shortest })
	slices.SortFunc(all, longestFirst)
	return slices.Compact(all)
}

// pathSpellings gives the forms that a value may take in a file's path, where two slashes become one.
// A slash at either end is left out: it parts two folders, so hiding it would move the file.
func pathSpellings(value string) []string {
	bare := strings.Trim(value, "/")
	if len(bare) < shortest {
		return []string{value}
	}
	return []string{bare, path.Clean(bare)}
}

// jsonSpelling escapes quotes, backslashes and line breaks, since most of what is stored is JSON.
func jsonSpelling(value string) string {
	quoted, _ := jsontext.AppendQuote(nil, value) // Bytes that are not UTF-8 are replaced.
	return string(quoted[1 : len(quoted)-1])
}

func longestFirst(a, b string) int {
	if len(a) != len(b) {
		return len(b) - len(a)
	}
	return strings.Compare(a, b)
}

// Text hides the secrets in text.
func (s Secrets) Text(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, Mark)
	}
	return text
}
