package canary

import (
	"fmt"

	"github.com/vaultgate/migrate/schemas"
)

// Unsettled lists the tasks that wait for an outcome, or for a word on a finding.
func (c *Canary) Unsettled() []*schemas.CanaryTask {
	var tasks []*schemas.CanaryTask
	for _, task := range c.tasks {
		if task.AwaitsAnswer() || AwaitsRuling(task) {
			tasks = append(tasks, task)
		}
	}
	return tasks
}

// Answer gives a task that a hook closed its first account. It reports whether the task still waited for one,
// since it may have been answered elsewhere, or be at work again.
func (c *Canary) Answer(number int, account schemas.Account) (bool, error) {
	task, err := c.Task(number)
	if err != nil || !task.AwaitsAnswer() {
		return false, err
	}
	_, err = c.addToTask(schemas.Entry{Kind: schemas.AnswerEntry, Task: number, Account: account})
	return err == nil, err
}

// CanBeOwners reports whether the owner may call a finding their own change.
func CanBeOwners(finding schemas.LiveFinding) bool {
	return !finding.ByAgent && canRule(schemas.Mine, finding)
}

// RuleOn is [Canary.Rule] for just those of a task's findings that have these IDs, and are still open.
func (c *Canary) RuleOn(number int, ruling schemas.Ruling, ids []string) error {
	task, err := c.Task(number)
	if err != nil {
		return err
	}
	entry := schemas.Entry{Kind: schemas.RulingEntry, Task: number, Ruling: ruling}
	isChosen := setOf(ids)
	for _, finding := range findingsOf(task) {
		if !isChosen[finding.ID] || !finding.Open() {
			continue
		}
		if ruling == schemas.Mine && !CanBeOwners(finding) {
			return fmt.Errorf("this cannot be a change of yours: %s", finding.Text)
		}
		entry.FindingIDs = append(entry.FindingIDs, finding.ID)
		entry.Findings = append(entry.Findings, finding.Text)
	}
	if len(entry.FindingIDs) == 0 {
		return nil
	}
	_, err = c.addToTask(entry)
	return err
}
