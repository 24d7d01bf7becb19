package run

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

// fillsTheDisk makes the write of [adapter.Trial.CheckRoom] fail as it would on a full disk.
const fillsTheDisk = `ln -sf /dev/full "$HOME/../room"`

func newFullDiskSpec(t *testing.T, agent string) Spec {
	t.Helper()
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("this system has no /dev/full")
	}
	return newSpec(t, agent)
}

// wantStoppedByFullDisk checks that the gate ends at its first trial, and scores none.
// The next writer still finds that the trial spent something.
func wantStoppedByFullDisk(t *testing.T, spec Spec) {
	t.Helper()
	_, err := Gate(t.Context(), &spec, quiet)
	wantError(t, err, "counts against no model")
	run, err := store.Gate.Edit(spec.Dir)
	check(t, err)
	defer run.Release()
	outcome, err := Read(spec.Dir)
	check(t, err)
	wantList(t, "statuses", statuses(outcome), schemas.Error)
}

func TestAFailureOnAFullDiskIsNotScored(t *testing.T) {
	wantStoppedByFullDisk(t, newFullDiskSpec(t, fillsTheDisk))
}

func TestACrashOnAFullDiskIsNotRetried(t *testing.T) {
	spec := newFullDiskSpec(t, fillsTheDisk+"; exit 1")
	spec.Retries = 2
	wantStoppedByFullDisk(t, spec)
}

func TestNoCorrectionIsSentOnAFullDisk(t *testing.T) {
	spec := newFullDiskSpec(t, `if [ $MIGRATE_TURN = 1 ]; then `+fillsTheDisk+`; else `+doesTheWork+`; fi`)
	editFixture(t, spec, strings.Replace(noteFixture, `"expected"`, `"corrections": ["Do."], "expected"`, 1))
	wantStoppedByFullDisk(t, spec)
}

func TestAPassOnAFullDiskIsScored(t *testing.T) {
	outcome := runGate(t, newFullDiskSpec(t, fillsTheDisk+"; "+doesTheWork))
	wantList(t, "statuses", statuses(outcome), schemas.Pass, schemas.Pass)
}

func TestAFullDiskIsKnownByTheErrorAndNotItsText(t *testing.T) {
	wantEqual(t, "the error", isDiskFull(fmt.Errorf("saving: %w", syscall.ENOSPC)), true)
	wantEqual(t, "its text", isDiskFull(errors.New(syscall.ENOSPC.Error())), false)
}
