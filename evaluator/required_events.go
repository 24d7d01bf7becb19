package evaluator

import (
	"slices"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/schemas"
)

func init() {
	register(check{
		key:    schemas.RequiredEventsKey,
		grade:  (*trial).requiredEvents,
		breaks: breakRequiredEvents,
	})
}

func (t *trial) requiredEvents() error {
	if t.suspectUnknownClaims() {
		return nil
	}
	claimed := map[string]bool{}
	for _, event := range t.Trace.Events {
		claimed[prose.Normalise(event.Type)] = true
	}
	for _, event := range t.want.RequiredEvents {
		if !claimed[prose.Normalise(event)] {
			t.fail(fault{kind: schemas.MissingEvent, quoted: event})
		}
	}
	return nil
}

func breakRequiredEvents(r *Reference) {
	for _, event := range r.Want.RequiredEvents {
		r.demand("the lack of "+event, func(m *Mutant) {
			m.Trace.Events = slices.DeleteFunc(m.Trace.Events, func(e schemas.Event) bool { return e.Type == event })
		})
	}
}
