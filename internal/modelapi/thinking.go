package modelapi

import (
	"regexp"
	"strings"
	"sync"
)

const thinkingTags = `(?:think|thinking|thought|reasoning)`

var (
	// A block starts a line, which tells it from a reply that speaks of the tag. One that is never closed runs to the end.
	thinkingBlock = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?ims)^[ \t]*<` + thinkingTags + `>.*?(?:</` + thinkingTags + `>\s*|\z)`)
	})
	// Some servers put the opening tag in the prompt, so that the reply has only the closing one, outside any code span.
	unopenedThinking = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?is)\\A(?:.*?[^`])?</think>\\s*")
	})
)

// WithoutThinking removes the reasoning that some models write into their reply. It is no part of the answer.
func WithoutThinking(text string) string {
	text = thinkingBlock().ReplaceAllString(text, "")
	if strings.Contains(strings.ToLower(text), "<think>") {
		return text
	}
	return unopenedThinking().ReplaceAllString(text, "")
}
