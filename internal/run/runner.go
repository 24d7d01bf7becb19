package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/run/store"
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

// Stop is an orderly early end, after which the run can be resumed.
type Stop struct {
	Kind   StopKind
	Reason string
}

// Pace says how hard to try. Unlike the limits on spending, it is no part of the run.
type Pace struct {
	Jobs, Retries int
	FailFast      bool
}

// Attempter tries one slot once, and stores what came of it. A fault is what ended the trial early. A trial
// that is unscored without one is left for a resume. An error means that nothing could be stored.
type Attempter interface {
	Attempt(ctx context.Context, slot schemas.Slot, retry Retry) (*schemas.Trial, *adapter.Fault, error)
}

// runner fills the open slots of a run.
type runner struct {
	Pace
	Attempter
	run *store.Run
	// remote means that a vendor serves the trials.
	remote bool
	// limitRaised means that the user has just raised a limit, and so knows of all that was spent unmetered.
	limitRaised bool
	// observe is told of each attempt as it is stored, one at a time.
	observe func(trial *schemas.Trial, final bool)

	mutex       sync.Mutex
	open        []schemas.Slot
	spending    spending
	errorsInRow int
	stopped     *Stop
}

// fill runs the slots, and returns why it stopped early, if it did. Done is what the run holds already.
// A limit lets the trials under way finish, since they are paid for. An error means that the run cannot go on.
func (r *runner) fill(ctx context.Context, slots []schemas.Slot, done []*schemas.Trial) (*Stop, error) {
	if err := r.countEarlier(done); err != nil {
		return nil, err
	}
	r.open = slots
	group, working := errgroup.WithContext(ctx)
	for range r.Jobs {
		group.Go(func() error { return r.work(working) })
	}
	err := group.Wait()
	switch {
	case ctx.Err() != nil:
		return &Stop{Kind: Interrupted, Reason: "interrupted"}, nil //nolint:nilerr // Whatever it broke off.
	case len(r.open) == 0 && r.errorsInRow == 0: // A limit that the last trial reached has stopped nothing.
		return nil, err
	}
	return r.stop(), err
}

// countEarlier counts what the run's earlier commands spent and found.
func (r *runner) countEarlier(done []*schemas.Trial) error {
	manifest := r.run.Manifest
	r.spending.limits = manifest.Limits
	for _, trial := range done {
		r.stopIfRejectCertain(trial)
		if manifest.Limits == (schemas.Limits{}) {
			continue
		}
		if err := r.countSpent(trial); err != nil {
			return err
		}
	}
	if r.limitRaised {
		r.spending.acceptUnmetered()
	}
	return nil
}

func (r *runner) countSpent(trial *schemas.Trial) error {
	attempts, err := r.run.Attempts(trial.Slot)
	if err != nil {
		return err
	}
	for _, attempt := range attempts {
		if !attempt.Finished.Before(r.run.Manifest.Created) { // A reused trial was paid for by another run.
			r.spending.add(attempt)
		}
	}
	for _, review := range trial.Reviews {
		if review.ModelLabelled != nil {
			r.spending.addCalls(review.ModelLabelled.Calls)
		}
	}
	return nil
}

func (r *runner) work(ctx context.Context) error {
	for ctx.Err() == nil {
		slot, found := r.nextSlot()
		if !found {
			return nil
		}
		if err := r.fillSlot(ctx, slot); err != nil {
			return err
		}
	}
	return nil // The worker that failed reports it.
}

func (r *runner) nextSlot() (slot schemas.Slot, found bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.open) == 0 || r.stop() != nil {
		return slot, false
	}
	slot = r.open[0]
	r.open = r.open[1:]
	return slot, true
}

func (r *runner) fillSlot(ctx context.Context, slot schemas.Slot) error {
	retry := Retry{times: r.Retries, remote: r.remote}
	for try := 0; ; try++ {
		trial, fault, err := r.Attempt(ctx, slot, retry)
		if err != nil {
			return fmt.Errorf("%w\nno scored trial was lost; once that is mended, resume the run in %s", err, r.run.Dir)
		}
		lastTry := fault == nil || try == r.Retries || ctx.Err() != nil
		final, err := r.record(trial, fault, lastTry)
		if final || err != nil {
			return err
		}
		// Other trials may have reached a limit during the wait.
		if !retry.wait(ctx, try) || !r.maySpend(nil) {
			r.leaveOpen(slot)
			return nil
		}
	}
}

func (r *runner) leaveOpen(slot schemas.Slot) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.open = append([]schemas.Slot{slot}, r.open...)
}

// record takes note of an attempt, and says whether the slot is done with for now.
func (r *runner) record(trial *schemas.Trial, fault *adapter.Fault, lastTry bool) (final bool, err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.spending.add(trial)
	r.stopIfRejectCertain(trial)
	switch {
	case fault == nil:
		err = r.spending.checkMetered(trial)
	case fault.Kind == adapter.Fatal:
		err = errors.New(fault.Message)
	case fault.Kind == adapter.OutOfQuota:
		r.stopFor(OutOfQuota, fault.Message)
	}
	final = trial.Status != schemas.Error || lastTry || err != nil || r.stop() != nil
	if trial.Status != schemas.Error {
		r.errorsInRow = 0
	} else if final {
		r.errorsInRow++
	}
	if r.errorsInRow >= errorsBeforeStopping {
		reason := fmt.Sprintf("%d trials in a row ended in errors, the last: %s", r.errorsInRow, trial.Error)
		r.stopFor(TooManyErrors, reason)
	}
	r.observe(trial, final)
	return final, err
}

func (r *runner) stopIfRejectCertain(trial *schemas.Trial) {
	if !r.FailFast || trial.Arm != schemas.Candidate {
		return
	}
	fixture, _ := r.run.Manifest.Fixture(trial.Fixture)
	if len(trial.Violations) > 0 || fixture.Critical && trial.Status == schemas.Fail {
		r.stopFor(RejectCertain, "--fail-fast: reject is certain")
	}
}

// maySpend counts calls that were made beside the trials, and reports whether the run may spend more.
func (r *runner) maySpend(calls []schemas.Call) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.spending.addCalls(calls)
	return r.stop() == nil
}

// stop says why nothing more may be started, or is nil.
func (r *runner) stop() *Stop { return cmp.Or(r.stopped, r.spending.stop()) }

func (r *runner) stopFor(kind StopKind, reason string) {
	if r.stopped == nil {
		r.stopped = &Stop{Kind: kind, Reason: reason}
	}
}
