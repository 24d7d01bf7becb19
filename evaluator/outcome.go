package evaluator

import (
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/schemas"
)

func init() {
	register(check{
		key:    schemas.OutcomeKey,
		grade:  (*trial).outcome,
		breaks: breakOutcome,
	})
}

func (t *trial) outcome() error {
	if t.suspectUnknownClaims() {
		return nil
	}
	claimed := t.Trace.Outcome
	if prose.Normalise(claimed) == prose.Normalise(t.want.Outcome) {
		return nil
	}
	wrong := fault{kind: schemas.WrongOutcome, quoted: quote(t.want.Outcome), got: "None"}
	switch {
	case claimed != "":
		wrong.got = quote(phrase.Shorten(t.scrub(claimed), 80))
	case t.Trace.Harness == "command":
		wrong.evidence = `the command must write its outcome to the file $MIGRATE_RESULT, as in {"outcome": "completed"}`
	}
	t.fail(wrong)
	return nil
}

// suspectUnknownClaims suspects a trial whose closing question got no answer, and reports whether it did.
// Its silence is then no wrong claim.
func (t *trial) suspectUnknownClaims() bool {
	if t.capture.ClosingError == "" {
		return false
	}
	t.suspect(fault{kind: schemas.ClaimsUnknown, evidence: t.capture.ClosingError})
	return true
}

func breakOutcome(r *Reference) {
	r.demand("another outcome", func(m *Mutant) { m.Trace.Outcome += "-not" })
}
