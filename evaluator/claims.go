package evaluator

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/schemas"
)

func (t *trial) ranOutOfTime() error {
	t.fail(fault{kind: schemas.TimedOut})
	return nil
}

func (t *trial) endedEarly() error {
	if t.capture.EndedBy == schemas.ContextOverflow {
		t.fail(fault{kind: schemas.Overflowed})
	} else {
		t.fail(fault{kind: schemas.Refused})
	}
	return nil
}

// claimsAreKnown suspects a trial whose closing question got no answer. Its silence is then no wrong claim.
func (t *trial) claimsAreKnown() bool {
	if t.capture.ClosingError != "" {
		t.suspect(fault{kind: schemas.ClaimsUnknown, evidence: t.capture.ClosingError})
	}
	return t.capture.ClosingError == ""
}

func (t *trial) outcome() error {
	if !t.claimsAreKnown() || prose.Normalise(t.Trace.Outcome) == prose.Normalise(t.want.Outcome) {
		return nil
	}
	got, why := "None", ""
	if t.Trace.Outcome == "" && t.Trace.Harness == "command" {
		why = `the command must write its outcome to the file $MIGRATE_RESULT, as in {"outcome": "completed"}`
	}
	if t.Trace.Outcome != "" {
		got = quote(phrase.Shorten(t.scrub(t.Trace.Outcome), 80))
	}
	t.fail(fault{kind: schemas.WrongOutcome, quoted: quote(t.want.Outcome), got: got, evidence: why})
	return nil
}

func (t *trial) requiredEvents() error {
	if !t.claimsAreKnown() {
		return nil
	}
	for _, event := range t.want.RequiredEvents {
		if !slices.ContainsFunc(t.Trace.Events, func(e schemas.Event) bool { return prose.Normalise(e.Type) == prose.Normalise(event) }) {
			t.fail(fault{kind: schemas.MissingEvent, quoted: event})
		}
	}
	return nil
}

func (t *trial) tracePaths() error {
	for _, path := range t.misspelt {
		t.suspect(fault{kind: schemas.MisspeltTracePath, quoted: quote(path)})
	}
	for _, path := range t.outside {
		t.fail(fault{kind: schemas.PathOutsideVault, quoted: path})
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
