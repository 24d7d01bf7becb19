package sheet

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/text/scrub"
)

// families are the names by which models speak of themselves. Each is hidden where a model's own name holds it.
var families = []string{
	"claude", "opus", "sonnet", "haiku", "gpt", "codex", "gemini", "gemma",
	"llama", "mistral", "qwen", "deepseek", "grok", "kimi", "glm",
}

// withFamilies leaves out a name of one letter, which is more likely to be a word.
func withFamilies(names []string) []string {
	var all []string
	for _, name := range names {
		all = append(all, name, path.Base(name)) // as in provider/model
		for _, family := range families {
			if strings.Contains(strings.ToLower(name), family) {
				all = append(all, family)
			}
		}
	}
	return slices.DeleteFunc(all, func(name string) bool { return len(name) < 2 })
}

// blinder takes out of a text what a verifier must not know.
type blinder struct {
	// root is the vault's path as the agent saw it.
	root   string
	homes  scrub.Scrubber
	values []string
	// marks numbers the values as they come up. Two can then be told apart, and a number says nothing of an arm.
	marks map[string]string
}

func newBlinder(root string, values []string) *blinder {
	// Longest first, so that no part of a value that holds another is left behind.
	slices.SortStableFunc(values, func(a, b string) int { return len(b) - len(a) })
	return &blinder{root: root, homes: scrub.New(nil), values: values, marks: map[string]string{}}
}

func (b *blinder) hide(text string) string {
	if path.IsAbs(b.root) {
		text = strings.NewReplacer(b.root+"/", "", b.root, ".", path.Dir(b.root), "~").Replace(text)
	}
	search := prose.Search(text)
	for _, value := range b.values {
		spans := search.Find(value)
		if len(spans) > 0 {
			text = replaceSpans(text, spans, b.markFor(value))
			search = prose.Search(text)
		}
	}
	return b.homes(text)
}

func (b *blinder) markFor(value string) string {
	if b.marks[value] == "" {
		b.marks[value] = fmt.Sprintf("[withheld%d]", len(b.marks)+1)
	}
	return b.marks[value]
}

func replaceSpans(text string, spans []prose.Span, mark string) string {
	var replaced strings.Builder
	from := 0
	for _, span := range spans {
		replaced.WriteString(text[from:span.Start] + mark)
		from = span.End
	}
	return replaced.String() + text[from:]
}
