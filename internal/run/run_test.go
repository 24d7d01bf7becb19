package run

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"github.com/vaultgate/migrate/internal/run/store"
)

// fakeJob notes the steps that it is taken through.
type fakeJob struct {
	planErr, fillErr error
	started          bool
	steps            []string
}

func (j *fakeJob) Plan(context.Context) (*Plan, error) {
	j.steps = append(j.steps, "plan")
	return &Plan{Manifest: newManifest(1)}, j.planErr
}

func (j *fakeJob) Fill(context.Context, *store.Run) (bool, error) {
	j.steps = append(j.steps, "fill")
	return j.started, j.fillErr
}

// Conclude reports whether the run is locked.
func (j *fakeJob) Conclude(run *store.Run) (bool, error) {
	j.steps = append(j.steps, "conclude")
	_, err := store.Gate.Acquire(run.Dir)
	return err != nil, nil
}

func (j *fakeJob) Close() { j.steps = append(j.steps, "close") }

func TestTheStepsOfARun(t *testing.T) {
	broken := errors.New("broken")
	every := []string{"plan", "fill", "conclude", "close"}
	for _, c := range []struct {
		name    string
		job     fakeJob
		want    []string
		wantErr error
	}{
		{"all goes well", fakeJob{started: true}, every, nil},
		{"the plan fails", fakeJob{planErr: broken}, []string{"plan", "close"}, broken},
		{"no trial starts", fakeJob{fillErr: broken}, []string{"plan", "fill", "close"}, broken},
		{"the trials end in an error", fakeJob{fillErr: broken, started: true}, every, broken},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "run")
			concludedUnderLock, err := Execute(t.Context(), dir, store.Gate, &c.job)
			wantEqual(t, "error", err, c.wantErr)
			wantList(t, "steps", c.job.steps, c.want...)
			wantEqual(t, "concluded under the lock", concludedUnderLock, c.wantErr == nil)
			wantEqual(t, "the run exists", store.Exists(dir), c.job.planErr == nil)

			run, err := store.Gate.Acquire(dir)
			check(t, err)
			run.Release()
		})
	}
}

func TestARunThatIsLockedIsNotFilled(t *testing.T) {
	var job fakeJob
	_, err := Execute(t.Context(), newRun(t, newManifest(1)).Dir, store.Gate, &job)
	wantError(t, err, "being written by another")
	wantList(t, "steps", job.steps, "plan", "close")
}
