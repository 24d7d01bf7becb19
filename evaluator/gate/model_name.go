package gate

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// routingWords say where or how a model is served, and not which one it is.
var routingWords = []string{
	"latest", "customtools", "free", "nitro",
	"anthropic", "openai", "google", "us", "eu", "apac", "global",
}

// brands are left out of an alias: sonnet stands for a claude-sonnet.
var brands = []string{"claude", "gemini", "gpt"}

// These are compiled at first use, since every command would otherwise pay for them at start-up.
var (
	// decoration is a provider before a name, or a size of context or Bedrock's revision after it.
	decoration     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^.*/|\[\w+\]$|-v\d+:\d+$`) })
	vertexRevision = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-v\d+@`) })
	// snapshot is the date or serial number that ends an exact name.
	snapshot = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[-@_](20\d\d-?\d\d-?\d\d|\d\d-20\d\d|\d\d-\d\d|\d{4}|00\d)$`)
	})
)

// modelName is a name taken apart, so that two spellings of it can be compared.
type modelName struct {
	// words are sorted, since providers order them differently.
	words []string
	// versions are the parts with a digit, in their order.
	versions []string
	snapshot string
}

func parseModelName(text string) modelName {
	text = strings.ToLower(text)
	text = decoration().ReplaceAllString(text, "")
	text = vertexRevision().ReplaceAllString(text, "@")

	var name modelName
	match := snapshot().FindStringSubmatch(text)
	if match != nil {
		text = strings.TrimSuffix(text, match[0])
		name.snapshot = strings.ReplaceAll(match[1], "-", "")
	}
	for _, part := range strings.FieldsFunc(text, isSeparator) {
		switch {
		case strings.ContainsFunc(part, unicode.IsDigit):
			name.versions = append(name.versions, part)
		case !slices.Contains(routingWords, part):
			name.words = append(name.words, part)
		}
	}
	slices.Sort(name.words)

	last := len(name.versions) - 1
	if last > 0 && name.versions[last] == "0" { // 4.0 is 4.
		name.versions = name.versions[:last]
	}
	return name
}

func isSeparator(r rune) bool { return strings.ContainsRune("-_.:@ ", r) }

// isServedAs reports whether served is the model that was asked for: the same name, or one that it is an alias of.
func isServedAs(askedName, servedName string) bool {
	asked := parseModelName(askedName)
	served := parseModelName(servedName)
	if asked.snapshot != "" && served.snapshot != "" && asked.snapshot != served.snapshot {
		return false
	}
	// A name with no version, such as sonnet, stands for the latest.
	// It does not stand for a size or a series, such as 8b or r1.
	isFamily := len(asked.versions) == 0 && !slices.ContainsFunc(served.versions, hasLetter)
	if !isFamily && !slices.Equal(asked.versions, served.versions) {
		return false
	}
	// Without a date, the preview of an exact version is a model of its own.
	mayBePreview := isFamily || served.snapshot != ""
	isImplied := func(word string) bool {
		if slices.Contains(asked.words, word) {
			return false
		}
		return slices.Contains(brands, word) || (word == "preview" && mayBePreview)
	}
	return slices.Equal(asked.words, slices.DeleteFunc(served.words, isImplied))
}

// mayBeOneModel reports whether either name is an alias that could stand for the other.
// Two providers or publishers can each have a model of one name, and a preview is not its release.
func mayBeOneModel(one, other string) bool {
	bothHaveProviders := strings.Contains(one, "/") && strings.Contains(other, "/")
	if bothHaveProviders && path.Dir(one) != path.Dir(other) {
		return false
	}
	return isAliasOf(one, other) || isAliasOf(other, one)
}

// isAliasOf is stricter than isServedAs, since nothing says that one name led to the other: agent is not agent-2.
func isAliasOf(aliasName, exactName string) bool {
	alias := parseModelName(aliasName)
	exact := parseModelName(exactName)
	if !isServedAs(aliasName, exactName) {
		return false
	}
	if slices.Equal(alias.versions, exact.versions) {
		return slices.Contains(alias.words, "preview") == slices.Contains(exact.words, "preview")
	}
	isBrand := func(word string) bool { return slices.Contains(brands, word) }
	return exact.snapshot != "" || slices.ContainsFunc(exact.words, isBrand)
}

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }
