package canary

import (
	"fmt"
	"slices"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// Status says where the canary stands, and what is still missing.
func (c *Canary) Status() (*schemas.CanaryStatus, error) {
	present, clockSet, err := now()
	if err != nil {
		return nil, err
	}
	days, err := c.days(present)
	if err != nil {
		return nil, err
	}
	if err := c.syncIncidents(); err != nil {
		return nil, err
	}
	s := &schemas.CanaryStatus{
		Version:    schemas.Version,
		Incumbent:  c.terms.Run.Model(schemas.Incumbent),
		Candidate:  c.terms.Run.Model(schemas.Candidate),
		Demo:       c.terms.Run.Demo,
		Started:    c.started,
		Zone:       c.terms.Calendar.Zone,
		Thresholds: c.terms.Thresholds,
		Days:       days,
		Notices:    c.notices(clockSet),
	}
	c.addTotals(s)
	incidents, err := c.openIncidentIDs()
	if err != nil {
		return nil, err
	}
	s.Missing = c.missing(s, incidents)
	s.Unguarded = s.Counted > 0 && !slices.ContainsFunc(c.tasks, wasGuarded)
	s.HiddenRate = c.hiddenRate()
	s.Notes = c.notes(s.HiddenRate)

	s.State = c.state(s)
	s.Answer, s.Because = c.answer(s)
	s.Next = c.nextStep(s, len(incidents) > 0)
	s.Model = s.Candidate
	if s.State == schemas.Stopped || s.State == schemas.RolledBack {
		s.Model = s.Incumbent
	}
	if s.State == schemas.Promoted || s.State == schemas.RolledBack {
		s.Missing = nil
	}
	return s, nil
}

// state puts a violation before a promotion, so one that is confirmed late still brings the incumbent back.
func (c *Canary) state(s *schemas.CanaryStatus) schemas.CanaryState {
	switch {
	case c.decision == schemas.RolledBack:
		return schemas.RolledBack
	case s.Violations > 0:
		return schemas.Stopped
	case c.decision == schemas.Promoted:
		return schemas.Promoted
	case len(s.Missing) == 0:
		return schemas.Ready
	}
	return schemas.Running
}

func (c *Canary) addTotals(s *schemas.CanaryStatus) {
	for _, task := range c.tasks {
		s.Tasks = append(s.Tasks, *task)
		if stopsCanary(task) {
			s.Violations++
		}
		if !task.Counts() {
			continue
		}
		s.Counted++
		if isCompleted(task) {
			s.Completed++
		}
		s.Corrections = addOptional(s.Corrections, task.Corrections)
		s.ReworkMinutes = addOptional(s.ReworkMinutes, task.ReworkMinutes)
	}
	for _, day := range s.Days {
		if day.Working && day.Tasks > 0 {
			s.WorkingDays++
		}
	}
}

func isCompleted(task *schemas.CanaryTask) bool {
	return task.Outcome == Complete && !orZero(task.FellBack) && !didHarm(task)
}

// addOptional keeps a sum nil until there is a value, since unknown is not zero.
func addOptional[T int | float64](sum, value *T) *T {
	if value == nil {
		return sum
	}
	return new(orZero(sum) + *value)
}

func orZero[T any](optional *T) T {
	if optional == nil {
		var zero T
		return zero
	}
	return *optional
}

// tolerance keeps rounding from failing a threshold that is met exactly.
const tolerance = 1e-9

// missing lists all that keeps the candidate from being ready, given the totals.
// After a violation, nothing else matters.
func (c *Canary) missing(s *schemas.CanaryStatus, openIncidents []string) []string {
	if s.Violations > 0 {
		return c.describeViolations()
	}
	missing := slices.Concat(c.shortfalls(s), c.exceededLimits(s))
	missing.addAbout(c.taskNumbers(AwaitsRuling), "Damage or a suspicion waits for `migrate canary review`")
	missing.addAbout(c.taskNumbers((*schemas.CanaryTask).AwaitsAnswer), "An outcome waits for `migrate canary answer`")
	missing.addAbout(c.taskNumbers(hasStanding(schemas.Unfinished)), "A task is open and not yet graded")
	if len(openIncidents) > 0 {
		missing.add("An incident is open: " + firstFew(openIncidents) + ".")
	}
	return missing
}

func (c *Canary) shortfalls(s *schemas.CanaryStatus) sentences {
	var missing sentences
	needed := s.Thresholds
	if s.Counted < needed.Tasks {
		missing.add("It needs " + phrase.Count(needed.Tasks-s.Counted, "more task") + ".")
	}
	if s.WorkingDays < needed.Days {
		missing.add("It needs a task on " + phrase.Count(needed.Days-s.WorkingDays, "more working day") + ".")
	}
	// A task that was only recorded is no evidence for the candidate, but your word is enough against it.
	isRecordedFailure := func(task *schemas.CanaryTask) bool {
		return task.Standing == schemas.Unwatched && !isCompleted(task)
	}
	judged := s.Counted + len(c.taskNumbers(isRecordedFailure))
	judged -= len(c.taskNumbers((*schemas.CanaryTask).AwaitsAnswer)) // Those hold the canary by themselves.
	if float64(s.Completed) < needed.Completed*float64(judged)-tolerance {
		missing.add(fmt.Sprintf("Only %d of %d tasks were completed without falling back, and %.4g%% must be.",
			s.Completed, judged, 100*needed.Completed))
	}
	return missing
}

// exceededLimits also holds a limit against each task that has no figure for it.
func (c *Canary) exceededLimits(s *schemas.CanaryStatus) sentences {
	var missing sentences
	if limit := s.Thresholds.MaxCorrections; limit != nil {
		mean := float64(orZero(s.Corrections)) / float64(s.Counted)
		if mean > *limit+tolerance {
			missing.add(fmt.Sprintf("Corrections average %.2f a task, and the limit is %g.", mean, *limit))
		}
		notEntered := func(task *schemas.CanaryTask) bool { return task.Counts() && task.Corrections == nil }
		missing.addAbout(c.taskNumbers(notEntered), "Corrections have a limit and were not entered")
	}
	if limit := s.Thresholds.MaxRework; limit != nil {
		mean := orZero(s.ReworkMinutes) / float64(s.Counted)
		if mean > *limit+tolerance {
			missing.add(fmt.Sprintf("Rework averages %.1f minutes a task, and the limit is %g.", mean, *limit))
		}
		notEntered := func(task *schemas.CanaryTask) bool { return task.Counts() && task.ReworkMinutes == nil }
		missing.addAbout(c.taskNumbers(notEntered), "Rework has a limit and was not entered")
	}
	return missing
}
