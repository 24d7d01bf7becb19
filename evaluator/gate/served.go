package gate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/vaultgate/migrate/schemas"
)

// routingWords say where or how a model is served, and not which one it is.
var routingWords = []string{
	"latest", "customtools", "free", "nitro",
	"anthropic", "openai", "google", "us", "eu", "apac", "global",
}

// brands are left out of an alias: sonnet stands for a claude-sonnet.
var brands = []string{"claude", "gemini", "gpt"}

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
	// words are sorted, since providers order them differently. versions are the parts with a digit, in their order.
	words, versions []string
	snapshot        string
}

func parseModelName(text string) modelName {
	var name modelName
	text = decoration().ReplaceAllString(strings.ToLower(text), "")
	text = vertexRevision().ReplaceAllString(text, "@")
	if match := snapshot().FindStringSubmatch(text); match != nil {
		text = strings.TrimSuffix(text, match[0])
		name.snapshot = strings.ReplaceAll(match[1], "-", "")
	}
	for _, part := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("-_.:@ ", r) }) {
		if strings.ContainsFunc(part, unicode.IsDigit) {
			name.versions = append(name.versions, part)
		} else if !slices.Contains(routingWords, part) {
			name.words = append(name.words, part)
		}
	}
	slices.Sort(name.words)
	if last := len(name.versions) - 1; last > 0 && name.versions[last] == "0" { // 4.0 is 4.
		name.versions = name.versions[:last]
	}
	return name
}

// isServedAs reports whether served is the model that was asked for: the same name, or one that it is an alias of.
func isServedAs(askedName, servedName string) bool {
	asked, served := parseModelName(askedName), parseModelName(servedName)
	if asked.snapshot != "" && served.snapshot != "" && asked.snapshot != served.snapshot {
		return false
	}
	// A name with no version, such as sonnet, stands for the latest. A size or a series, such as 8b or r1, is no version.
	isFamily := len(asked.versions) == 0 && !slices.ContainsFunc(served.versions, hasLetter)
	if !isFamily && !slices.Equal(asked.versions, served.versions) {
		return false
	}
	implied := brands
	if isFamily || served.snapshot != "" { // Without a date, a preview is a model of its own.
		implied = slices.Concat(brands, []string{"preview"})
	}
	served.words = slices.DeleteFunc(served.words, func(word string) bool {
		return slices.Contains(implied, word) && !slices.Contains(asked.words, word)
	})
	return slices.Equal(asked.words, served.words)
}

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

// OtherModels lists those of the served models that are not the one asked for, and that no person has vouched for.
func OtherModels(manifest *schemas.Manifest, asked string, served []string) []string {
	return slices.DeleteFunc(slices.Clone(served), func(model string) bool {
		vouches := func(a schemas.Amendment) bool { return a.Alias == schemas.Alias{Asked: asked, Served: model} }
		return isServedAs(asked, model) || slices.ContainsFunc(manifest.Amendments, vouches)
	})
}

// ServedModels lists the models that answered in any of the trials.
func ServedModels(trials []*schemas.Trial) []string {
	var models []string
	for _, trial := range trials {
		models = append(models, trial.ServedModels...)
	}
	slices.Sort(models)
	return slices.Compact(models)
}

// AliasNotice owns up to an amendment that declares an alias.
func AliasNotice(a schemas.Amendment) string {
	return fmt.Sprintf("%s was asked for and %s was served. That they are one model rests on a person's word. Note: %s", a.Alias.Asked, a.Alias.Served, a.Note)
}
