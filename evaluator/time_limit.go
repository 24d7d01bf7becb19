package evaluator

import "github.com/vaultgate/migrate/schemas"

func init() {
	register(check{
		key:     schemas.TimeLimitKey,
		applies: func(t *trial) bool { return t.capture.TimedOut },
		grade:   (*trial).ranOutOfTime,
	})
}

func (t *trial) ranOutOfTime() error {
	t.fail(fault{kind: schemas.TimedOut})
	return nil
}
