package run

import (
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

func newLimitedRun(t *testing.T, repeats int, limits schemas.Limits) *store.Run {
	manifest := newManifest(repeats)
	manifest.Limits = limits
	return newRun(t, manifest)
}

// cutShort is an error that gave no figure for what it spent.
func cutShort() answer {
	a := meets(adapter.Transient)
	a.trial.Unmetered = schemas.Unmetered{Cost: true, Tokens: true}
	return a
}

func TestALimitHoldsAcrossResumes(t *testing.T) {
	for _, c := range []struct {
		name          string
		first, raised schemas.Limits
		stop          StopKind
	}{
		{"cost", schemas.Limits{MaxCost: 2}, schemas.Limits{MaxCost: 3}, CostLimit},
		{"tokens", schemas.Limits{MaxTokens: 200}, schemas.Limits{MaxTokens: 300}, TokenLimit},
	} {
		t.Run(c.name, func(t *testing.T) {
			run := newLimitedRun(t, 3, c.first)
			answers := inTurn(passes().spending(1, 100))
			fillWith(t.Context(), run, Spec{}, answers).want(t, 2, c.stop)
			fillWith(t.Context(), run, Spec{}, answers).want(t, 0, c.stop)
			run.Manifest.Limits = c.raised
			fillWith(t.Context(), run, Spec{limitRaised: true}, answers).want(t, 1, c.stop)
		})
	}
}

func TestALimitThatTheLastTrialReachesIsNoStop(t *testing.T) {
	run := newLimitedRun(t, 1, schemas.Limits{MaxCost: 2})
	got := fillWith(t.Context(), run, Spec{}, inTurn(passes().spending(1, 100)))
	got.want(t, 2)
	wantEqual(t, "may spend more", got.maySpend(nil), false)
}

func TestRetriedAttemptsCountAgainstALimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run := newLimitedRun(t, 2, schemas.Limits{MaxCost: 2})
		spec := Spec{Pace: Pace{Retries: 5}}
		answers := inTurn(meets(adapter.Transient).spending(1, 100))
		fillWith(t.Context(), run, spec, answers).want(t, 2, CostLimit)
		fillWith(t.Context(), run, spec, answers).want(t, 0, CostLimit)
	})
}

func TestARetryDoesNotStartIfALimitWasReachedDuringItsWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		answers := func(attempt int) answer {
			if attempt == 0 {
				return meets(adapter.Transient)
			}
			time.Sleep(time.Millisecond)
			return passes().spending(5, 100)
		}
		run := newLimitedRun(t, 1, schemas.Limits{MaxCost: 2})
		fillWith(t.Context(), run, Spec{Pace: Pace{Jobs: 2, Retries: 1}}, answers).want(t, 2, CostLimit)
	})
}

func TestSpendingThatNothingBoundsStopsTheRunUntilTheLimitIsRaised(t *testing.T) {
	run := newLimitedRun(t, 1, schemas.Limits{MaxCost: 100})
	answers := inTurn(passes().spending(1, 100))
	fillWith(t.Context(), run, Spec{}, inTurn(cutShort())).want(t, 1, CostLimit)
	fillWith(t.Context(), run, Spec{}, answers).want(t, 0, CostLimit)
	fillWith(t.Context(), run, Spec{limitRaised: true}, answers).want(t, 2)
}

func TestAnInterruptedAttemptIsPricedOnceATrialHasFinished(t *testing.T) {
	run := newLimitedRun(t, 2, schemas.Limits{MaxCost: 2})
	interrupted := cutShort().trial
	interrupted.Slot = incumbent("note", 1)
	interrupted.Interrupted = true
	interrupted.Finished = time.Now()
	check(t, storeTrial(run, &interrupted))
	fillWith(t.Context(), run, Spec{}, inTurn(passes().spending(1, 100))).want(t, 1, CostLimit)
}

func TestAReusedTrialCostsNothing(t *testing.T) {
	run := newLimitedRun(t, 1, schemas.Limits{MaxCost: 2})
	reused := passes().spending(50, 100).trial
	reused.Slot = incumbent("note", 1)
	reused.Finished = run.Manifest.Created.Add(-time.Hour)
	check(t, storeTrial(run, &reused))
	fillWith(t.Context(), run, Spec{}, inTurn(passes().spending(1, 100))).want(t, 1)
}

func TestAVerifiersCallsCountAgainstALimit(t *testing.T) {
	run := newLimitedRun(t, 1, schemas.Limits{MaxCost: 3})
	answers := inTurn(passes().spending(1, 100))
	calls := []schemas.Call{{Role: schemas.VerifierRole, Model: "small", Usage: schemas.Usage{CostUSD: new(1.0)}}}
	first := fillWith(t.Context(), run, Spec{}, answers)
	wantEqual(t, "may spend before the call", first.maySpend(nil), true)
	wantEqual(t, "may spend after it", first.maySpend(calls), false)

	trials, err := run.Trials()
	check(t, err)
	label := &schemas.ModelLabel{Model: "small", Calls: calls}
	check(t, run.AddReview(trials[0], schemas.Review{Note: "Sound.", Citations: schemas.Pass, ModelLabelled: label}))
	resumed := fillWith(t.Context(), run, Spec{}, answers)
	resumed.want(t, 0)
	wantEqual(t, "may spend on a resume", resumed.maySpend(nil), false)
}

func TestALimitThatTheHarnessDoesNotMeasureIsAnError(t *testing.T) {
	cost := fillWith(t.Context(), newLimitedRun(t, 2, schemas.Limits{MaxCost: 9}), Spec{}, inTurn(passes()))
	wantError(t, cost.err, "--max-cost cannot be kept")
	wantEqual(t, "attempts", len(cost.tried), 1)

	tokens := fillWith(t.Context(), newLimitedRun(t, 2, schemas.Limits{MaxTokens: 9}), Spec{}, inTurn(passes()))
	wantError(t, tokens.err, "--max-tokens cannot be kept")
}

func TestAnAttemptWithoutACostIsPricedByTheOthers(t *testing.T) {
	onlyTokens := fails()
	onlyTokens.trial.Tokens = &schemas.Tokens{Input: 5000}
	onlyTokens.trial.Unmetered.Cost = true
	for _, c := range []struct {
		name    string
		attempt answer
		want    float64
	}{
		{"by its tokens", onlyTokens, 10},
		{"as the dearest trial", cutShort(), 2},
		{"not by a part of its tokens", cutShort().spending(0, 10), 2},
		{"at least what it gave", cutShort().spending(3, 10), 3},
		{"a time-out of the first release", fails(), 2},
		{"an error before a model answered", meets(adapter.Transient), 0},
	} {
		var s spending
		s.add(&c.attempt.trial)
		s.add(new(passes().spending(2, 1000).trial))
		wantEqual(t, c.name, s.cost.total()-2, c.want)
	}
}

func TestInfinityIsNoLimit(t *testing.T) {
	unlimited := Spec{MaxCost: math.Inf(1), MaxTokens: math.Inf(1)}
	wantEqual(t, "infinite", unlimited.Limits(), schemas.Limits{})
	limited := Spec{MaxCost: 0.5, MaxTokens: 0.5}
	wantEqual(t, "finite", limited.Limits(), schemas.Limits{MaxCost: 0.5, MaxTokens: 1})
}
