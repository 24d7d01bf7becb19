package canary

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/vaultgate/migrate/canary/internal/snapshot"
	"github.com/vaultgate/migrate/internal/text/scrub"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// turnsHeld is how many sessions can be at work at once, and each still be graded to the end of its turn.
const turnsHeld = 4

// turn is what a session does in answer to one prompt. Its task is open only meanwhile, so the time between turns is
// the owner's. A turn can be graded at any moment, and again from the same snapshot if the agent went on.
type turn struct {
	begun *schemas.Entry
	// number counts within the task, and position within the ledger.
	number, position int
	gradings         int
	graded           time.Time

	// earlier is what the task's earlier turns showed, and own is what this one's gradings did.
	earlier, own schemas.Observation
}

// applyTurn opens a session's task. More work may change how it went, so its outcome is asked for again.
func (c *Canary) applyTurn(task *schemas.CanaryTask, entry *schemas.Entry) {
	t := &turn{begun: entry, number: 1}
	for _, other := range c.turns {
		t.position = max(t.position, other.position+1)
	}
	if last := c.turns[task.Number]; last != nil && task.Observed != nil {
		t.number = last.number + 1
		t.earlier = *task.Observed
	}
	c.turns[task.Number] = t
	task.Session = entry.Session.ID
	task.Outcome = ""
}

// latestTurns lists the last turn of each session, newest first.
func (c *Canary) latestTurns() []*turn {
	turns := slices.SortedFunc(maps.Values(c.turns), func(a, b *turn) int { return cmp.Compare(b.position, a.position) })
	seen := map[string]bool{}
	return slices.DeleteFunc(turns, func(t *turn) bool {
		wasSeen := seen[t.begun.Session.ID]
		seen[t.begun.Session.ID] = true
		return wasSeen
	})
}

// turnOf is nil for a session that has had no prompt.
func (c *Canary) turnOf(session string) *turn {
	for _, t := range c.latestTurns() {
		if t.begun.Session.ID == session {
			return t
		}
	}
	return nil
}

// liveTurns lists those that are open or can be graded again. An open one is the newest, and so comes first.
func (c *Canary) liveTurns() []*turn {
	held := c.store().Held()
	isRetired := func(t *turn) bool { return t.begun != c.begun && !slices.Contains(held, t.begun.Snapshot) }
	return slices.DeleteFunc(c.latestTurns(), isRetired)
}

// openTurns has one turn at most.
func (c *Canary) openTurns() []*turn {
	return slices.DeleteFunc(c.latestTurns(), func(t *turn) bool { return t.begun != c.begun })
}

func (c *Canary) isManualTaskOpen() bool { return c.begun != nil && c.begun.Session == nil }

// retireTurns lets go of the snapshots of all but that many turns, and of the copies that nothing needs any more.
func (c *Canary) retireTurns(kept int, superseded ...*snapshot.Snapshot) {
	if len(c.store().Held()) == 0 {
		return
	}
	live := c.liveTurns()
	var hashes []string
	for _, t := range live[:min(kept, len(live))] {
		hashes = append(hashes, t.begun.Snapshot)
	}
	c.store().HoldOnly(hashes, c.digestsInUse(), superseded...)
}

// goneSince lists the paths that tasks have seen go since a snapshot was taken, and that were not restored.
func (c *Canary) goneSince(hash string) map[string]bool {
	gone := map[string]bool{}
	for _, entry := range c.ledger.entries {
		if entry.Snapshot == hash || entry.Start != nil {
			clear(gone)
		}
		for _, name := range entry.Paths {
			delete(gone, name)
		}
		if entry.Observed == nil {
			continue
		}
		for _, change := range entry.Observed.Changes {
			gone[change.Path] = kindOf(change.After) == tree.Absent
		}
	}
	return gone
}

// warner is told of the findings that a grading has added to a task.
type warner func(c *Canary, task *schemas.CanaryTask, added []schemas.LiveFinding)

// CatchUp grades what sessions have done and no hook has reported, so that none of their tasks is open.
func (c *Canary) CatchUp() error {
	return c.catchUp(func(*Canary, *schemas.CanaryTask, []schemas.LiveFinding) {})
}

func (c *Canary) catchUp(warn warner) error { return c.catchUpWith(c.liveTurns(), warn) }

// catchUpWith grades each of the turns that is open, or whose agent has gone on.
func (c *Canary) catchUpWith(turns []*turn, warn warner) error {
	for _, t := range turns {
		if t.begun != c.begun && !c.hasGoneOn(t) {
			continue
		}
		if err := c.gradeTurn(t, warn); err != nil {
			return err
		}
	}
	return nil
}

func (c *Canary) gradeTurn(t *turn, warn warner) error {
	if c.begun != nil && c.begun != t.begun { // It is caught up with later.
		return nil
	}
	observed, err := c.observeTask(t.begun, nil)
	if err != nil {
		return fmt.Errorf("task %d cannot be graded: %w", t.begun.Task, err)
	}
	if t.begun != c.begun {
		c.allowForTimeSince(t, observed)
	}
	known := map[string]bool{}
	for _, finding := range findingsOf(c.tasks[t.begun.Task-1]) {
		known[finding.ID] = finding.Ruling != schemas.Restored
	}
	task, err := c.addToTask(schemas.Entry{Kind: schemas.EndEntry, Task: t.begun.Task, Observed: observed})
	if err != nil {
		return err
	}
	isKnown := func(finding schemas.LiveFinding) bool { return known[finding.ID] }
	warn(c, task, slices.DeleteFunc(slices.Clone(findingsOf(task)), isKnown))
	return nil
}

// observeTask observes what has happened since an entry began a task or a turn. That need not be the open one.
func (c *Canary) observeTask(begun *schemas.Entry, logs []string) (*schemas.Observation, error) {
	if begun.Session == nil {
		return c.observe(logs)
	}
	_ = c.store().Recall(begun.Snapshot) // If it is lost, the observation says so.
	if len(logs) == 0 {
		logs = logsOf(begun.Session)
	}
	asIfOpen := *c
	asIfOpen.begun = begun
	if c.isVault(begun.Session.Vault) {
		asIfOpen.terms = new(*c.terms)
		asIfOpen.terms.Vault = begun.Session.Vault
	}
	observed, err := asIfOpen.observe(logs)
	if err == nil && begun.Session.Late {
		doubtLateSnapshot(observed)
	}
	return observed, err
}

func (c *Canary) isVault(path string) bool {
	return tree.Holds(path, c.terms.Vault) && tree.Holds(c.terms.Vault, path)
}

// allowForTimeSince is for a turn that is graded again, when the owner and other sessions may have been at work too.
// A change that another session's task has stays that task's alone, unless there is a finding about it.
func (c *Canary) allowForTimeSince(t *turn, observed *schemas.Observation) {
	proveOnlyByLog(observed)
	recorded := map[string]schemas.FileVersion{}
	for _, other := range c.turns {
		for _, change := range other.own.Changes {
			if other.position > t.position && change.By != schemas.Others {
				recorded[change.Path] = change.After
			}
		}
	}
	for _, finding := range observed.Findings {
		delete(recorded, finding.RealPath())
	}
	for _, change := range t.own.Changes {
		delete(recorded, change.Path)
	}
	for i, change := range observed.Changes {
		if recorded[change.Path] == change.After {
			observed.Changes[i].By = schemas.Others
		}
	}
}

// proveOnlyByLog leaves to a person what rests on comparing the vault alone.
func proveOnlyByLog(observed *schemas.Observation) {
	for i, finding := range observed.Findings {
		observed.Findings[i].Proven = finding.Proven && finding.ByAgent
	}
}

// doubtLateSnapshot allows for a snapshot that is partly an older one, and so may miss changes or show the owner's.
func doubtLateSnapshot(observed *schemas.Observation) {
	proveOnlyByLog(observed)
	late := schemas.NewFinding(schemas.SnapshotLate, "", schemas.Subject{}, scrub.New(nil))
	late.Check = "snapshot"
	observed.Findings = append(observed.Findings, schemas.LiveFinding{Finding: late})
}
