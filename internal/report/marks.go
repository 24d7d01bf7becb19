package report

import (
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// A mark stands for how a trial ended, and means the same without colour.
type mark struct {
	ASCII, Glyph, Word string
	Tone               doc.Tone
}

var (
	passMark      = mark{ASCII: ".", Glyph: "✓", Word: "pass", Tone: doc.Good}
	failMark      = mark{ASCII: "x", Glyph: "✗", Word: "fail", Tone: doc.Bad}
	violationMark = mark{ASCII: "!", Glyph: "!", Word: "violation", Tone: doc.Bad}
	suspicionMark = mark{ASCII: "?", Glyph: "?", Word: "suspicion", Tone: doc.Unsure}
	errorMark     = mark{ASCII: "e", Glyph: "e", Word: "error", Tone: doc.Unsure}
	notRunMark    = mark{ASCII: "_", Glyph: "–", Word: "not run", Tone: doc.Faint}

	legend = []mark{passMark, failMark, violationMark, suspicionMark, errorMark, notRunMark}
)

// A signOf chooses how a format writes a mark.
type signOf func(mark) string

func asciiSign(m mark) string { return m.ASCII }
func glyphSign(m mark) string { return m.Glyph }

// markOf takes nil for a trial that was not run.
func markOf(trial *schemas.Trial) mark {
	switch {
	case trial == nil:
		return notRunMark
	case len(trial.Violations) > 0:
		return violationMark
	case trial.Status == schemas.Error:
		return errorMark
	case trial.Status == schemas.Fail:
		return failMark
	case len(trial.Suspicions) > 0:
		return suspicionMark
	default:
		return passMark
	}
}

func markOfCheck(check schemas.Check) mark {
	switch check.Status {
	case schemas.Pass:
		return passMark
	case schemas.Fail:
		return failMark
	case schemas.Unsure:
		return suspicionMark
	default:
		return mark{}
	}
}
