package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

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

// Retry says how often, and after what waits, something that met a passing fault is tried again.
type Retry struct {
	times  int
	remote bool
}

// wait pauses after a failed try, counted from 0. It reports whether there is another.
func (r Retry) wait(ctx context.Context, try int) bool {
	if try >= r.times {
		return false
	}
	// A vendor's rate limit takes seconds to lift, where a local command's crash needs no wait at all.
	pause := 100 * time.Millisecond
	if r.remote {
		pause = 2 * time.Second
	}
	for range try {
		pause = min(4*pause, 2*time.Minute)
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}

// Attempter tries one slot once, and stores what came of it. A fault is what ended the trial early. A trial
// that is unscored without one is left for a resume. An error means that nothing could be stored.
type Attempter interface {
	Attempt(ctx context.Context, slot schemas.Slot, retry Retry) (*schemas.Trial, *adapter.Fault, error)
}

// Runner fills the open slots of a run.
type Runner struct {
	Pace
	Attempter
	Run *store.Run
	// Remote means that a vendor serves the trials.
	Remote bool
	// LimitRaised means that the user has just raised a limit, and so knows of all that was spent unmetered.
	LimitRaised bool
	// Observe is told of each attempt as it is stored, one at a time.
	Observe func(trial *schemas.Trial, final bool)

	guard       sync.Mutex
	open        []schemas.Slot
	spending    spending
	errorsInRow int
	stopped     *Stop
}

// Fill runs the slots, and returns why it stopped early, if it did. Done is what the run holds already.
// A limit lets the trials under way finish, since they are paid for. An error means that the run cannot go on.
func (r *Runner) Fill(ctx context.Context, slots []schemas.Slot, done []*schemas.Trial) (*Stop, error) {
	if err := r.takeStock(done); err != nil {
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
		return &Stop{Interrupted, "interrupted"}, nil //nolint:nilerr // An interruption is a stop, whatever it broke off.
	case len(r.open) == 0 && r.errorsInRow == 0:
		return nil, err
	}
	return r.stop(), err
}

// takeStock counts what the run's earlier commands spent and found.
func (r *Runner) takeStock(done []*schemas.Trial) error {
	manifest := r.Run.Manifest
	r.spending.limits = manifest.Limits
	for _, trial := range done {
		r.failFast(trial)
		if manifest.Limits == (schemas.Limits{}) {
			continue
		}
		attempts, err := r.Run.Attempts(trial.Slot)
		if err != nil {
			return err
		}
		for _, attempt := range attempts {
			if !attempt.Finished.Before(manifest.Created) { // A reused trial was paid for by another run.
				r.spending.add(attempt)
			}
		}
		for _, review := range trial.Reviews {
			if review.ModelLabelled != nil {
				r.spending.addCalls(review.ModelLabelled.Calls)
			}
		}
	}
	if r.LimitRaised {
		r.spending.goOnBlindly()
	}
	return nil
}

func (r *Runner) work(ctx context.Context) error {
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

func (r *Runner) nextSlot() (slot schemas.Slot, found bool) {
	r.guard.Lock()
	defer r.guard.Unlock()
	if len(r.open) == 0 || r.stop() != nil {
		return slot, false
	}
	slot, r.open = r.open[0], r.open[1:]
	return slot, true
}

func (r *Runner) fillSlot(ctx context.Context, slot schemas.Slot) error {
	retry := Retry{times: r.Retries, remote: r.Remote}
	for try := 0; ; try++ {
		trial, fault, err := r.Attempt(ctx, slot, retry)
		if err != nil {
			return fmt.Errorf("%w\nno scored trial was lost; once that is mended, resume the run in %s", err, r.Run.Dir)
		}
		final, err := r.settle(trial, fault, fault == nil || try == r.Retries || ctx.Err() != nil)
		if final || err != nil {
			return err
		}
		// Other trials may have reached a limit during the wait.
		if !retry.wait(ctx, try) || !r.MaySpend(nil) {
			r.leaveOpen(slot)
			return nil
		}
	}
}

func (r *Runner) leaveOpen(slot schemas.Slot) {
	r.guard.Lock()
	defer r.guard.Unlock()
	r.open = append([]schemas.Slot{slot}, r.open...)
}

// settle takes note of an attempt, and says whether the slot is done with for now.
func (r *Runner) settle(trial *schemas.Trial, fault *adapter.Fault, lastTry bool) (final bool, err error) {
	r.guard.Lock()
	defer r.guard.Unlock()
	r.spending.add(trial)
	r.failFast(trial)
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
		r.stopFor(TooManyErrors, fmt.Sprintf("%d trials in a row ended in errors, the last: %s", r.errorsInRow, trial.Error))
	}
	r.Observe(trial, final)
	return final, err
}

func (r *Runner) failFast(trial *schemas.Trial) {
	if !r.FailFast || trial.Arm != schemas.Candidate {
		return
	}
	fixture, _ := r.Run.Manifest.Fixture(trial.Fixture)
	if len(trial.Violations) > 0 || fixture.Critical && trial.Status == schemas.Fail {
		r.stopFor(RejectCertain, "--fail-fast: reject is certain")
	}
}

// MaySpend counts calls that were made beside the trials, and reports whether the run may spend more.
func (r *Runner) MaySpend(calls []schemas.Call) bool {
	r.guard.Lock()
	defer r.guard.Unlock()
	r.spending.addCalls(calls)
	return r.stop() == nil
}

// stop says why nothing more may be started, or is nil.
func (r *Runner) stop() *Stop { return cmp.Or(r.stopped, r.spending.stop()) }

func (r *Runner) stopFor(kind StopKind, reason string) {
	if r.stopped == nil {
		r.stopped = &Stop{kind, reason}
	}
}
