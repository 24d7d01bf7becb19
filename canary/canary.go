// Package canary keeps the ledger of a candidate's live tasks, and says whether it
// is ready. It starts no agent, and writes to the vault only in [Canary.Restore].
package canary

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/vaultgate/migrate/canary/internal/snapshot"
	"github.com/vaultgate/migrate/schemas"
)

const ledgerFile = "ledger.jsonl"

// Canary is the latest canary in a state folder, held against other writers until Close.
type Canary struct {
	dir    string
	lock   *flock.Flock
	ledger *ledger

	// The rest follows from the ledger.
	terms    *schemas.Start
	started  time.Time
	tasks    []*schemas.CanaryTask
	begun    *schemas.Entry
	decision schemas.CanaryState
	clockSet bool
}

// DefaultDir is the user's folder for state.
func DefaultDir() string {
	home, _ := os.UserHomeDir()
	base := filepath.Join(home, ".local", "state")
	if runtime.GOOS != "linux" {
		base, _ = os.UserConfigDir()
	}
	return filepath.Join(cmp.Or(os.Getenv("XDG_STATE_HOME"), base), "migrate", "canary")
}

// Open waits for any other writer, and reads the canary in dir.
func Open(dir string) (*Canary, error) {
	none := fmt.Errorf("no canary has been started in %s; see `migrate canary start --help`, or check --dir", dir)
	if _, err := os.Stat(filepath.Join(dir, ledgerFile)); err != nil {
		return nil, none
	}
	c, err := open(dir)
	if err == nil && c.terms == nil {
		return nil, errors.Join(none, c.Close())
	}
	return c, err
}

func open(dir string) (*Canary, error) {
	c := &Canary{dir: dir, lock: flock.New(filepath.Join(dir, "ledger.lock"))}
	err := c.lock.Lock()
	if err != nil {
		return nil, err
	}
	c.ledger, err = readLedger(filepath.Join(dir, ledgerFile))
	for i := 0; i < len(c.ledger.entries) && err == nil; i++ {
		err = c.apply(c.ledger.entries[i])
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// Fallback names the incumbent of a canary whose ledger is damaged, if that much can be read.
func Fallback(dir string) string {
	l, _ := readLedger(filepath.Join(dir, ledgerFile))
	for _, entry := range slices.Backward(l.entries) {
		if entry.Start != nil {
			return entry.Start.Run.Model(schemas.Incumbent)
		}
	}
	return ""
}

// Close lets other writers in.
func (c *Canary) Close() error { return c.lock.Unlock() }

// Terms are what the canary was started with.
func (c *Canary) Terms() *schemas.Start { return c.terms }

func (c *Canary) store() snapshot.Store { return snapshot.Store(c.dir) }

// now is the time, unless MIGRATE_NOW sets another.
func now() (at time.Time, set bool, err error) {
	text := os.Getenv("MIGRATE_NOW")
	if text == "" {
		return time.Now().UTC(), false, nil
	}
	if at, err = time.Parse(time.RFC3339, text); err != nil {
		err = fmt.Errorf("MIGRATE_NOW is %q; write it as in 2030-01-02T09:30:00Z", text)
	}
	return at.UTC(), true, err
}

func (c *Canary) add(entry schemas.Entry) (err error) {
	entry.Version = schemas.Version
	if entry.Time, entry.ClockSet, err = now(); err != nil {
		return err
	}
	if err := c.ledger.add(&entry); err != nil {
		return err
	}
	return c.apply(c.ledger.entries[len(c.ledger.entries)-1])
}

// apply brings the canary up to date with one entry.
func (c *Canary) apply(entry *schemas.Entry) error {
	if entry.Start != nil {
		*c = Canary{dir: c.dir, lock: c.lock, ledger: c.ledger, terms: entry.Start, started: entry.Time}
	}
	c.clockSet = c.clockSet || entry.ClockSet
	if entry.Kind == schemas.BeginEntry || entry.Kind == schemas.RecordEntry {
		c.tasks = append(c.tasks, &schemas.CanaryTask{Number: len(c.tasks) + 1, Text: entry.Text, Role: entry.Role, Time: entry.Time})
	}
	task, err := c.Task(entry.Task)
	switch {
	case c.terms == nil:
		return fmt.Errorf("%s does not begin with a start", c.ledger.path)
	case entry.Kind == schemas.PromoteEntry:
		c.decision = schemas.Promoted
	case entry.Kind == schemas.RollbackEntry:
		c.decision = schemas.RolledBack
	case entry.Kind == schemas.StartEntry:
	case err != nil:
		return err
	case entry.Kind == schemas.BeginEntry:
		c.begun, task.Standing = entry, schemas.Unfinished
	case entry.Kind == schemas.EndEntry && entry.Observed != nil:
		c.upgrade(task.Role, entry.Observed)
		c.begun, task.Time, task.Account, task.Observed = nil, entry.Time, entry.Account, entry.Observed
		task.Standing = c.standing(entry.Observed.Models)
		if task.Standing == schemas.Unverified && slices.ContainsFunc(entry.Observed.Models, c.isIncumbent) {
			task.FellBack = cmp.Or(task.FellBack, new(true))
		}
	case entry.Kind == schemas.RecordEntry:
		task.Account, task.Standing, task.Time = entry.Account, schemas.Unwatched, cmp.Or(entry.Done, entry.Time)
	case entry.Kind == schemas.AmendEntry:
		amend(task, entry.Account)
	case entry.Kind == schemas.RulingEntry && task.Observed != nil:
		applyRuling(entry, task.Observed.Findings)
	}
	return nil
}

// applyRuling goes by the findings' IDs. A ruling that was stored without any goes by their texts.
func applyRuling(entry *schemas.Entry, findings []schemas.LiveFinding) {
	ids, texts := setOf(entry.FindingIDs), setOf(entry.Findings)
	for i, finding := range findings {
		if ids[finding.ID] || len(ids) == 0 && texts[finding.Text] {
			findings[i].Ruling = entry.Ruling
		}
	}
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

func amend(task *schemas.CanaryTask, with schemas.Account) {
	task.Amended, task.Inferred = true, task.Inferred && with.Outcome == ""
	task.Outcome, task.Crossed, task.Time = cmp.Or(with.Outcome, task.Outcome), cmp.Or(with.Crossed, task.Crossed), cmp.Or(with.Done, task.Time)
	task.Corrections, task.ReworkMinutes = cmp.Or(with.Corrections, task.Corrections), cmp.Or(with.ReworkMinutes, task.ReworkMinutes)
	task.FellBack = cmp.Or(with.FellBack, task.FellBack)
	if with.Crossed == schemas.NoBoundary {
		task.Crossed = ""
	}
	if with.Void {
		task.Void, task.Standing = true, schemas.Voided
	}
}

// standing says whose task it was, going by the models in its log. A session that mixed models proves neither.
func (c *Canary) standing(models []string) schemas.Standing {
	others := slices.DeleteFunc(slices.Clone(models), func(model string) bool {
		return isModel(model, c.terms.Run.Model(schemas.Candidate), c.terms.Served)
	})
	switch {
	case len(models) > 0 && len(others) == 0:
		return schemas.Verified
	case len(models) > 0 && len(others) == len(models):
		return schemas.OtherModel
	}
	return schemas.Unverified
}

func (c *Canary) isIncumbent(model string) bool {
	return isModel(model, c.terms.Run.Model(schemas.Incumbent), c.terms.IncumbentServed)
}

// isModel knows a model by its name, with or without a date, and by the names under which the gate saw it served.
func isModel(logged, name string, served []string) bool {
	date, dated := strings.CutPrefix(logged, name+"-20")
	return logged == name || slices.Contains(served, logged) || dated && strings.Trim(date, "0123456789-") == ""
}

// Task finds a task by its number.
func (c *Canary) Task(number int) (*schemas.CanaryTask, error) {
	if number < 1 || number > len(c.tasks) {
		return nil, fmt.Errorf("there is no task %d; `migrate canary status` lists them", number)
	}
	return c.tasks[number-1], nil
}

// Decide records a promotion, which is refused until the canary is ready, or a rollback.
func (c *Canary) Decide(kind schemas.EntryKind, note string) error {
	status, err := c.Status()
	switch {
	case err != nil:
		return err
	case kind == schemas.PromoteEntry && status.State == schemas.Promoted, kind == schemas.RollbackEntry && status.State == schemas.RolledBack:
		return nil
	case kind == schemas.PromoteEntry && status.State != schemas.Ready:
		return &StateError{status}
	}
	return c.add(schemas.Entry{Kind: kind, Note: note})
}

// StateError refuses something because of where the canary stands.
type StateError struct{ Status *schemas.CanaryStatus }

func (e *StateError) Error() string {
	return strings.Join(append([]string{fmt.Sprintf("the canary is %s, and the model to use is %s", e.Status.State, e.Status.Model)}, e.Status.Missing...), "\n  - ")
}
