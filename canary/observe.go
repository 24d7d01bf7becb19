package canary

import (
	"os"
	"path/filepath"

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
	// after is the vault as the task left it.
	after *snapshot.Snapshot
	// noEarlierCopy lists the changed files of which no earlier copy was kept.
	noEarlierCopy []string
	// uncopiedNotes holds the notes, changed or gone, whose earlier text is only a stand-in.
	uncopiedNotes map[string]bool
	heard         *testimony
	blame         blame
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
	o.after = after
	o.result.Unguarded = !guardsAny(want, before, after)
	o.compare(before, after, live)

	transcript := filepath.Join(c.dir, transcriptFile)
	defer os.Remove(transcript)
	o.heard, err = c.hear(logs, o.evidence.Before, before.Taken, transcript)
	if err != nil {
		return nil, err
	}
	o.addLogs(o.heard.Account, schemas.Transcript(transcript), c.terms.Run.Context.Files)
	o.assignBlame()

	if err := o.grade(); err != nil {
		return nil, err
	}
	if before.Repository().IsLostIn(after.Repository()) {
		o.result.Findings = append(o.result.Findings, repositoryLost())
		err = c.keepLostRepository(before.Repository())
	} else {
		err = c.checkCommits(o, before)
	}
	if err != nil {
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
