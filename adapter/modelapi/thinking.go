package modelapi

import (
	"regexp"
	"strings"
	"sync"
)

// A tag beside a backtick is in a code span, so the reply only speaks of it.
var (
	// thinkingBlocks are one or more in a row. One that is never closed runs to the end.
	thinkingBlocks = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?is)(^|[^`])(?:<think(?:ing)?>.*?(?:</think(?:ing)?>\\s*|\\z))+")
	})
	// Some servers put the opening tag in the prompt, so that the reply has only the closing one.
	unopenedThinking = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?is)\\A(?:.*?[^`])?</think>\\s*")
	})
)

// WithoutThinking removes the reasoning that some models write into their reply. It is no part of the answer.
func WithoutThinking(text string) string {
	text = strings.NewReplacer("[THINK]", "<think>", "[/THINK]", "</think>").Replace(text) // Mistral's spelling
	text = thinkingBlocks().ReplaceAllString(text, "$1")
	return unopenedThinking().ReplaceAllString(text, "")
}
