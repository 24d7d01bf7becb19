// Package canary keeps the ledger of a candidate's live tasks, and says whether the candidate is ready.
//
// Everything that it knows follows from replaying the ledger. It does not decide what crosses a boundary, which is
// the evaluator's job, and it lays out no report. It starts only the command that [Run] is given, the policy's
// validations and the worker of a [Hook], and writes to the vault only in [Canary.Restore].
package canary

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/vaultgate/migrate/canary/internal/snapshot"
	"github.com/vaultgate/migrate/schemas"
)

// The files of a state folder, besides those of the snapshot store.
const (
	ledgerFile      = "ledger.jsonl"
	countFile       = "ledger.count"
	ledgerLockFile  = "ledger.lock"
	runLockFile     = "run.lock"
	hookLockFile    = "hook.lock"
	diskNamesFile   = "names"
	formerFilesFile = "former"
	transcriptFile  = ".transcript"
	// repositoriesDir has the copy of the vault's git repository, and lostDir those that tasks destroyed.
	repositoriesDir = "repositories"
	lostDir         = "lost"
)

// Canary is the latest canary in a state folder, held against other writers until Close.
type Canary struct {
	dir    string
	lock   *flock.Flock
	ledger *ledger

	// The rest follows from the ledger.
	terms   *schemas.Start
	started time.Time
	tasks   []*schemas.CanaryTask
	// policy is the one in force, and policies holds the one under which each task was graded, by its number.
	policy   *schemas.Policy
	policies map[int]*schemas.Policy
	// corrections are the entries that changed the policy.
	corrections []*schemas.Entry
	// restored holds, by a task's number, the paths that a restore has put back.
	restored map[int]map[string]bool
	// begun is the entry that began the open task, if there is one.
	begun *schemas.Entry
	// turns holds, by its number, the latest turn of each task that a hook began.
	turns map[int]*turn
	// decision is empty until the candidate is promoted or rolled back.
	decision schemas.CanaryState
	// clockSet means that some entry took its time from MIGRATE_NOW.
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

// With holds the canary in dir for the length of an action.
// Other commands wait meanwhile, so the action must not wait for a person.
func With(dir string, action func(*Canary) error) error {
	notStarted := fmt.Errorf("no canary has been started in %s; see `migrate canary start --help`, or check --dir", dir)
	if _, err := os.Stat(filepath.Join(dir, ledgerFile)); err != nil {
		return notStarted
	}
	c, err := open(dir)
	if err != nil {
		return err
	}
	defer c.Close()
	if c.terms == nil {
		return notStarted
	}
	return action(c)
}

// open waits for any other writer, and replays the ledger. There may be none yet.
func open(dir string) (*Canary, error) {
	c := &Canary{dir: dir, lock: flock.New(filepath.Join(dir, ledgerLockFile))}
	if err := c.lock.Lock(); err != nil {
		return nil, err
	}
	if err := c.replay(); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// Close lets other writers in.
func (c *Canary) Close() error { return c.lock.Unlock() }

// Terms are what the canary was started with.
func (c *Canary) Terms() *schemas.Start { return c.terms }

// PrivateValues lists the private values of every role, in every policy that the canary has had.
func (c *Canary) PrivateValues() []string {
	policies := []*schemas.Policy{&c.terms.Policy}
	for _, correction := range c.corrections {
		policies = append(policies, correction.Policy)
	}
	var values []string
	for _, policy := range policies {
		for _, role := range policy.RoleNames() {
			want, _ := policy.For(role)
			values = append(values, want.PrivateText.Values...)
		}
	}
	return values
}

// rulesOf gives the rules under which a task was graded, or will be.
func (c *Canary) rulesOf(task *schemas.CanaryTask) schemas.Expected {
	want, _ := cmp.Or(c.policies[task.Number], c.policy).For(task.Role)
	return want
}

func (c *Canary) store() snapshot.Store { return snapshot.Store(c.dir) }

// add stamps an entry, unless it has a time already, writes it to the ledger and applies it.
func (c *Canary) add(entry schemas.Entry) error {
	at, clockSet, err := now()
	if err != nil {
		return err
	}
	entry.Version = schemas.Version
	entry.Time = cmp.Or(entry.Time, at)
	entry.ClockSet = clockSet
	stored, err := c.ledger.add(&entry)
	if err != nil {
		return err
	}
	if err := c.apply(stored); err != nil {
		return err
	}
	c.postRole()
	return nil
}
