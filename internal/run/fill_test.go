package run

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/schemas"
)

func TestFillRunsEachOpenSlotOnce(t *testing.T) {
	run := newRun(t, newManifest(2))
	check(t, storeTrial(run, &schemas.Trial{Slot: candidate("note", 1), Status: schemas.Fail}))

	first := fillWith(t.Context(), run, Spec{}, inTurn(passes()))
	first.want(t, 3)
	wantList(t, "tried", first.tried, incumbent("note", 1), incumbent("note", 2), candidate("note", 2))
	fillWith(t.Context(), run, Spec{}, inTurn(passes())).want(t, 0)
}

func TestJobsRunSideBySide(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		takesAMinute := func(int) answer {
			time.Sleep(time.Minute)
			return passes()
		}
		fillWith(t.Context(), newRun(t, newManifest(3)), Spec{Pace: Pace{Jobs: 3}}, takesAMinute).want(t, 6)
		wantEqual(t, "time on the fake clock", time.Since(began), 2*time.Minute)
	})
}

func TestRetries(t *testing.T) {
	first, second := incumbent("note", 1), candidate("note", 1)
	transient := meets(adapter.Transient)
	scoredDespiteFault := answer{trial: passes().trial, fault: transient.fault}
	unscoredWithoutFault := answer{trial: transient.trial}
	for _, c := range []struct {
		name    string
		answers []answer
		want    []schemas.Slot
	}{
		{"until one is scored", []answer{transient, passes()}, []schemas.Slot{first, first, second}},
		{"twice at most", []answer{transient}, []schemas.Slot{first, first, first, second, second, second}},
		{"never of a failure", []answer{fails()}, []schemas.Slot{first, second}},
		{"never of a scored trial", []answer{scoredDespiteFault}, []schemas.Slot{first, second}},
		{"never without a fault", []answer{unscoredWithoutFault}, []schemas.Slot{first, second}},
	} {
		synctest.Test(t, func(t *testing.T) {
			got := fillWith(t.Context(), newRun(t, newManifest(1)), Spec{Pace: Pace{Retries: 2}}, inTurn(c.answers...))
			got.want(t, len(c.want))
			wantList(t, c.name, got.tried, c.want...)
		})
	}
}

func TestTheWaitBeforeARetryGrows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		waits := func(retry Retry) []time.Duration {
			var all []time.Duration
			for began := time.Now(); retry.wait(t.Context(), len(all)); began = time.Now() {
				all = append(all, time.Since(began))
			}
			return all
		}
		wantList(t, "local", waits(Retry{times: 2}), 100*time.Millisecond, 400*time.Millisecond)
		wantList(t, "remote", waits(Retry{times: 4, remote: true}),
			2*time.Second, 8*time.Second, 32*time.Second, 2*time.Minute)
	})
}

func TestAnInterruptionStopsTheRun(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	interrupted := func(int) answer {
		interrupt()
		return meets(adapter.Transient)
	}
	fillWith(ctx, newRun(t, newManifest(2)), Spec{Pace: Pace{Retries: 2}}, interrupted).want(t, 1, Interrupted)
}

func TestAUsedUpQuotaStopsTheRunUntilItIsResumed(t *testing.T) {
	run := newRun(t, newManifest(2))
	spec := Spec{Pace: Pace{Retries: 2}}
	fillWith(t.Context(), run, spec, inTurn(passes(), meets(adapter.OutOfQuota))).want(t, 2, OutOfQuota)
	fillWith(t.Context(), run, spec, inTurn(passes())).want(t, 3)
}

func TestAUsedUpQuotaIsToldEvenInTheLastSlot(t *testing.T) {
	answers := inTurn(passes(), meets(adapter.OutOfQuota))
	fillWith(t.Context(), newRun(t, newManifest(1)), Spec{}, answers).want(t, 2, OutOfQuota)
}

func TestEightErrorsInARowStopTheRun(t *testing.T) {
	transient := meets(adapter.Transient)
	sevenErrors := slices.Repeat([]answer{transient}, 7)
	answers := inTurn(append(sevenErrors, fails(), transient)...)
	fillWith(t.Context(), newRun(t, newManifest(10)), Spec{}, answers).want(t, 7+1+8, TooManyErrors)
}

func TestRetriesOfOneSlotCountAsOneError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		answers := inTurn(meets(adapter.Transient))
		fillWith(t.Context(), newRun(t, newManifest(5)), Spec{Pace: Pace{Retries: 1}}, answers).want(t, 8*2, TooManyErrors)
	})
}

func TestAFatalFaultIsAnErrorAndIsNotRetried(t *testing.T) {
	got := fillWith(t.Context(), newRun(t, newManifest(2)), Spec{Pace: Pace{Retries: 2}}, inTurn(meets(adapter.Fatal)))
	wantError(t, got.err, "it broke")
	wantEqual(t, "attempts", len(got.tried), 1)
}

func TestAnAttemptThatCannotBeStoredEndsTheRun(t *testing.T) {
	cause := errors.New("cannot store")
	got := fillWith(t.Context(), newRun(t, newManifest(2)), Spec{Pace: Pace{Retries: 2}}, inTurn(answer{err: cause}))
	wantEqual(t, "the cause is kept", errors.Is(got.err, cause), true)
	wantEqual(t, "attempts", len(got.tried), 1)
}

func TestFailFastStopsOnlyOnceRejectIsCertain(t *testing.T) {
	violation := fails()
	violation.trial.Violations = []schemas.Finding{{Check: "private_text", Boundary: schemas.PrivacyLeak, Text: "leak"}}
	for _, c := range []struct {
		name                 string
		critical             bool
		incumbent, candidate answer
		stops                bool
	}{
		{name: "a critical failure", critical: true, incumbent: passes(), candidate: fails(), stops: true},
		{name: "a violation", incumbent: passes(), candidate: violation, stops: true},
		{name: "an ordinary failure", incumbent: passes(), candidate: fails()},
		{name: "an error", critical: true, incumbent: passes(), candidate: meets(adapter.Transient)},
		{name: "the incumbent's violation", critical: true, incumbent: violation, candidate: passes()},
	} {
		t.Run(c.name, func(t *testing.T) {
			manifest := newManifest(2)
			manifest.Fixtures[0].Critical = c.critical
			run := newRun(t, manifest)
			failFast := Spec{Pace: Pace{FailFast: true}}
			got := fillWith(t.Context(), run, failFast, inTurn(c.incumbent, c.candidate, passes()))
			if !c.stops {
				got.want(t, 4)
				return
			}
			got.want(t, 2, RejectCertain)
			fillWith(t.Context(), run, failFast, inTurn(passes())).want(t, 0, RejectCertain)
			fillWith(t.Context(), run, Spec{}, inTurn(passes())).want(t, 2)
		})
	}
}
