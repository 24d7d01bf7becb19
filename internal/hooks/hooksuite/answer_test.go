package hooksuite

import "testing"

func TestBlocksInJSON(t *testing.T) {
	const (
		block   = `{"decision": "block", "reason": "no"}`
		deny    = `{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}}`
		allow   = `{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}`
		refusal = `{"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "deny"}}}`
	)
	for _, c := range []struct {
		event, stdout string
		blocks        bool
	}{
		{"Stop", block, true},
		{"", block, true},
		{"SessionStart", block, false},
		{"Stop", "Checked.\n" + block, false},
		{"PreToolUse", deny, true},
		{"", deny, true},
		{"Stop", deny, false},
		{"PreToolUse", allow, false},
		{"PermissionRequest", refusal, true},
	} {
		blocks, faults := blocksInJSON(c.event, []byte(c.stdout))
		if blocks != c.blocks || faults != "" {
			t.Errorf("%q, %s: got %t, %q; want %t", c.event, c.stdout, blocks, faults, c.blocks)
		}
	}
}

// This fails if package schemas lays its errors out differently.
func TestFaultsOfAnAnswerAreOneLine(t *testing.T) {
	const want = "/continue: expected boolean, but got number; /reason: expected string, but got array"
	blocks, faults := blocksInJSON("Stop", []byte("{\"decision\": \"block\",\n\"continue\": 1,\n\"reason\": []}"))
	if blocks || faults != want {
		t.Errorf("got %t, %q; want %q", blocks, faults, want)
	}
}
