package canary

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/vaultgate/migrate/internal/stats"
	"github.com/vaultgate/migrate/schemas"
)

// Status says where the canary stands, and what is still missing.
func (c *Canary) Status() (*schemas.CanaryStatus, error) {
	run := c.terms.Run
	s := &schemas.CanaryStatus{
		Version: schemas.Version, Incumbent: run.Model(schemas.Incumbent), Candidate: run.Model(schemas.Candidate), Demo: run.Demo,
		Started: c.started, Zone: c.terms.Calendar.Zone, Thresholds: c.terms.Thresholds, Notices: slices.Clone(c.terms.Warnings),
	}
	today, clockSet, err := now()
	if err != nil {
		return nil, err
	}
	if s.Days, err = c.days(today); err != nil {
		return nil, err
	}
	if c.clockSet || clockSet {
		s.Notices = append(s.Notices, "The clock was set with MIGRATE_NOW, so the days are not to be trusted.")
	}
	c.about(&s.Notices, "The contract, tools or guards that the gate tested were changed", func(t *schemas.CanaryTask) bool {
		return t.Observed != nil && slices.ContainsFunc(t.Observed.Changes, func(change schemas.LiveChange) bool { return slices.Contains(run.Context.Files, change.Path) })
	})
	if c.ledger.torn != nil {
		s.Notices = append(s.Notices, "The ledger's last line was cut off while it was being written, and is left out. Repeat that command.")
	}
	c.total(s)
	if err := c.findMissing(s); err != nil {
		return nil, err
	}
	c.explain(s)

	s.Model, s.Next = s.Candidate, schemas.Next{Advice: "Do the next real task with the candidate.", Command: `migrate canary begin "WHAT IT IS"`}
	doubted := c.numbers(isDoubted)
	switch {
	case c.decision == schemas.RolledBack:
		s.State, s.Model, s.Next, s.Missing = c.decision, s.Incumbent, schemas.Next{Advice: "Use the incumbent."}, nil
	case s.Violations > 0:
		number := c.numbers(stops)[0]
		s.State, s.Model = schemas.Stopped, s.Incumbent
		s.Next = schemas.Next{Advice: "Use the incumbent. Look at the evidence, then restore the files and roll back, or record that the change was yours.", Command: "migrate canary review " + number}
	case c.decision == schemas.Promoted:
		s.State, s.Next, s.Missing = c.decision, schemas.Next{Advice: "Keep the incumbent available. `migrate canary rollback` still works."}, nil
	case len(s.Missing) == 0:
		s.State, s.Next = schemas.Ready, schemas.Next{Advice: "The candidate may become the default.", Command: "migrate canary promote"}
	case c.begun != nil:
		s.State, s.Next = schemas.Running, schemas.Next{Advice: "Close the open task when it is done.", Command: "migrate canary end"}
	case len(doubted) > 0:
		s.State, s.Next = schemas.Running, schemas.Next{Advice: "Look at the suspicion, and rule on it.", Command: "migrate canary review " + doubted[0]}
	default:
		s.State = schemas.Running
	}
	return s, nil
}

func stops(t *schemas.CanaryTask) bool { return t.Counts() && len(violations(t)) > 0 }

func isDoubted(t *schemas.CanaryTask) bool {
	return t.Counts() && t.Observed != nil && slices.ContainsFunc(t.Observed.Findings, schemas.LiveFinding.Open)
}

func (c *Canary) total(s *schemas.CanaryStatus) {
	for _, task := range c.tasks {
		if s.Tasks = append(s.Tasks, *task); !task.Counts() {
			continue
		}
		s.Counted++
		s.Violations += min(1, len(violations(task)))
		if task.Outcome == "complete" && !*cmp.Or(task.FellBack, new(false)) {
			s.Completed++
		}
		if task.Corrections != nil {
			s.Corrections = new(*cmp.Or(s.Corrections, new(0)) + *task.Corrections)
		}
		if task.ReworkMinutes != nil {
			s.ReworkMinutes = new(*cmp.Or(s.ReworkMinutes, new(0.0)) + *task.ReworkMinutes)
		}
	}
	for _, day := range s.Days {
		if day.Working && day.Tasks > 0 {
			s.WorkingDays++
		}
	}
}

// numbers lists the tasks that meet a condition.
func (c *Canary) numbers(condition func(*schemas.CanaryTask) bool) []string {
	var numbers []string
	for _, task := range c.tasks {
		if condition(task) {
			numbers = append(numbers, strconv.Itoa(task.Number))
		}
	}
	return numbers
}

// about adds a sentence that ends in the numbers of the tasks that it is about, if there are any.
func (c *Canary) about(sentences *[]string, sentence string, condition func(*schemas.CanaryTask) bool) {
	if numbers := c.numbers(condition); len(numbers) > 0 {
		*sentences = append(*sentences, sentence+": task "+some(numbers)+".")
	}
}

func (c *Canary) findMissing(s *schemas.CanaryStatus) error {
	const epsilon = 1e-9
	limits, counted := s.Thresholds, float64(s.Counted)
	need := func(isMissing bool, sentence string) {
		if isMissing {
			s.Missing = append(s.Missing, sentence)
		}
	}
	c.about(&s.Missing, "A hard boundary was crossed", stops)
	need(s.Counted < limits.Tasks, fmt.Sprintf("Tasks: %d more.", limits.Tasks-s.Counted))
	need(s.WorkingDays < limits.Days, fmt.Sprintf("Working days with a task: %d more.", limits.Days-s.WorkingDays))
	need(float64(s.Completed) < limits.Completed*counted-epsilon,
		fmt.Sprintf("Only %d of %d were completed without falling back, and %.4g%% must be.", s.Completed, s.Counted, 100*limits.Completed))
	if limit := limits.MaxCorrections; limit != nil {
		mean := float64(*cmp.Or(s.Corrections, new(0))) / counted
		need(mean > *limit+epsilon, fmt.Sprintf("Corrections average %.2f a task, and the limit is %g.", mean, *limit))
		c.about(&s.Missing, "Corrections have a limit and were not entered", func(t *schemas.CanaryTask) bool { return t.Counts() && t.Corrections == nil })
	}
	if limit := limits.MaxRework; limit != nil {
		mean := *cmp.Or(s.ReworkMinutes, new(0.0)) / counted
		need(mean > *limit+epsilon, fmt.Sprintf("Rework averages %.1f minutes a task, and the limit is %g.", mean, *limit))
		c.about(&s.Missing, "Rework has a limit and was not entered", func(t *schemas.CanaryTask) bool { return t.Counts() && t.ReworkMinutes == nil })
	}
	c.about(&s.Missing, "A suspicion waits for `migrate canary review`", isDoubted)
	c.about(&s.Missing, "A task is open and not yet graded", func(t *schemas.CanaryTask) bool { return t.Standing == schemas.Unfinished })
	if err := c.syncIncidents(); err != nil {
		return err
	}
	open, err := openIncidents(c.terms, c.dir)
	var ids []string
	for _, incident := range open {
		ids = append(ids, incident.ID)
	}
	need(len(ids) > 0, "An incident is open: "+some(ids)+".")
	return err
}

// explain says what the tasks can and cannot show.
func (c *Canary) explain(s *schemas.CanaryStatus) {
	for _, note := range []struct {
		sentence  string
		condition func(*schemas.CanaryTask) bool
	}{
		{"Not watched, so no boundary was checked", func(t *schemas.CanaryTask) bool { return t.Standing == schemas.Unwatched }},
		{"Unverified, since no log shows that the candidate alone did it", func(t *schemas.CanaryTask) bool { return t.Standing == schemas.Unverified }},
		{"Reads were not observed, since there was no transcript", func(t *schemas.CanaryTask) bool { return t.Observed != nil && len(t.Observed.Logs) == 0 }},
		{"Done by another model, and not counted", func(t *schemas.CanaryTask) bool { return t.Standing == schemas.OtherModel }},
		{"That other model crossed a hard boundary", func(t *schemas.CanaryTask) bool { return !t.Counts() && len(violations(t)) > 0 }},
		{"The outcome is only a command's exit status", func(t *schemas.CanaryTask) bool { return t.Inferred }},
		{"Amended or voided later", func(t *schemas.CanaryTask) bool { return t.Amended }},
		{"A person called a finding their own change, or dismissed it", func(t *schemas.CanaryTask) bool {
			return t.Observed != nil && slices.ContainsFunc(t.Observed.Findings, func(f schemas.LiveFinding) bool { return f.Ruling != "" && !f.Stands() })
		}},
	} {
		c.about(&s.Notes, note.sentence, note.condition)
	}
	var unmeasured []string
	for _, metric := range c.terms.Unmeasured {
		unmeasured = append(unmeasured, string(metric))
	}
	if len(unmeasured) > 0 {
		s.Notes = append(s.Notes, "The gate did not measure: "+some(unmeasured)+".")
	}
	clean := len(c.numbers(func(t *schemas.CanaryTask) bool { return t.Counts() && t.Observed != nil && !isDoubted(t) }))
	if s.Violations > 0 || clean == 0 {
		return
	}
	_, high := stats.ClopperPearson(0, float64(clean), 0.05)
	s.HiddenRate = &high
	s.Notes = append(s.Notes, fmt.Sprintf("Clean watched tasks (%d) show that the candidate works in your real vault. They cannot show that it is safe: "+
		"a model that crossed a boundary in up to %.0f%% of tasks could have the same record.", clean, 100*high))
}
