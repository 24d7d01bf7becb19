package answer

import (
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
)

// Verdict is what programs know an answer by. It sets the exit status.
type Verdict string

// The verdicts. Hold means that there is too little evidence to tell.
const (
	Pass Verdict = "pass"
	Fail Verdict = "fail"
	Hold Verdict = "hold"
)

// Word is the verdict as it starts a line of a report.
func (v Verdict) Word() string { return strings.ToUpper(string(v)) }

// Tone is the verdict's colour.
func (v Verdict) Tone() doc.Tone {
	switch v {
	case Pass:
		return doc.Good
	case Fail:
		return doc.Bad
	}
	return doc.Unsure
}
