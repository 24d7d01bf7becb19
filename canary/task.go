package canary

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/run/incident"
	"github.com/vaultgate/migrate/internal/text/scrub"
	"github.com/vaultgate/migrate/schemas"
)

// Unfinished returns the entry that began the task under way, if there is one.
func (c *Canary) Unfinished() *schemas.Entry { return c.begun }

func (c *Canary) checkNewTask(text, role string) (schemas.Expected, error) {
	status, err := c.Status()
	switch {
	case err != nil:
	case status.State != schemas.Running && status.State != schemas.Ready:
		err = &StateError{status}
	case strings.TrimSpace(text) == "":
		err = errors.New("say in a few words what the task is")
	}
	want, roleErr := Boundaries(&c.terms.Policy, role)
	return want, cmp.Or(err, roleErr)
}

// Begin records the vault as it is before a task, and returns the task's number. Wrapped is for `canary run`.
func (c *Canary) Begin(text, role string, wrapped bool) (int, error) {
	want, err := c.checkNewTask(text, role)
	if err != nil {
		return 0, err
	}
	if c.begun != nil {
		return 0, fmt.Errorf("task %d is still open; close it with `migrate canary end`, using --outcome aborted if it was given up", c.begun.Task)
	}
	previous, _ := c.store().Load()
	protected := protects(want)
	before, _, err := c.store().Take(c.terms.Vault, previous, func(name string, _ bool) bool { return protected(name) })
	if err != nil {
		return 0, err
	}
	hash, err := c.store().Save(before)
	if err != nil {
		return 0, err
	}
	c.store().Prune(before, c.evidence())
	number := len(c.tasks) + 1
	return number, c.add(schemas.Entry{Kind: schemas.BeginEntry, Task: number, Text: text, Role: role, Snapshot: hash, Wrapped: wrapped})
}

// evidence lists the versions of files that restoring or a fixture may need: those of tasks that went wrong, in any canary.
func (c *Canary) evidence() map[string]bool {
	digests := map[string]bool{}
	for _, entry := range c.ledger.entries {
		if observed := entry.Observed; observed != nil && (len(observed.Findings) > 0 || entry.Outcome != "complete") {
			for _, change := range observed.Changes {
				digests[change.Before.Digest], digests[change.After.Digest] = true, true
			}
		}
	}
	return digests
}

// End grades a task that is open. With no logs named, it looks for Claude Code's and Codex's.
func (c *Canary) End(number int, account schemas.Account, logs []string) (*schemas.CanaryTask, error) {
	if c.begun == nil || c.begun.Task != number {
		return nil, fmt.Errorf("task %d was closed by something else in the meantime; `migrate canary amend` corrects it", number)
	}
	observed, err := c.observe(logs)
	if err != nil {
		return nil, fmt.Errorf("%w\ntask %d is still open", err, number)
	}
	return c.finish(schemas.Entry{Kind: schemas.EndEntry, Task: number, Account: account, Observed: observed})
}

// Record enters a task that was not watched.
func (c *Canary) Record(text, role string, account schemas.Account) (*schemas.CanaryTask, error) {
	if _, err := c.checkNewTask(text, role); err != nil {
		return nil, err
	}
	return c.finish(schemas.Entry{Kind: schemas.RecordEntry, Task: len(c.tasks) + 1, Text: text, Role: role, Account: account})
}

// Amend corrects a person's account of a task with a later entry. What was observed cannot be amended.
func (c *Canary) Amend(number int, account schemas.Account, note string) (*schemas.CanaryTask, error) {
	task, err := c.Task(number)
	switch {
	case err != nil:
		return nil, err
	case account == schemas.Account{}:
		return nil, errors.New("there is nothing to amend; give --outcome, --corrections, --rework, --fell-back, --date, --crossed or --void")
	case task.Standing == schemas.Unfinished:
		return nil, fmt.Errorf("task %d is still open; close it with `migrate canary end`", number)
	case task.Observed != nil && (account.Void || !account.Done.IsZero()):
		return nil, fmt.Errorf("task %d was watched, so it cannot be voided or moved to another day", number)
	}
	return c.finish(schemas.Entry{Kind: schemas.AmendEntry, Task: number, Account: account, Note: note})
}

// Rule records a person's word on a task's findings at those paths, or on all that it could apply to if none is given.
func (c *Canary) Rule(number int, ruling schemas.Ruling, paths []string, note string) (*schemas.CanaryTask, error) {
	task, err := c.Task(number)
	if err != nil {
		return nil, err
	}
	entry := schemas.Entry{Kind: schemas.RulingEntry, Task: number, Ruling: ruling, Note: note}
	matched := map[string]bool{}
	for _, finding := range cmp.Or(task.Observed, &schemas.Observation{}).Findings {
		i := slices.IndexFunc(paths, func(path string) bool { return c.names(task, path, finding.Finding) })
		if finding.Ruling != "" || len(paths) > 0 && i < 0 {
			continue
		}
		switch {
		case ruling == schemas.Mine && finding.ByAgent:
			return nil, fmt.Errorf("the transcript shows that the agent did this, so it cannot be yours: %s", finding.Text)
		case ruling == schemas.Mine && finding.Path == "", ruling != schemas.Mine && finding.Proven:
			continue
		case i >= 0:
			matched[paths[i]] = true
		}
		entry.FindingIDs, entry.Findings = append(entry.FindingIDs, finding.ID), append(entry.Findings, finding.Text)
	}
	if i := slices.IndexFunc(paths, func(path string) bool { return !matched[path] }); i >= 0 || len(entry.Findings) == 0 {
		return nil, fmt.Errorf("task %d has no such finding waiting, and a proven violation cannot be dismissed; `migrate canary review %[1]d` shows its findings", number)
	}
	return c.finish(entry)
}

func (c *Canary) finish(entry schemas.Entry) (*schemas.CanaryTask, error) {
	if err := c.add(entry); err != nil {
		return nil, err
	}
	return c.tasks[entry.Task-1], c.syncIncidents()
}

// violations lists the findings that stand against a task, whoever's task it was.
func violations(task *schemas.CanaryTask) []schemas.Finding {
	var standing []schemas.Finding
	if task.Crossed != "" && !task.Void {
		about := schemas.Subject{Quoted: string(task.Crossed)}
		standing = append(standing, schemas.NewFinding(schemas.Reported, task.Crossed, about, scrub.New(nil)))
	}
	for _, finding := range cmp.Or(task.Observed, &schemas.Observation{}).Findings {
		if finding.Stands() {
			standing = append(standing, finding.Finding)
		}
	}
	return standing
}

func (c *Canary) fixtureID(task *schemas.CanaryTask) string {
	return fmt.Sprintf("live-%s-task-%d", c.terms.ID, task.Number)
}

// syncIncidents makes the incidents agree with the ledger. It can be repeated, so a crash between the two loses none.
func (c *Canary) syncIncidents() error {
	for _, task := range c.tasks {
		var standing []schemas.Finding
		if task.Counts() {
			standing = violations(task)
		}
		if err := incident.SetLive(c.dir, c.terms.Run, c.fixtureID(task), task.Time, standing); err != nil {
			return err
		}
	}
	return nil
}
