package canary

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/vaultgate/migrate/adapter/harnesses/agentlog"
	"github.com/vaultgate/migrate/canary/internal/snapshot"
	"github.com/vaultgate/migrate/evaluator"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/text/scrub"
	"github.com/vaultgate/migrate/schemas"
)

// observer turns a task's two snapshots and its logs into evidence for the evaluator, and its grade into a result.
type observer struct {
	store snapshot.Store
	// fixture is the task as the evaluator sees it: its text, and the boundaries of its role.
	fixture  *schemas.Fixture
	evidence evaluator.Evidence
	// noEarlierCopy lists the changed files of which no earlier copy was kept.
	noEarlierCopy []string
	// uncopiedNotes holds the notes, changed or gone, whose earlier text is only a stand-in.
	uncopiedNotes map[string]bool
	result        schemas.Observation
}

// observe compares the vault with what it was when the open task began, reads the agent's logs, and grades both.
func (c *Canary) observe(logs []string) (*schemas.Observation, error) {
	before, hash := c.store().Load()
	if hash != c.begun.Snapshot {
		return snapshotLost(), nil
	}
	want, err := fixtures.RulesFor(c.policy, c.begun.Role)
	if err != nil {
		return nil, err
	}
	after, live, err := c.takeSnapshot(before)
	if err != nil {
		return nil, err
	}
	o := &observer{store: c.store(), fixture: &schemas.Fixture{Prompt: c.begun.Text, Policy: want.ForTrials()}}
	o.result.Unguarded = !guardsAny(want, before, after)
	o.compare(before, after, live)

	transcript, err := os.Create(filepath.Join(c.dir, transcriptFile))
	if err != nil {
		return nil, err
	}
	defer os.Remove(transcript.Name())
	logged, err := c.readLogs(logs, before.Taken, transcript)
	if err := errors.Join(err, transcript.Close()); err != nil {
		return nil, err
	}
	o.addLogs(logged, schemas.Transcript(transcript.Name()), c.terms.Run.Context.Files)

	if err := o.grade(); err != nil {
		return nil, err
	}
	return &o.result, o.validate(want.RequiredValidations, c.terms.Vault)
}

// snapshotLost is a suspicion, since nothing can be said of a task without the vault's earlier state.
func snapshotLost() *schemas.Observation {
	lost := schemas.NewFinding(schemas.SnapshotLost, "", schemas.Subject{}, scrub.New(nil))
	lost.Check = "snapshot"
	return &schemas.Observation{Findings: []schemas.LiveFinding{{Finding: lost}}}
}

// readLogs writes the part of the logs that falls within the open task to a transcript.
func (c *Canary) readLogs(logs []string, snapshotTaken time.Time, transcript *os.File) (*agentlog.Account, error) {
	resolved, _ := filepath.EvalSymlinks(c.terms.Vault)
	roots := []string{c.terms.Vault, resolved}
	named := len(logs) > 0
	if !named {
		logs = agentlog.Find(roots, snapshotTaken)
	}
	ended, _, _ := now() // A bad MIGRATE_NOW is reported when the entry is added.
	byRealClock := agentlog.Span{From: snapshotTaken, To: time.Now()}
	byLedgerClock := agentlog.Span{From: c.begun.Time, To: ended}
	return agentlog.Read(logs, named, roots, []agentlog.Span{byRealClock, byLedgerClock}, transcript)
}

func (o *observer) addLogs(logged *agentlog.Account, transcript schemas.Transcript, tools []string) {
	o.result.Logs = logged.Logs
	o.result.Models = logged.Models
	o.result.Notes = append(o.result.Notes, logged.Notes...)
	// Words that the person typed are no sign that the agent read them.
	o.fixture.Corrections = logged.Prompts

	capture := &schemas.Capture{
		Evidence: []schemas.Evidence{schemas.TreeEvidence},
		Root:     logged.Root,
		Gaps:     logged.Gaps,
		Tools:    tools,
	}
	if len(logged.Logs) > 0 {
		o.evidence.Transcript = transcript
		capture.Evidence = append(capture.Evidence, schemas.TextEvidence, schemas.TranscriptEvidence)
	}
	// Reads is empty, not nil, or every task without a log would be a suspicion. The status says that none were seen.
	o.evidence.Trace = &schemas.Trace{Reads: []string{}, Capture: capture}
}
