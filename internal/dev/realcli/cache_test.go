//go:build realcli

package realcli

import (
	"regexp"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	model "github.com/vaultgate/migrate/internal/dev/modelserver"
)

// cached is what a vendor's cache goes by, under the names that each wire gives it.
type cached struct {
	Tools             jsontext.Value `json:"tools"`
	System            jsontext.Value `json:"system"`
	Instructions      jsontext.Value `json:"instructions"`
	SystemInstruction jsontext.Value `json:"systemInstruction"`
	Key               jsontext.Value `json:"prompt_cache_key"`

	Messages []jsontext.Value `json:"messages"`
	Input    []jsontext.Value `json:"input"`
	Contents []jsontext.Value `json:"contents"`
}

// These differ between requests, and are no part of what is cached.
var (
	cacheMark = regexp.MustCompile(`,"cache_control":\{[^{}]*\}`)
	billing   = regexp.MustCompile(`x-anthropic-billing-header:[^"]*`)
	// Gemini CLI lists the vault's files afresh whenever it resumes, so there the cache holds only up to that list.
	fileListing = regexp.MustCompile(`Directory Structure:.*?<loaded_context>`)
	// A message of one piece of text is written as a list only to carry the mark.
	oneText = regexp.MustCompile(`"content":\[\{"type":"text","text":("(?:[^"\\]|\\.)*")\}\]`)
)

func cachedParts(t *testing.T, request model.Request) []jsontext.Value {
	t.Helper()
	body := request.Body
	for _, changing := range []*regexp.Regexp{cacheMark, billing, fileListing} {
		body = changing.ReplaceAllString(body, "")
	}
	var c cached
	if err := json.Unmarshal([]byte(oneText.ReplaceAllString(body, `"content":$1`)), &c); err != nil {
		t.Fatal(err)
	}
	start := []jsontext.Value{c.Tools, c.System, c.Instructions, c.SystemInstruction, c.Key}
	return slices.Concat(start, c.Messages, c.Input, c.Contents)
}

// checkSameStart fails the test unless the later request starts with all of the earlier one.
func checkSameStart(t *testing.T, earlier, later model.Request) {
	t.Helper()
	before, after := cachedParts(t, earlier), cachedParts(t, later)
	if len(after) <= len(before) {
		t.Fatalf("the conversation went from %d parts to %d", len(before), len(after))
	}
	for i, part := range before {
		was, now := string(part), string(after[i])
		if was == now {
			continue
		}
		same := 0
		for same < min(len(was), len(now)) && was[same] == now[same] {
			same++
		}
		from := max(0, same-60)
		t.Errorf("part %d changed from\n%.300s\nto\n%.300s", i, was[from:], now[from:])
	}
}
