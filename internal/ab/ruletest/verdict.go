package ruletest

import "github.com/vaultgate/migrate/internal/doc"

// Verdict is what recorded scores or events come to.
type Verdict string

// The verdicts. Hold means that too little was recorded to tell.
const (
	Pass Verdict = "PASS"
	Fail Verdict = "FAIL"
	Hold Verdict = "HOLD"
)

func (v Verdict) tone() doc.Tone {
	switch v {
	case Pass:
		return doc.Good
	case Fail:
		return doc.Bad
	}
	return doc.Unsure
}
