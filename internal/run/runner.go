package run

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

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
	run       *store.Run
	pace      Pace
	attempter Attempter
	// remote means that a vendor serves the trials.
	remote bool
	// limitRaised means that the user has just raised a limit, and so knows of all that was spent unmetered.
	limitRaised bool
	// observe is told of each attempt as it is stored, one at a time.
	observe func(trial *schemas.Trial, final bool)

	// mutex guards the fields below, which the workers share.
	mutex       sync.Mutex
	open        []schemas.Slot
	spending    spending
	errorsInRow int
	stopped     *stop
	// critical holds the scored trials of each critical fixture, for --fail-fast.
	critical map[string][]*schemas.Trial
}

// fill runs the slots, and returns why it stopped early, if it did.
// A limit lets the trials under way finish, since they are paid for. An error means that the run cannot go on.
func (r *runner) fill(ctx context.Context, slots []schemas.Slot) (*stop, error) {
	r.open = slots
	group, working := errgroup.WithContext(ctx)
	for range r.pace.Jobs {
		group.Go(func() error { return r.work(working) })
	}
	err := group.Wait()
	if ctx.Err() != nil {
		return &stop{kind: Interrupted, reason: "interrupted"}, nil //nolint:nilerr // The interruption caused it.
	}
	nothingIsLeft := len(r.open) == 0 && r.errorsInRow == 0
	if nothingIsLeft { // A limit that the last trial reached has stopped nothing.
		return nil, err
	}
	return r.dueStop(), err
}

// countEarlier counts what the run's earlier commands spent and found.
func (r *runner) countEarlier(done []*schemas.Trial) error {
	manifest := r.run.Manifest
	r.spending.limits = manifest.Limits
	r.spending.addDrafting(manifest.Drafting)
	for _, trial := range done {
		r.stopIfRejectCertain(trial)
		if manifest.Limits == (schemas.Limits{}) {
			continue
		}
		if err := r.spending.addStored(r.run, trial); err != nil {
			return err
		}
	}
	if err := r.spending.addRivals(r.run); err != nil {
		return err
	}
	if r.limitRaised {
		r.spending.acceptUnmetered()
	}
	return nil
}

// work is one of the workers. It fills slots until none may be started.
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
	if len(r.open) == 0 || r.dueStop() != nil {
		return slot, false
	}
	slot = r.open[0]
	r.open = r.open[1:]
	return slot, true
}

// fillSlot attempts a slot, and again after each transient fault.
func (r *runner) fillSlot(ctx context.Context, slot schemas.Slot) error {
	retry := Retry{times: r.pace.Retries, remote: r.remote}
	for try := 0; ; try++ {
		trial, fault, err := r.attempter.Attempt(ctx, slot, retry)
		if err != nil {
			return fmt.Errorf("%w\nno scored trial was lost; once that is mended, resume the run in %s", err, r.run.Dir)
		}
		lastTry := fault == nil || try == r.pace.Retries || ctx.Err() != nil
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
	err = r.heedFault(trial, fault)
	final = isScored(trial) || lastTry || err != nil || r.dueStop() != nil
	if final {
		r.stopIfErrorsPersist(trial)
	}
	r.observe(trial, final)
	return final, err
}

// heedFault stops the run or ends it with an error, if that follows from how an attempt ended.
func (r *runner) heedFault(trial *schemas.Trial, fault *adapter.Fault) error {
	if fault == nil {
		return r.spending.checkMetered(trial)
	}
	switch fault.Kind {
	case adapter.Fatal:
		return errors.New(fault.Message)
	case adapter.OutOfQuota:
		r.stopFor(OutOfQuota, fault.Message)
	}
	return nil
}

// maySpend counts calls that were made beside the trials, and reports whether the run may spend more.
func (r *runner) maySpend(calls []schemas.Call) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.spending.addCalls(calls)
	return r.dueStop() == nil
}
