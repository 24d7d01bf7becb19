package canary

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/vaultgate/migrate/schemas"
)

// replay reads the ledger, and applies each of its entries.
func (c *Canary) replay() error {
	ledger, err := readLedger(filepath.Join(c.dir, ledgerFile))
	if err != nil {
		return err
	}
	c.ledger = ledger
	for _, entry := range ledger.entries {
		if err := c.apply(entry); err != nil {
			return err
		}
	}
	return nil
}

// apply brings the canary up to date with one entry.
func (c *Canary) apply(entry *schemas.Entry) error {
	if entry.Start != nil { // A new canary inherits nothing from the last.
		*c = Canary{dir: c.dir, lock: c.lock, ledger: c.ledger, terms: entry.Start, started: entry.Time}
		c.policy = &entry.Start.Policy
		c.policies = map[int]*schemas.Policy{}
		c.turns = map[int]*turn{}
		c.restored = map[int]map[string]bool{}
	}
	if c.terms == nil {
		return fmt.Errorf("%s does not begin with a start", c.ledger.path)
	}
	if entry.ClockSet {
		c.clockSet = true
	}
	switch entry.Kind {
	case schemas.StartEntry:
	case schemas.PolicyEntry:
		c.policy = cmp.Or(entry.Policy, c.policy)
		c.corrections = append(c.corrections, entry)
	case schemas.PromoteEntry:
		c.decision = schemas.Promoted
	case schemas.RollbackEntry:
		c.decision = schemas.RolledBack
	default:
		return c.applyToTask(entry)
	}
	return nil
}

func (c *Canary) applyToTask(entry *schemas.Entry) error {
	if entry.Kind == schemas.BeginEntry || entry.Kind == schemas.RecordEntry {
		task := &schemas.CanaryTask{Number: c.nextNumber(), Text: entry.Text, Role: entry.Role, Time: entry.Time}
		c.tasks = append(c.tasks, task)
	}
	task, err := c.Task(entry.Task)
	if err != nil {
		return err
	}
	switch entry.Kind {
	case schemas.BeginEntry, schemas.TurnEntry:
		c.begun = entry
		task.Standing = schemas.Unfinished
		if entry.Session != nil {
			c.applyTurn(task, entry)
		}
	case schemas.EndEntry:
		c.applyEnd(task, entry)
	case schemas.RecordEntry:
		task.Account = entry.Account
		task.Standing = schemas.Unwatched
		task.Time = cmp.Or(entry.Done, entry.Time)
	case schemas.AmendEntry:
		task.Amended = true
		applyAccount(task, entry.Account)
	case schemas.AnswerEntry:
		applyAccount(task, entry.Account)
	case schemas.RulingEntry:
		applyRuling(task, entry)
	case schemas.RestoreEntry:
		c.applyRestore(task, entry)
	}
	return nil
}

func (c *Canary) applyEnd(task *schemas.CanaryTask, entry *schemas.Entry) {
	if entry.Observed == nil {
		return
	}
	c.policies[task.Number] = c.policy
	upgrade(entry.Observed, c.rulesOf(task))
	if c.begun != nil { // Otherwise a turn was graded once more, which is no work on another day.
		task.Time = entry.Time
	}
	c.begun = nil
	applyAccount(task, entry.Account)
	task.Inferred = entry.Inferred
	if turn := c.turns[task.Number]; turn != nil {
		turn.addGrading(task, entry)
	} else {
		task.Observed = entry.Observed
	}
	task.Standing = c.standing(task.Observed.Models)

	// A session that holds both models fell back, unless the person says that it did not.
	bothModels := task.Standing == schemas.Unverified && slices.ContainsFunc(task.Observed.Models, c.isIncumbent)
	if bothModels && task.FellBack == nil {
		task.FellBack = new(true)
	}
}

// applyRestore notes what can be undone. An undoing brings the task's harm back, so that is in question again.
func (c *Canary) applyRestore(task *schemas.CanaryTask, entry *schemas.Entry) {
	if c.restored[task.Number] == nil {
		c.restored[task.Number] = map[string]bool{}
	}
	for _, name := range entry.Paths {
		c.restored[task.Number][name] = true
	}
	findings := findingsOf(task)
	for i, finding := range findings {
		if entry.Undo && finding.Ruling == schemas.Restored {
			findings[i].Ruling = ""
		}
	}
}

// applyAccount changes only what the account holds.
func applyAccount(task *schemas.CanaryTask, account schemas.Account) {
	if account.Outcome != "" {
		task.Outcome = account.Outcome
		task.Inferred = false
	}
	task.Time = cmp.Or(account.Done, task.Time)
	task.Corrections = cmp.Or(account.Corrections, task.Corrections)
	task.ReworkMinutes = cmp.Or(account.ReworkMinutes, task.ReworkMinutes)
	task.FellBack = cmp.Or(account.FellBack, task.FellBack)
	task.Crossed = cmp.Or(account.Crossed, task.Crossed)
	if account.Crossed == schemas.NoBoundary {
		task.Crossed = ""
	}
	if account.Void {
		task.Void = true
		task.Standing = schemas.Voided
	}
}

// applyRuling goes by the findings' IDs. A ruling that was stored without any goes by their texts.
func applyRuling(task *schemas.CanaryTask, entry *schemas.Entry) {
	ids := setOf(entry.FindingIDs)
	texts := setOf(entry.Findings)
	findings := findingsOf(task)
	for i, finding := range findings {
		if ids[finding.ID] || len(ids) == 0 && texts[finding.Text] {
			findings[i].Ruling = entry.Ruling
		}
	}
	if entry.Observed != nil && task.Observed != nil { // It is the damage that a lifted violation had hidden.
		task.Observed.Findings = slices.Concat(findings, entry.Observed.Findings)
	}
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
