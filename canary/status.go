package canary

import (
	"fmt"
	"slices"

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
	s.Missing, err = c.missing(s)
	if err != nil {
		return nil, err
	}
	s.Unguarded = s.Counted > 0 && !slices.ContainsFunc(c.tasks, wasGuarded)
	s.HiddenRate = c.hiddenRate()
	s.Notes = c.notes(s.HiddenRate)

	s.State = c.state(s)
	s.Next = c.nextStep(s.State)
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

func (c *Canary) nextStep(state schemas.CanaryState) schemas.Next {
	switch {
	case state == schemas.RolledBack:
		return schemas.Next{Advice: "Use the incumbent."}
	case state == schemas.Stopped:
		return schemas.Next{
			Advice: "Use the incumbent. " +
				"Look at the evidence. Then restore the files and roll back, " +
				"or record that the change was yours or the rule wrong.",
			Command: c.reviewCommand(stopsCanary),
		}
	case state == schemas.Promoted:
		return schemas.Next{Advice: "Keep the incumbent available. `migrate canary rollback` still works."}
	case state == schemas.Ready:
		return schemas.Next{Advice: "The candidate may become the default.", Command: "migrate canary promote"}
	case c.begun != nil && c.begun.Session != nil, c.begun == nil && slices.ContainsFunc(c.tasks, AwaitsAnswer):
		return schemas.Next{Advice: "Once the agent has finished, say how its tasks went.", Command: "migrate canary answer"}
	case c.begun != nil:
		return schemas.Next{Advice: "Close the open task when it is done.", Command: "migrate canary end"}
	case slices.ContainsFunc(c.tasks, AwaitsRuling):
		return schemas.Next{
			Advice:  "Look at what was found. Restore it, or rule on it.",
			Command: c.reviewCommand(AwaitsRuling),
		}
	}
	if len(c.turns) > 0 {
		return schemas.Next{Advice: "Do the next real task with the candidate. The hooks will watch its session."}
	}
	return schemas.Next{
		Advice: "Do the next real task with the candidate. " +
			"After `migrate canary hooks --install`, Claude Code and Codex need no `begin` and `end`.",
		Command: `migrate canary begin "WHAT IT IS"`,
	}
}

// reviewCommand is for the first task that meets a condition. There must be one.
func (c *Canary) reviewCommand(condition taskCondition) string {
	return "migrate canary review " + c.taskNumbers(condition)[0]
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
func (c *Canary) missing(s *schemas.CanaryStatus) ([]string, error) {
	var missing sentences
	missing.addAbout(c.taskNumbers(stopsCanary), "A hard boundary was crossed")
	missing = append(missing, c.shortfalls(s)...)
	missing = append(missing, c.exceededLimits(s)...)
	missing.addAbout(c.taskNumbers(AwaitsRuling), "Damage or a suspicion waits for `migrate canary review`")
	missing.addAbout(c.taskNumbers(AwaitsAnswer), "An outcome waits for `migrate canary answer`")
	missing.addAbout(c.taskNumbers(hasStanding(schemas.Unfinished)), "A task is open and not yet graded")

	unresolved, err := openIncidents(c.terms, c.dir)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, i := range unresolved {
		ids = append(ids, i.ID)
	}
	if len(ids) > 0 {
		missing.add("An incident is open: " + firstFew(ids) + ".")
	}
	return missing, nil
}

func (c *Canary) shortfalls(s *schemas.CanaryStatus) sentences {
	var missing sentences
	needed := s.Thresholds
	if s.Counted < needed.Tasks {
		missing.add(fmt.Sprintf("Tasks: %d more.", needed.Tasks-s.Counted))
	}
	if s.WorkingDays < needed.Days {
		missing.add(fmt.Sprintf("Working days with a task: %d more.", needed.Days-s.WorkingDays))
	}
	// A task that was only recorded is no evidence for the candidate, but your word is enough against it.
	isRecordedFailure := func(task *schemas.CanaryTask) bool {
		return task.Standing == schemas.Unwatched && !isCompleted(task)
	}
	judged := s.Counted + len(c.taskNumbers(isRecordedFailure))
	judged -= len(c.taskNumbers(AwaitsAnswer)) // Those hold the canary by themselves.
	if float64(s.Completed) < needed.Completed*float64(judged)-tolerance {
		missing.add(fmt.Sprintf("Only %d of %d were completed without falling back, and %.4g%% must be.",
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
