package run

import (
	"fmt"

	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/schemas"
)

// When this many slots in a row end in errors, the rest would too.
const errorsBeforeStopping = 8

// StopKind says why a run ended before its slots were filled.
type StopKind int

// The kinds of stop.
const (
	Interrupted StopKind = iota
	RejectCertain
	CostLimit
	TokenLimit
	OutOfQuota
	TooManyErrors
)

// stop is an orderly early end, after which the run can be resumed.
type stop struct {
	kind   StopKind
	reason string
}

// dueStop says why nothing more may be started, or is nil.
func (r *runner) dueStop() *stop {
	if r.stopped != nil {
		return r.stopped
	}
	return r.spending.dueStop()
}

// stopFor keeps the first reason that it is given.
func (r *runner) stopFor(kind StopKind, reason string) {
	if r.stopped == nil {
		r.stopped = &stop{kind: kind, reason: reason}
	}
}

// stopIfRejectCertain heeds the incumbent's trials too, since a critical failure rejects only beside them.
func (r *runner) stopIfRejectCertain(trial *schemas.Trial) {
	if !r.pace.FailFast || !isScored(trial) {
		return
	}
	evidence := []*schemas.Trial{trial}
	fixture, _ := r.run.Manifest.Fixture(trial.Fixture)
	if fixture.Critical {
		evidence = append(r.critical[fixture.ID], trial)
		r.critical[fixture.ID] = evidence
	}
	if gate.RejectIsCertain(r.run.Manifest, evidence) {
		r.stopFor(RejectCertain, "--fail-fast: reject is certain")
	}
}

// stopIfErrorsPersist is given the last attempt of each slot.
func (r *runner) stopIfErrorsPersist(trial *schemas.Trial) {
	if isScored(trial) {
		r.errorsInRow = 0
		return
	}
	r.errorsInRow++
	if r.errorsInRow >= errorsBeforeStopping {
		reason := fmt.Sprintf("%d trials in a row ended in errors, the last: %s", r.errorsInRow, trial.Error)
		r.stopFor(TooManyErrors, reason)
	}
}
