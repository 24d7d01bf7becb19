package hooksuite

import (
	"strings"
	"testing"
)

func TestPayloadsThatAnyHookWouldLetThroughAreWarnedOf(t *testing.T) {
	for _, c := range []struct{ name, payload, want string }{
		{"negative/a.json", " \n", "is empty"},
		{"negative/a.json", `{"hook_event_name": "Stop "}`, "no CLI sends"},
		{"positive/a.json", `{"hook_event_name": "pretooluse"}`, "no CLI sends"},
		{"negative/a.json", `{"hook_event_name": "SessionStart"}`, ""},
		{"edge/a.json", "", ""},
	} {
		s := step{name: c.name, payload: []byte(c.payload)}
		got := strings.Join(judge(s, s.payload, output{}, 0).warnings, "\n")
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s holding %q: got %q, want %q", c.name, c.payload, got, c.want)
		}
	}
}
