package watch

import (
	"slices"
	"strings"
	"testing"
)

// Each line runs to its end before the watch catches up, so a write is late only if its own line wrote again.
func TestGlimpses(t *testing.T) {
	for _, c := range []struct {
		lines, want []string
		events      string
	}{
		{[]string{"echo a >new", "echo b >>new", "rm new"}, []string{"a", "a b"}, "create new, remove new"},
		{[]string{"echo a >new; echo b >new"}, []string{"missed b", "b"}, "create new"},
		{[]string{"echo a >new; rm new"}, []string{"missed"}, "create new, remove new"},
		{[]string{"touch guarded; chmod 600 guarded"}, nil, ""},
		{[]string{"mv secret other"}, []string{"missed"}, "move secret other"},
		{
			[]string{"echo a >>tool", "cat tool"}, []string{": a"},
			"tool-open tool, write tool, tool-close tool, tool-open tool, tool-close tool",
		},
		{[]string{"mkfifo ../pipe; mv ../pipe ."}, []string{"missed"}, "create pipe"},
		{[]string{"echo a >../far; ln -s ../far ../link; mv ../link ."}, []string{"missed"}, "create link"},
	} {
		w := start(t)
		w.focus.Glimpses = func(string) bool { return true }
		for _, line := range c.lines {
			sh(t, w.root, line)
			w.drain(w.parse)
		}
		var got []string
		for _, glimpse := range w.Glimpses {
			words := strings.Fields(string(glimpse.Content))
			if glimpse.Missed {
				words = slices.Insert(words, 0, "missed")
			}
			got = append(got, strings.Join(words, " "))
		}
		events := told(w.Record)
		if !slices.Equal(got, c.want) || events != c.events {
			t.Errorf("%q: got %q and %q", c.lines, got, events)
		}
	}
}
