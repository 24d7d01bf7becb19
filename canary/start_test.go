package canary

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/vaultgate/migrate/internal/run/incident"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

func TestOnlyAPromotedCandidateIsAdmitted(t *testing.T) {
	for _, status := range []schemas.Status{schemas.Fail, schemas.Error} {
		w := newWorld(t)
		w.options.RunDir = filepath.Join(t.TempDir(), "gate")
		storeGate(t, w.options.RunDir, status)
		_, err := Start(w.dir, w.options)
		equal(t, "not admitted after "+string(status), errors.Is(err, ErrNotAdmitted), true)
	}
}

func TestOnlyItsOwnHardBoundaryIncidentBarsACandidate(t *testing.T) {
	crossed := []schemas.Finding{{Boundary: schemas.PrivacyLeak}}
	for name, c := range map[string]struct {
		model      string
		violations []schemas.Finding
		barred     bool
	}{
		"its own":         {model: candidate, violations: crossed, barred: true},
		"another model's": {model: "other", violations: crossed},
		"a plain failure": {model: candidate},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			run, err := store.Open(w.options.RunDir)
			check(t, err)
			run.Manifest.Arms[1].Model = c.model
			slot := schemas.Slot{Fixture: "note", Arm: schemas.Candidate, Repeat: 1}
			trial := &schemas.Trial{Slot: slot, Status: schemas.Fail, Violations: c.violations, Finished: time.Now()}
			check(t, incident.Open(run, trial))
			if !c.barred {
				w.start()
				return
			}
			_, err = Start(w.dir, w.options)
			equal(t, "not admitted", errors.Is(err, ErrNotAdmitted), true)
		})
	}
}

func TestBadTermsStartNothing(t *testing.T) {
	for name, spoil := range map[string]func(*world){
		"state in the vault": func(w *world) { w.dir = w.path("state") },
		"no vault":           func(w *world) { w.options.Vault = w.path("missing") },
		"no such zone":       func(w *world) { w.options.Calendar.Zone = "Mars/Olympus" },
		"no such day":        func(w *world) { w.options.Calendar.Weekend = []string{"s"} },
		"a bad holiday":      func(w *world) { w.options.Calendar.Holidays = []string{"25 December"} },
	} {
		w := newWorld(t)
		spoil(w)
		_, err := Start(w.dir, w.options)
		wantRefusal(t, name, err)
		wantRefusal(t, "opening after "+name, With(w.dir, func(*Canary) error { return nil }))
	}
}

func TestACanaryFollowsOnlyOneThatHasEnded(t *testing.T) {
	w := newWorld(t)
	c := w.start()
	w.record(c, completed)
	check(t, c.Close())
	_, err := Start(w.dir, w.options)
	wantRefusal(t, "a second canary", err)

	check(t, With(w.dir, func(c *Canary) error { return c.Decide(schemas.RollbackEntry, "") }))
	status := wantState(t, w.reopen(w.start()), schemas.Running)
	equal(t, "tasks carried over", len(status.Tasks), 0)
}
