package canary

import (
	"testing"
	"time"

	"github.com/vaultgate/migrate/schemas"
)

func TestAWeekOfTasksEarnsAPromotion(t *testing.T) {
	w := newWorld(t)
	c := w.start()
	wantRefusal(t, "an early promotion", c.Decide(schemas.PromoteEntry, ""))
	w.workWeek(c, 7, completed)
	wantState(t, c, schemas.Ready)
	check(t, c.Decide(schemas.PromoteEntry, ""))
	equal(t, "model", wantState(t, c, schemas.Promoted).Model, candidate)

	_, err := c.Amend(3, schemas.Account{Crossed: schemas.PrivacyLeak}, "Found later")
	check(t, err)
	equal(t, "model", wantState(t, c, schemas.Stopped).Model, incumbent)
	check(t, c.Decide(schemas.RollbackEntry, ""))
	wantState(t, w.reopen(c), schemas.RolledBack)
}

func TestEachThresholdHoldsTheCanary(t *testing.T) {
	atTheLimits := schemas.Account{Outcome: Complete, Corrections: new(1), ReworkMinutes: new(0.1)}
	for name, c := range map[string]struct {
		change  func(*schemas.Account)
		missing int
	}{
		"at the limits":       {func(*schemas.Account) {}, 0},
		"not completed":       {func(a *schemas.Account) { a.Outcome = Partial }, 1},
		"fell back":           {func(a *schemas.Account) { a.FellBack = new(true) }, 1},
		"more corrections":    {func(a *schemas.Account) { a.Corrections = new(2) }, 1},
		"unknown corrections": {func(a *schemas.Account) { a.Corrections = nil }, 1},
		"more rework":         {func(a *schemas.Account) { a.ReworkMinutes = new(0.2) }, 1},
		"unknown rework":      {func(a *schemas.Account) { a.ReworkMinutes = nil }, 1},
	} {
		w := newWorld(t)
		w.options.MaxCorrections = new(1.0)
		w.options.MaxRework = new(0.1)
		started := w.start()
		account := atTheLimits
		c.change(&account)
		w.workWeek(started, 7, account)
		status, err := started.Status()
		check(t, err)
		equal(t, name+": missing", len(status.Missing), c.missing)
		equal(t, name+": ready", status.State == schemas.Ready, c.missing == 0)
	}
}

func TestAnOpenTaskHoldsTheCanary(t *testing.T) {
	w := newWorld(t)
	c := w.start()
	w.workWeek(c, 7, completed)
	_, err := c.Begin("One more", "")
	check(t, err)
	wantState(t, c, schemas.Running)
}

func TestOnlyWorkingDaysCount(t *testing.T) {
	for name, c := range map[string]struct {
		calendar schemas.Calendar
		want     int
	}{
		"a weekend":       {schemas.Calendar{Zone: "UTC", Weekend: []string{"Saturday", "SUN"}}, 3},
		"no weekend":      {schemas.Calendar{Zone: "UTC", Weekend: []string{"none"}}, 5},
		"a holiday":       {schemas.Calendar{Zone: "UTC", Holidays: []string{"2030-01-09"}}, 4},
		"a day behind it": {schemas.Calendar{Zone: "-11:00", Weekend: []string{"sat", "sun"}}, 4},
	} {
		w := newWorld(t)
		w.options.Calendar = c.calendar
		started := w.start()
		w.workWeek(started, 9, completed) // Wednesday to Sunday.
		status, err := started.Status()
		check(t, err)
		equal(t, name, status.WorkingDays, c.want)
	}
}

func TestADayIsAMomentWithinTheCanary(t *testing.T) {
	c := newWorld(t).start()
	t.Setenv("MIGRATE_NOW", "2030-01-09T08:00:00Z")
	for typed, want := range map[string]string{
		"2030-01-07":                monday,
		"2030-01-08":                "2030-01-08T12:00:00Z",
		"2030-01-09":                "2030-01-09T08:00:00Z",
		"2030-01-08T03:00:00+01:00": "2030-01-08T02:00:00Z",
	} {
		at, err := c.ParseDay(typed)
		check(t, err)
		equal(t, typed, at.Format(time.RFC3339), want)
	}
	for _, typed := range []string{"2030-01-06", "2030-01-10", "yesterday"} {
		_, err := c.ParseDay(typed)
		wantRefusal(t, typed, err)
	}
}

func TestARecordedTaskCountsOnlyAgainstTheCandidate(t *testing.T) {
	w := newWorld(t)
	c := w.start()
	w.record(c, completed)
	status, err := c.Status()
	check(t, err)
	equal(t, "counted", status.Counted+status.WorkingDays, 0)

	w.workWeek(c, 7, completed)
	w.record(c, schemas.Account{Outcome: Failed})
	w.record(c, schemas.Account{Outcome: Failed})
	status, err = c.Status()
	check(t, err)
	equal(t, "state", status.State, schemas.Running)
}
