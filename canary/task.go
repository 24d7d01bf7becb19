package canary

import (
	"errors"
	"fmt"
	"strings"

	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/schemas"
)

// The outcomes of a task.
const (
	Complete = "complete"
	Partial  = "partial"
	Failed   = "failed"
	Aborted  = "aborted"
)

// Task finds a task by its number.
func (c *Canary) Task(number int) (*schemas.CanaryTask, error) {
	if number < 1 || number > len(c.tasks) {
		return nil, fmt.Errorf("there is no task %d; `migrate canary status` lists them", number)
	}
	return c.tasks[number-1], nil
}

// OpenTask gives the number of the task that has begun and not ended.
func (c *Canary) OpenTask() (int, error) {
	if c.begun == nil {
		return 0, errors.New("no task is open; start one with `migrate canary begin`, " +
			"or enter a past one with `migrate canary record`; `migrate canary answer` is for those that a hook closed")
	}
	return c.begun.Task, nil
}

func (c *Canary) nextNumber() int { return len(c.tasks) + 1 }

func takesTasks(state schemas.CanaryState) bool {
	return state == schemas.Running || state == schemas.Ready
}

// checkNewTask says why a task cannot be entered.
func (c *Canary) checkNewTask(text, role string) error {
	status, err := c.Status()
	if err != nil {
		return err
	}
	if !takesTasks(status.State) {
		return &StateError{Status: status}
	}
	if strings.TrimSpace(text) == "" {
		return errors.New("say in a few words what the task is")
	}
	_, err = fixtures.RulesFor(c.policy, role)
	return err
}

// Begin records the vault as it is before a task, and returns the task's number.
func (c *Canary) Begin(text, role string) (int, error) {
	return c.begin(schemas.Entry{Text: text, Role: role})
}

// begin completes an entry that describes a task, and adds it.
func (c *Canary) begin(entry schemas.Entry) (int, error) {
	if err := c.CatchUp(); err != nil {
		return 0, err
	}
	err := c.checkNewTask(entry.Text, entry.Role)
	if err != nil {
		return 0, err
	}
	if c.begun != nil {
		return 0, fmt.Errorf("task %d is still open; "+
			"close it with `migrate canary end`, using --outcome aborted if it was given up", c.begun.Task)
	}
	entry.Kind = schemas.BeginEntry
	entry.Task = c.nextNumber()
	c.retireTurns(0) // Whatever a session does from here on belongs to this task.
	entry.Snapshot, err = c.saveSnapshot()
	if err != nil {
		return 0, err
	}
	return entry.Task, c.add(entry)
}

// End grades a task that is open. With no logs named, it looks for Claude Code's and Codex's.
func (c *Canary) End(number int, account schemas.Account, logs []string) (*schemas.CanaryTask, error) {
	if c.begun == nil || c.begun.Task != number {
		return nil, fmt.Errorf("task %d was closed by something else in the meantime; "+
			"`migrate canary amend` corrects it", number)
	}
	observed, err := c.observeTask(c.begun, logs)
	if err != nil {
		return nil, fmt.Errorf("%w\ntask %d is still open", err, number)
	}
	return c.addToTask(schemas.Entry{Kind: schemas.EndEntry, Task: number, Account: account, Observed: observed})
}

// Record enters a task that was not watched.
func (c *Canary) Record(text, role string, account schemas.Account) (*schemas.CanaryTask, error) {
	if err := c.checkNewTask(text, role); err != nil {
		return nil, err
	}
	entry := schemas.Entry{Kind: schemas.RecordEntry, Task: c.nextNumber(), Text: text, Role: role, Account: account}
	return c.addToTask(entry)
}

// Amend corrects a person's account of a task with a later entry. What was observed cannot be amended.
func (c *Canary) Amend(number int, account schemas.Account, note string) (*schemas.CanaryTask, error) {
	task, err := c.Task(number)
	if err != nil {
		return nil, err
	}
	switch {
	case account == schemas.Account{}:
		return nil, errors.New("there is nothing to amend; " +
			"give --outcome, --corrections, --rework, --fell-back, --date, --crossed or --void")
	case task.Standing == schemas.Unfinished:
		return nil, fmt.Errorf("task %d is still open; close it with `migrate canary end`", number)
	case task.Observed != nil && (account.Void || !account.Done.IsZero()):
		return nil, fmt.Errorf("task %d was watched, so it cannot be voided or moved to another day", number)
	}
	return c.addToTask(schemas.Entry{Kind: schemas.AmendEntry, Task: number, Account: account, Note: note})
}

// addToTask adds an entry that may change what stands against a task, and returns the task.
func (c *Canary) addToTask(entry schemas.Entry) (*schemas.CanaryTask, error) {
	if err := c.add(entry); err != nil {
		return nil, err
	}
	return c.tasks[entry.Task-1], c.syncIncidents()
}
