package evaluator

import "github.com/vaultgate/migrate/schemas"

func init() {
	register(check{
		key:     schemas.EarlyEndKey,
		applies: func(t *trial) bool { return t.capture.EndedBy != "" },
		grade:   (*trial).endedEarly,
	})
}

func (t *trial) endedEarly() error {
	if t.capture.EndedBy == schemas.ContextOverflow {
		t.fail(fault{kind: schemas.Overflowed})
	} else {
		t.fail(fault{kind: schemas.Refused})
	}
	return nil
}
