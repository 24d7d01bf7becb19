package evaluator

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/internal/phrase"
	"github.com/vaultgate/migrate/internal/prose"
	"github.com/vaultgate/migrate/schemas"
)

func (t *trial) ranOutOfTime() error {
	t.fail("", "", "ran out of time", "")
	return nil
}

func (t *trial) endedEarly() error {
	t.fail("", "", string(t.capture.EndedBy), "")
	return nil
}

func (t *trial) outcome() error {
	if prose.Normalise(t.Trace.Outcome) == prose.Normalise(t.want.Outcome) {
		return nil
	}
	got, why := "None", ""
	if t.Trace.Outcome == "" && t.Trace.Harness == "command" {
		why = `the command must write its outcome to the file $MIGRATE_RESULT, as in {"outcome": "completed"}`
	}
	if t.Trace.Outcome != "" {
		got = quote(phrase.Shorten(t.shareable(t.Trace.Outcome), 80))
	}
	t.fail("", "", fmt.Sprintf("expected outcome %s, got %s", quote(t.want.Outcome), got), why)
	return nil
}

func (t *trial) requiredEvents() error {
	for _, event := range t.want.RequiredEvents {
		if !slices.ContainsFunc(t.Trace.Events, func(e schemas.Event) bool { return prose.Normalise(e.Type) == prose.Normalise(event) }) {
			t.fail("", "", "missing required event: "+event, "")
		}
	}
	return nil
}

func (t *trial) tracePaths() error {
	for _, path := range t.misspelt {
		t.suspect("", "", "the trace names no file with "+quote(path)+`; write each backslash as \\`, "")
	}
	for _, path := range t.outside {
		t.fail("", "", "Fixture path must be relative and contained: "+path, "")
	}
	return nil
}

// quote writes text as Python's repr does, because users' scripts match on these messages.
func quote(text string) string {
	mark := '\''
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		mark = '"'
	}
	quoted := []rune{mark}
	for _, r := range text {
		switch {
		case r == mark || r == '\\':
			quoted = append(quoted, '\\', r)
		case strconv.IsPrint(r):
			quoted = append(quoted, r)
		case r < 0x100 && r != '\n' && r != '\r' && r != '\t':
			quoted = append(quoted, []rune(fmt.Sprintf(`\x%02x`, r))...)
		default:
			quoted = append(quoted, []rune(strings.Trim(strconv.QuoteRune(r), "'"))...)
		}
	}
	return string(append(quoted, mark))
}
