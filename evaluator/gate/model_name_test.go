package gate

import "testing"

func TestAnAliasIsTheSameModelAndASiblingIsNot(t *testing.T) {
	for _, c := range []struct {
		asked, served string
		same          bool
	}{
		{"sonnet", "claude-sonnet-5-6", true},
		{"sonnet[1m]", "claude-sonnet-5-6-20300101", true},
		{"claude-opus-4-0", "claude-opus-4-20300101", true},
		{"claude-3-5-haiku-latest", "claude-3-5-haiku-20300101", true},
		{"us.anthropic.claude-sonnet-5-6-20300101-v1:0", "claude-sonnet-5-6-20300101", true},
		{"claude-sonnet-5-6@20300101", "claude-sonnet-5-6-20300101", true},
		{"openrouter/anthropic/claude-sonnet-5.6", "anthropic/claude-5.6-sonnet-20300101", true},
		{"gpt-6.3", "gpt-6.3-2030-01-01", true},
		{"gpt-4", "gpt-4-0613", true},
		{"flash", "gemini-3.8-flash", true},
		{"gemini-3.8-flash", "models/gemini-3.8-flash-preview-05-20", true},
		{"gemini-3.8-pro-preview", "gemini-3.8-pro-preview-customtools", true},
		{"Llama3", "llama3:latest", true},
		{"command-r+", "command-r+-08-2030", true},
		{"claude-3-5-sonnet-v2@20300101", "claude-3-5-sonnet-20300101", true},

		{"new", "other", false},
		{"deepseek", "deepseek-r1", false},
		{"gemini-flash-latest", "gemini-3.8-flash-8b", false},
		{"o1", "o1-preview", false},
		{"opus", "claude-sonnet-5-6", false},
		{"flash", "gemini-3.8-flash-lite", false},
		{"gpt-6", "gpt-6-mini", false},
		{"gpt-6", "gpt-6.3", false},
		{"claude-opus-5", "claude-opus-5-1", false},
		{"claude-opus-5-20300101", "claude-opus-5-20290101", false},
		{"qwen3:32b", "qwen3:8b", false},
		{"command-r+", "command-r", false},
	} {
		if got := isServedAs(c.asked, c.served); got != c.same {
			t.Errorf("%s served as %s: got %t", c.asked, c.served, got)
		}
	}
}
